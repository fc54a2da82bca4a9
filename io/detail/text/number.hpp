// Real numbers as files spell them. Nothing here looks at the locale.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace weft::detail {

enum class Parsed : char { number, too_large, not_a_number };

template <class T>
struct Number {
  T value = 0;
  Parsed status = Parsed::not_a_number;
  char mark = 0;           ///< The decimal mark: '.', ',' or, with none, 0.
  bool may_group = false;  ///< Whether the mark could as well separate thousands, as in 1,234.
};

/// Reads all of `text` as the nearest float or double. Beyond what `std::from_chars` takes, it allows a plus sign,
/// U+2212 for minus, a decimal comma, Fortran's D exponent, and thousands separators that can be nothing else.
template <class T>
Number<T> parse_number(std::string_view text);

inline bool is_number(std::string_view text) { return parse_number<double>(text).status != Parsed::not_a_number; }

/// Of a text that parse_number() reads as a finite number, the exact value as plain digits after any minus, if it is
/// an integer: "-1500" for "-1.5D+03".
std::optional<std::string> integer_digits(std::string_view text);

}  // namespace weft::detail
