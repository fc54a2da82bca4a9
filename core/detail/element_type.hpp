// Element types as run-time values, so that one compiled kernel serves them all.
#pragma once

#include <weft/backends/spaces.hpp>
#include <weft/core/half.hpp>

#include <complex>
#include <cstdint>
#include <type_traits>

namespace weft::detail {

/// `opaque` is any type that is not a number. It can be copied, but not converted.
enum class ElementType : std::uint8_t {
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
  opaque,
};

template <class Cv>
constexpr ElementType element_type_of() {
  using T = std::remove_const_t<Cv>;
  using E = ElementType;
  if (std::is_same_v<T, bool>) return E::boolean;
  if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
    const int doublings = sizeof(T) == 8 ? 3 : static_cast<int>(sizeof(T)) / 2;
    return static_cast<E>(static_cast<int>(std::is_signed_v<T> ? E::int8 : E::uint8) + doublings);
  }
  if (std::is_same_v<T, Half>) return E::float16;
  if (std::is_same_v<T, BFloat16>) return E::bfloat16;
  if (std::is_same_v<T, float>) return E::float32;
  if (std::is_same_v<T, double>) return E::float64;
  if (std::is_same_v<T, Kokkos::complex<float>> || std::is_same_v<T, std::complex<float>>) return E::complex64;
  if (std::is_same_v<T, Kokkos::complex<double>> || std::is_same_v<T, std::complex<double>>) return E::complex128;
  return E::opaque;
}

constexpr bool holds_integers(ElementType type) { return type >= ElementType::int8 && type <= ElementType::uint64; }
constexpr bool holds_reals(ElementType type) { return type >= ElementType::float16 && type <= ElementType::float64; }
constexpr bool holds_complex(ElementType type) {
  return type == ElementType::complex64 || type == ElementType::complex128;
}

template <class T>
concept NumericElement = (element_type_of<T>() != ElementType::opaque);

template <class T>
concept IntegerElement = (holds_integers(element_type_of<T>()));

template <class T>
concept RealElement = (holds_reals(element_type_of<T>()));

/// Any number converts to any other, except that an imaginary part is never dropped.
template <class From, class To>
concept ConvertsTo = std::is_same_v<const From, const To> ||
    (NumericElement<From>&& NumericElement<To> &&
     (holds_complex(element_type_of<To>()) || !holds_complex(element_type_of<From>())));

}  // namespace weft::detail
