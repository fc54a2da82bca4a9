// Arithmetic whose best form depends on the hardware. Each function takes a number or a whole SIMD vector.
#pragma once

#include <weft/backends/pack.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace weft::detail::math {

/// The greater of two values, or NaN if either is NaN.
template <class V>
WEFT_INLINE V maximum(V a, V b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<V, float>) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
  } else
#endif
  {
    const V greater = a > b ? a : b;
    return a != a ? a : greater;
  }
}

/// The lesser of two values, or NaN if either is NaN.
template <class V>
WEFT_INLINE V minimum(V a, V b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<V, float>) {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
  } else
#endif
  {
    const V lesser = a < b ? a : b;
    return a != a ? a : lesser;
  }
}

/// a * b, rounded, and never contracted with a following addition. A kernel may compute one value in several places,
/// and `x * y - row_max(x * y)` is zero at the maximum only if all of them round alike.
template <class V>
WEFT_INLINE V rounded_product(V a, V b) {
  if constexpr (std::is_integral_v<V>) {
    return a * b;
  } else {
#if defined(__CUDA_ARCH__)
    if constexpr (std::is_same_v<V, float>) {
      return __fmul_rn(a, b);
    } else {
      return __dmul_rn(a, b);
    }
#else
    V product = a * b;
#if defined(__x86_64__)
    if constexpr (sizeof(V) <= 16 || sizeof(V) <= simd_bytes) asm("" : "+v"(product));
#elif defined(__aarch64__)
    asm("" : "+w"(product));
#else
    asm("" : "+m"(product));
#endif
    return product;
#endif
  }
}

template <class T>
struct ExpConstants;

// Beyond `limit` the result is 0 or infinity. ln 2 is split so that a multiple of its high part is exact. The degree
// makes the Taylor series' remainder on |r| <= ln 2 / 2 less than a tenth of an ulp.
template <>
struct ExpConstants<float> {
  using Bits = std::uint32_t;
  static constexpr float limit = 105.0F, ln2_high = 0x1.62e4p-1F, ln2_low = 0x1.7f7d1cp-20F;
  static constexpr int degree = 7;
};

template <>
struct ExpConstants<double> {
  using Bits = std::uint64_t;
  static constexpr double limit = 746.0, ln2_high = 0x1.62e42feep-1, ln2_low = 0x1.a39ef35793c76p-33;
  static constexpr int degree = 13;
};

/// 1/From! + r/(From + 1)! + ... up to the term of `Degree`, by Horner's rule.
template <class T, int From, int Degree, std::int64_t Factorial = 1, class V>
WEFT_INLINE auto exp_series(V r) {
  constexpr T coefficient = static_cast<T>(1.0 / static_cast<double>(Factorial));
  if constexpr (From == Degree) {
    return coefficient;
  } else {
    return exp_series<T, From + 1, Degree, Factorial*(From + 1)>(r) * r + coefficient;
  }
}

/// e to the power x. The vector form writes x as k ln 2 + r and gives 2^k e^r, within 2 ulp everywhere.
template <class V>
WEFT_INLINE V exp(V x) {
  if constexpr (std::is_floating_point_v<V>) {
    return std::exp(x);
  } else {
    using T = std::remove_cvref_t<decltype(x[0])>;
    using C = ExpConstants<T>;
    using Bits = typename VectorOf<typename C::Bits, sizeof(V) / sizeof(T)>::Type;
    constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
    constexpr int bias = std::numeric_limits<T>::max_exponent - 1;
    // Adding this rounds to an integer k and leaves k + 2 bias in the low bits.
    constexpr T shifter = static_cast<T>((std::int64_t{3} << (fraction_bits - 1)) + std::int64_t{2} * bias);

    const V limit = C::limit - V{};
    x = x > limit ? limit : x;
    x = x < -limit ? -limit : x;
    const V shifted = x * static_cast<T>(1.4426950408889634) + shifter;
    const V k = shifted - shifter;
    const V r = (x - k * C::ln2_high) - k * C::ln2_low;
    // 2^k is applied in two halves, each a normal number, so that overflow and subnormals come out right.
    const Bits both = with_bits_of<Bits>(shifted);
    const Bits half = both >> 1;
    return exp_series<T, 0, C::degree>(r) * with_bits_of<V>(half << fraction_bits) *
           with_bits_of<V>((both - half) << fraction_bits);
  }
}

}  // namespace weft::detail::math
