#include <weft/core/detail/number_text.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iterator>
#include <limits>

namespace weft::detail {
namespace {

/// "-12.5e+03" is "-12", "5" and "+03".
struct Digits {
  std::string whole;
  std::string fraction;
  std::string exponent;
};

double rounded_to(ElementType type, double value) {
  if (type == ElementType::float16) return Half(value);
  if (type == ElementType::bfloat16) return BFloat16(value);
  return type == ElementType::float32 ? static_cast<float>(value) : value;
}

/// From here on, a type has too few digits for the fixed notation.
double fixed_notation_limit(ElementType type, double for_double) {
  return type == ElementType::float64 ? for_double : type == ElementType::float32 ? 1e6 : 1e3;
}

/// With `least` digits after the point, or as many more, up to `most`, as it takes to read back as `value`.
Digits digits_of(double value, ElementType type, bool scientific, bool plus_sign, int least, int most) {
  const auto notation = scientific ? std::chars_format::scientific : std::chars_format::fixed;
  std::string text;
  for (int precision = least; precision <= most; ++precision) {
    char buffer[64];
    char* const end = std::to_chars(buffer, std::end(buffer), value, notation, precision).ptr;
    text.assign(buffer, end);
    double read = 0;
    std::from_chars(buffer, end, read);
    if (rounded_to(type, read) == value) break;
  }
  const std::size_t e = std::min(text.find('e'), text.size());
  const std::size_t point = std::min(text.find('.'), e);
  Digits digits{plus_sign && !std::signbit(value) ? "+" : "", "", ""};
  digits.whole += text.substr(0, point);
  if (point < e) digits.fraction = text.substr(point + 1, e - point - 1);
  if (e < text.size()) digits.exponent = text.substr(e + 1);
  while (std::ssize(digits.fraction) > least && digits.fraction.back() == '0') digits.fraction.pop_back();
  return digits;
}

std::string word_for(double value, bool plus_sign) {
  return std::string(value < 0 ? "-" : plus_sign ? "+" : "") + (std::isnan(value) ? "nan" : "inf");
}

bool needs_scientific(const std::vector<double>& values, ElementType type) {
  double least = std::numeric_limits<double>::infinity();
  double most = 0;
  for (const double value : values) {
    if (value == 0 || !std::isfinite(value)) continue;
    least = std::min(least, std::abs(value));
    most = std::max(most, std::abs(value));
  }
  return most >= fixed_notation_limit(type, 1e8) || least < rounded_to(type, 1e-4) ||
         rounded_to(type, most / least) > 1000;
}

}  // namespace

std::vector<std::string> aligned_reals(const std::vector<double>& values, ElementType type, bool plus_sign) {
  const bool scientific = needs_scientific(values, type);
  std::size_t whole = 0, fraction = 0, exponent = 0, width = 0;
  for (const double value : values) {
    if (std::isfinite(value)) {
      const Digits digits = digits_of(value, type, scientific, plus_sign, 0, 8);
      whole = std::max(whole, digits.whole.size());
      fraction = std::max(fraction, digits.fraction.size());
      exponent = std::max(exponent, digits.exponent.size());
    } else {
      width = std::max(width, word_for(value, plus_sign).size());
    }
  }
  width = std::max(width, whole + 1 + fraction + (scientific ? 1 + exponent : 0));

  std::vector<std::string> texts;
  for (const double value : values) {
    std::string text = word_for(value, plus_sign);
    if (std::isfinite(value)) {
      const int precision = static_cast<int>(fraction);
      Digits digits = digits_of(value, type, scientific, plus_sign, scientific ? precision : 0, precision);
      digits.fraction.resize(fraction, ' ');
      text = digits.whole + '.' + digits.fraction;
      if (scientific) text += 'e' + digits.exponent.insert(1, exponent - digits.exponent.size(), '0');
    }
    texts.push_back(std::string(width - text.size(), ' ') + text);
  }
  return texts;
}

std::string lone_real(double value, ElementType type, bool plus_sign) {
  if (!std::isfinite(value)) return word_for(value, plus_sign);
  const bool scientific = value != 0 && (std::abs(value) < 1e-4 || std::abs(value) >= fixed_notation_limit(type, 1e16));
  const Digits digits = digits_of(value, type, scientific, plus_sign, 0, 24);
  return digits.whole + (digits.fraction.empty() ? "" : '.' + digits.fraction) +
         (scientific ? 'e' + digits.exponent : "");
}

}  // namespace weft::detail
