// Text as the bytes of UTF-16 or UTF-32.
#pragma once

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>

namespace weft::test {

template <std::unsigned_integral Unit>
std::string encoded(std::basic_string_view<Unit> text, bool big_endian) {
  std::string bytes;
  for (const Unit unit : text) {
    for (std::size_t i = 0; i < sizeof unit; ++i)
      bytes += static_cast<char>(unit >> 8 * (big_endian ? sizeof unit - 1 - i : i));
  }
  return bytes;
}

}  // namespace weft::test
