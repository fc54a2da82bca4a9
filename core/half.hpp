// 16-bit floating-point types that mean the same on every back end and with every version of Kokkos.
#pragma once

#include <weft/backends/compiler.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace weft {
namespace detail {

/// A sign, an exponent and `Fraction` bits, by the rules of IEEE 754. It is for storage: arithmetic converts to float.
template <int Fraction>
class ShortFloat {
 public:
  static constexpr int fraction_bits = Fraction;

  ShortFloat() = default;

  /// Rounds once, to the nearest, and on a tie to even.
  template <class T>
  requires std::integral<T> || std::same_as<T, float> || std::same_as<T, double> KOKKOS_FUNCTION ShortFloat(T value)
      : bits_(bits_of(value)) {}

  /// Exact.
  KOKKOS_FUNCTION operator float() const {
    if (bias == 127) return with_bits_of<float>(std::uint32_t{bits_} << 16);
#ifdef __CUDA_ARCH__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits_));
    return value;
#else
    const std::uint32_t sign = (bits_ & 0x8000U) << 16;
    const std::uint32_t magnitude = bits_ & 0x7FFFU;
    const std::uint32_t shifted = magnitude << (23 - Fraction);
    if (magnitude >= infinity) return with_bits_of<float>(sign | shifted | 0x7F800000U);
    if (magnitude >> Fraction != 0) return with_bits_of<float>(sign | (shifted + ((127U - bias) << 23)));
    const auto least = with_bits_of<float>(sign | (128U - bias - Fraction) << 23);
    return least * static_cast<float>(magnitude);
#endif
  }

 private:
  static constexpr int bias = (1 << (14 - Fraction)) - 1;
  static constexpr std::uint32_t infinity = 0x7FFFU >> Fraction << Fraction;

  template <class T>
  KOKKOS_FUNCTION static std::uint16_t bits_of(T value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    if constexpr (std::same_as<T, float>) {
      std::uint16_t bits;
      if constexpr (bias == 127) {
        asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
      } else {
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
      }
      return bits;
    } else
#endif
      return rounded(as_double(value));
  }

  /// An integer too long for a double keeps a trace of its last bits, so that it is not rounded twice.
  template <class T>
  KOKKOS_FUNCTION static double as_double(T value) {
    const auto nearest = static_cast<double>(value);
    if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
      if ((nearest >= 0x1p53 || nearest <= -0x1p53) && (value & 0x7FF) != 0) {
        return static_cast<double>((value & ~T{0x7FF}) | 0x800);
      }
    }
    return nearest;
  }

  KOKKOS_FUNCTION static std::uint16_t rounded(double value) {
    constexpr std::uint64_t one = 1;
    const auto bits = with_bits_of<std::uint64_t>(value);
    const int exponent = static_cast<int>(bits >> 52 & 0x7FF) - 1023;
    const std::uint64_t fraction = bits & ((one << 52) - 1);
    std::uint64_t magnitude = 0;
    if (exponent > bias) {
      magnitude = exponent == 1024 && fraction != 0 ? infinity | one << (Fraction - 1) : infinity;
    } else if (exponent >= -bias - Fraction) {
      const int below_normal = exponent > -bias ? 0 : 1 - bias - exponent;
      const int dropped = 52 - Fraction + below_normal;
      const std::uint64_t significand = one << 52 | fraction;
      const std::uint64_t kept = (significand + (one << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
      // The leading 1, and any carry out of the fraction, add themselves to the exponent.
      magnitude = (static_cast<std::uint64_t>(exponent + below_normal + bias - 1) << Fraction) + kept;
    }
    return static_cast<std::uint16_t>((bits >> 48 & 0x8000) | magnitude);
  }

  std::uint16_t bits_;
};

}  // namespace detail

/// IEEE 754 binary16, with the bits of CUDA's __half and NumPy's float16.
using Half = detail::ShortFloat<10>;

/// The upper half of a float, with the bits of CUDA's __nv_bfloat16.
using BFloat16 = detail::ShortFloat<7>;

}  // namespace weft
