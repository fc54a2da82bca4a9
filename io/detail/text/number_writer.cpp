#include <weft/io/detail/text/number_writer.hpp>

#include <weft/core/detail/widening.hpp>

#include <charconv>
#include <cmath>
#include <iterator>

namespace weft::detail {
namespace {

template <class T>
void write_digits(OutputFile& file, T value, char after) {
  if constexpr (std::is_floating_point_v<T>) value = value == value ? value : std::abs(value);  // no "-nan"
  char text[32];
  char* const end = std::to_chars(text, std::end(text) - 1, value).ptr;
  *end = after;
  file.write({text, end + 1});
}

}  // namespace

void write_number(OutputFile& file, ElementType type, const std::byte* element, char after) {
  const auto write_real = [&](double value, char end) {
    if (type == ElementType::float64 || type == ElementType::complex128) return write_digits(file, value, end);
    write_digits(file, static_cast<float>(value), end);
  };
  with_wide_type(type, [&]<class Wide>(Wide value) {
    load_wide(type, element, 0, 1, &value);
    if constexpr (has_parts<Wide>) {
      write_real(value.real, ' ');
      write_real(value.imag, after);
    } else if constexpr (std::is_integral_v<Wide>) {
      write_digits(file, value, after);
    } else {
      write_real(value, after);
    }
  });
}

void write_integer(OutputFile& file, Index number, char after) { write_digits(file, number, after); }

}  // namespace weft::detail
