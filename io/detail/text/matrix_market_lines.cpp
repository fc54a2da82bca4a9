#include <weft/io/detail/text/matrix_market_lines.hpp>

#include <weft/io/detail/text/byte_scan.hpp>
#include <weft/io/detail/text/number.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <initializer_list>

namespace weft::detail {
namespace {

bool ends_line(char c) { return c == '\n' || c == '\r'; }
bool parts_words(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; }

bool is_keyword(std::string_view word, std::string_view keyword) {
  return std::ranges::equal(word, keyword,
                            [](char c, char lower) { return (c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) == lower; });
}

/// The position of a word of the banner among `keywords`.
int keyword_at(const MarketLines& lines, int word, std::initializer_list<std::string_view> keywords) {
  std::string list;
  for (int position = 0; const std::string_view keyword : keywords) {
    if (is_keyword(lines[word], keyword)) return position;
    list += (position++ == 0 ? "" : position == std::ssize(keywords) ? " or " : ", ") + std::string(keyword);
  }
  lines.fail(word, excerpt(lines[word]) + " is not " + list);
}

MarketHeader read_banner(MarketLines& lines, bool takes_complex) {
  using Field = MarketHeader::Field;
  using Symmetry = MarketHeader::Symmetry;
  if (!lines.read(true) || !(is_keyword(lines[0], "%%matrixmarket") || is_keyword(lines[0], "%matrixmarket")))
    lines.fail(0, "a Matrix Market file begins with %%MatrixMarket, not with " + excerpt(lines[0]));
  lines.expect(5, "%%MatrixMarket, matrix, a format, a field and a symmetry");
  keyword_at(lines, 1, {"matrix"});
  constexpr Field fields[] = {Field::real, Field::real, Field::integer, Field::integer, Field::complex, Field::pattern};
  const MarketHeader header{
      .is_array = keyword_at(lines, 2, {"coordinate", "array"}) == 1,
      .field = fields[keyword_at(lines, 3, {"real", "double", "integer", "unsigned-integer", "complex", "pattern"})],
      .symmetry = static_cast<Symmetry>(keyword_at(lines, 4, {"general", "symmetric", "skew-symmetric", "hermitian"}))};
  if (header.field == Field::complex && !takes_complex)
    lines.fail(3, "the values are complex, so ask for a complex type");
  if (header.field == Field::pattern && header.is_array)
    lines.fail(3, "an array has values, so it cannot be a pattern");
  if (header.field == Field::pattern && header.symmetry == Symmetry::skew)
    lines.fail(4, "a pattern has no signs, so it cannot be skew-symmetric");
  return header;
}

}  // namespace

bool MarketLines::read(bool comments_too) {
  while (!read_in_window(comments_too)) {
    if (file_.is_last()) return false;
    words_[0] = rest_ = file_.read_on(rest_);
  }
  return true;
}

inline bool MarketLines::read_in_window(bool comments_too) {
  const char *c = rest_.data(), *const end = c + rest_.size();
  for (count_ = 0; c != end && (count_ == 0 || !ends_line(*c));) {
    const char* const first = c;
    if (parts_words(*c) || ends_line(*c)) {
      ++c;
    } else if (*c == '%' && !comments_too) {
      c = std::find_if(c, end, ends_line);
    } else {
      c = skip_towards(c, end, [](EightBytes bytes) { return bytes.below(' ' + 1); });
      while (c != end && !parts_words(*c) && !ends_line(*c)) ++c;
      if (count_ < most_words) words_[count_++] = {first, c};
    }
  }
  rest_ = {c, end};
  return count_ > 0;
}

void MarketLines::expect(int words, const char* form) const {
  if (count_ < words) fail(count_ - 1, std::string("the line is too short: it should hold ") + form);
  if (count_ > words) fail(words, excerpt(words_[words]) + " is too much: the line should hold " + form);
}

template <std::integral I>
std::optional<I> MarketLines::integer(int word) const {
  const auto from_digits = [](std::string_view digits) {
    I value = 0;
    const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return error == std::errc() && stop == digits.data() + digits.size() ? std::optional(value) : std::nullopt;
  };
  if (const auto plain = from_digits(words_[word])) return plain;
  // Some writers print every number as a real. But 1,000 might be a thousand.
  const Number<double> real = parse_number<double>(words_[word]);
  if (real.status != Parsed::number || !std::isfinite(real.value) || (real.may_group && real.mark == ','))
    return std::nullopt;
  return from_digits(integer_digits(words_[word]).value_or(""));
}

template std::optional<std::int32_t> MarketLines::integer(int) const;
template std::optional<std::int64_t> MarketLines::integer(int) const;
template std::optional<std::uint64_t> MarketLines::integer(int) const;

MarketHeader read_market_header(MarketLines& lines, bool takes_complex) {
  using Symmetry = MarketHeader::Symmetry;
  MarketHeader header = read_banner(lines, takes_complex);
  if (!lines.read()) lines.fail(0, "the file ends before its line of sizes");
  lines.expect(header.is_array ? 2 : 3,
               header.is_array ? "the numbers of rows and columns" : "the numbers of rows, columns and entries");
  const auto size = [&](int word) {
    const Index number = lines.integer(word).value_or(-1);
    if (number < 0 || number >= Index{1} << 56) lines.fail(word, excerpt(lines[word]) + " is not a possible size");
    return number;
  };
  const Index m = header.rows = size(0), n = header.cols = size(1);
  if (header.symmetry != Symmetry::general && m != n) lines.fail(1, "a matrix with a symmetry must be square");
  if (!header.is_array) {
    header.entries = size(2);
  } else if (n > 0 && m > (Index{1} << 60) / n) {
    lines.fail(1, "no file can hold an array of that size");
  } else {
    header.entries =
        header.symmetry == Symmetry::general ? m * n : n * (header.symmetry == Symmetry::skew ? n - 1 : n + 1) / 2;
  }
  return header;
}

}  // namespace weft::detail
