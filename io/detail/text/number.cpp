#include <weft/io/detail/text/number.hpp>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string>
#include <system_error>

namespace weft::detail {
namespace {

using namespace std::string_view_literals;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::size_t leading_digits(std::string_view text) {
  std::size_t count = 0;
  while (count < text.size() && is_digit(text[count])) ++count;
  return count;
}

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Takes the sign off `text`, and tells whether it is a minus.
inline bool take_sign(std::string_view& text) {
  const char first = text.empty() ? '0' : text.front();
  if (first == '\xE2') return consume(text, "\xE2\x88\x92");
  text.remove_prefix(first == '-' || first == '+' ? 1 : 0);
  return first == '-';
}

// 0.digits times 10^exponent, exactly. The digits neither begin nor end with 0.
struct Decimal {
  std::string digits;
  std::int64_t exponent = 0;
};

// Of an unsigned, finite number spelled as in C.
Decimal decimal_of(std::string_view text) {
  const std::string_view mantissa = text.substr(0, text.find_first_of("eE"));
  std::string_view power = text.substr(std::min(mantissa.size() + 1, text.size()));
  const bool negative = take_sign(power);
  std::int64_t exponent = 0;
  for (const char c : power) exponent = std::min(10 * exponent + (c - '0'), std::int64_t{1} << 40);

  std::string digits(mantissa);
  std::erase(digits, '.');
  const std::size_t first = digits.find_first_not_of('0');
  if (first == std::string::npos) return {};
  const auto shift = static_cast<std::int64_t>(leading_digits(mantissa)) - static_cast<std::int64_t>(first);
  return {digits.substr(first, digits.find_last_not_of('0') + 1 - first), (negative ? -exponent : exponent) + shift};
}

// Reads an unsigned number spelled as in C.
template <class T>
Parsed convert(std::string_view text, T& value) {
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (stop != end || error == std::errc::invalid_argument) return Parsed::not_a_number;
  if (error == std::errc()) return Parsed::number;

  // from_chars has one error for both ends of the range, but a number that is too small just rounds.
  if (decimal_of(text).exponent > 0) return Parsed::too_large;
  long double wide = 0;
  std::from_chars(text.data(), end, wide);  // If it is too small for this type too, that leaves the 0.
  value = static_cast<T>(wide);
  return Parsed::number;
}

// Moves the integer part of 12'345.6 or 1.234,5 from `text` to `digits` if it is grouped so. A lone point or
// comma, as in 1,234, is left to be a decimal mark.
bool take_thousands(std::string_view& text, std::string& digits) {
  const std::size_t head = leading_digits(text);
  if (head < 1 || head > 3 || text.front() == '0') return false;
  for (const auto separator : {","sv, "."sv, " "sv, "'"sv, "\xC2\xA0"sv, "\xE2\x80\xAF"sv, "\xE2\x80\x99"sv}) {
    std::string_view rest = text.substr(head);
    if (!rest.starts_with(separator)) continue;
    std::string integer(text.substr(0, head));
    while (rest.starts_with(separator) && leading_digits(rest.substr(separator.size())) == 3) {
      integer += rest.substr(separator.size(), 3);
      rest.remove_prefix(separator.size() + 3);
    }
    const bool has_fraction = (rest.starts_with('.') || rest.starts_with(',')) && !rest.starts_with(separator);
    const bool could_be_mark = separator == "," || separator == ".";
    if (integer.size() == head || !(has_fraction || (rest.empty() && !could_be_mark))) return false;
    digits = integer;
    text = rest;
    return true;
  }
  return false;
}

// An unsigned number as C spells it. Corrects `mark` if the first point or comma turns out to separate thousands.
std::string respelled(std::string_view text, char& mark) {
  std::string plain;
  if (take_thousands(text, plain)) mark = text.empty() ? '\0' : text.front();
  plain += text;
  for (char& c : plain) c = c == ',' ? '.' : c == 'D' || c == 'd' ? 'e' : c;
  return plain;
}

template <class T>
Number<T> parse_real(std::string_view text) {
  Number<T> number;
  const bool negative = take_sign(text);
  if (text.empty() || text.front() == '-') return number;

  const std::size_t head = leading_digits(text);
  if (head < text.size() && (text[head] == '.' || text[head] == ',')) {
    number.mark = text[head];
    number.may_group = head >= 1 && head <= 3 && text.front() != '0' && text.size() == head + 4 &&
                       leading_digits(text.substr(head + 1)) == 3;
  }
  if (number.mark != ',') number.status = convert(text, number.value);
  if (number.status == Parsed::not_a_number && !text.ends_with(','))
    number.status = convert(respelled(text, number.mark), number.value);
  if (negative) number.value = -number.value;
  return number;
}

}  // namespace

// Short integers are common, and several times faster to read this way.
template <class T>
Number<T> parse_number(std::string_view text) {
  if (text.empty() || text.size() > 9) return parse_real<T>(text);
  int integer = 0;
  for (const char c : text) {
    if (!is_digit(c)) return parse_real<T>(text);
    integer = 10 * integer + (c - '0');
  }
  return {static_cast<T>(integer), Parsed::number};
}

std::optional<std::string> integer_digits(std::string_view text) {
  const bool negative = take_sign(text);
  char mark = 0;
  Decimal decimal = decimal_of(respelled(text, mark));
  if (decimal.digits.empty()) return "0";
  if (decimal.exponent < std::ssize(decimal.digits)) return std::nullopt;
  decimal.digits.resize(decimal.exponent, '0');
  return (negative ? "-" : "") + decimal.digits;
}

template Number<float> parse_number(std::string_view);
template Number<double> parse_number(std::string_view);

}  // namespace weft::detail
