// Loads and stores of elements whose type is known at run time.
//
// Each type widens without loss to one of four: std::int64_t, std::uint64_t, double or WideComplex. Converting through
// those takes 60 small loops, where going straight from each type to each other would take 200.
#pragma once

#include <weft/backends/pack.hpp>
#include <weft/core/detail/element_type.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft::detail {

/// Either kind of complex number. It asks no more alignment than std::complex has.
template <class T>
struct ComplexParts {
  T real;
  T imag;

  KOKKOS_FUNCTION bool operator==(const ComplexParts& other) const { return real == other.real && imag == other.imag; }
};
using WideComplex = ComplexParts<double>;

template <class T>
inline constexpr bool has_parts = std::is_same_v<T, ComplexParts<float>> || std::is_same_v<T, WideComplex>;

template <class T>
using Widened = std::conditional_t<has_parts<T>, WideComplex,
                                   std::conditional_t<std::is_same_v<T, std::uint64_t>, std::uint64_t,
                                                      std::conditional_t<std::is_integral_v<T>, std::int64_t, double>>>;

/// Calls `f(T())` with the type that stands for `type`.
template <class F>
KOKKOS_FORCEINLINE_FUNCTION void with_element_type(ElementType type, const F& f) {
  // clang-format off
  switch (type) {
    case ElementType::boolean: return f(bool());
    case ElementType::int8: return f(std::int8_t());
    case ElementType::int16: return f(std::int16_t());
    case ElementType::int32: return f(std::int32_t());
    case ElementType::int64: return f(std::int64_t());
    case ElementType::uint8: return f(std::uint8_t());
    case ElementType::uint16: return f(std::uint16_t());
    case ElementType::uint32: return f(std::uint32_t());
    case ElementType::uint64: return f(std::uint64_t());
    case ElementType::float16: return f(Half());
    case ElementType::bfloat16: return f(BFloat16());
    case ElementType::float32: return f(float());
    case ElementType::float64: return f(double());
    case ElementType::complex64: return f(ComplexParts<float>());
    case ElementType::complex128: return f(WideComplex());
    case ElementType::opaque: return;
  }
  // clang-format on
}

/// Calls `f(Wide())` with the type that `type` widens to. Host only.
template <class F>
void with_wide_type(ElementType type, const F& f) {
  if (holds_complex(type)) return f(WideComplex());
  if (holds_reals(type)) return f(double());
  if (type == ElementType::uint64) return f(std::uint64_t());
  f(std::int64_t());
}

/// As static_cast, but defined for every value: a real that an integer type cannot hold saturates, and NaN gives 0.
template <class To, class From>
KOKKOS_FORCEINLINE_FUNCTION To converted(From value) {
  if constexpr (has_parts<To> && has_parts<From>) {
    return {static_cast<decltype(To::real)>(value.real), static_cast<decltype(To::real)>(value.imag)};
  } else if constexpr (has_parts<To>) {
    return {static_cast<decltype(To::real)>(value), 0};
  } else if constexpr (std::is_same_v<To, bool>) {
    return value != 0;
  } else if constexpr (std::is_integral_v<To> && std::is_same_v<From, double>) {
    return saturated<To>(broadcast<1>(value))[0];
  } else {
    return static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): these are numbers.
  }
}

/// Reads `count` elements, `step` bytes apart, of a type that widens to Wide.
template <class Wide>
KOKKOS_INLINE_FUNCTION void load_wide(ElementType type, const std::byte* from, Index step, Index count, Wide* values) {
  with_element_type(type, [=](auto zero) {
    using T = decltype(zero);
    if constexpr (std::is_same_v<Widened<T>, Wide>) {
      for (Index i = 0; i < count; ++i) values[i] = converted<Wide>(*reinterpret_cast<const T*>(from + i * step));
    }
  });
}

template <class Wide>
KOKKOS_INLINE_FUNCTION void store_wide(ElementType type, std::byte* to, Index step, Index count, const Wide* values) {
  with_element_type(type, [=](auto zero) {
    using T = decltype(zero);
    if constexpr (has_parts<T> || !has_parts<Wide>) {
      for (Index i = 0; i < count; ++i) *reinterpret_cast<T*>(to + i * step) = converted<T>(values[i]);
    }
  });
}

}  // namespace weft::detail
