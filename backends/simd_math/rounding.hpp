// Rounding to whole numbers, of a number or a SIMD vector.
#pragma once

#include <weft/backends/math.hpp>

#include <cmath>
#include <limits>
#include <type_traits>

namespace weft::detail::math {

/// The values are those that x86 gives them.
enum class Towards { nearest = 12, below = 9, above = 10, zero = 11 };

template <Towards Side, class V>
requires is_real<V> WEFT_INLINE V rounded(V x) {
  if constexpr (std::is_arithmetic_v<V>) {
    if constexpr (Side == Towards::nearest) return as_written(std::rint(x));
    if constexpr (Side == Towards::below) return as_written(std::floor(x));
    if constexpr (Side == Towards::above) return as_written(std::ceil(x));
    if constexpr (Side == Towards::zero) return as_written(std::trunc(x));
  } else if constexpr (is_half_register<V>) {
    using Whole = typename VectorOf<typename ElementIn<V>::type, 4>::Type;
    const Whole twice = rounded<Side>(Whole{x[0], x[1], x[0], x[1]});
    return V{twice[0], twice[1]};
  } else {
#if defined(__SSE4_1__) && !defined(WEFT_GPU_COMPILER)
    constexpr int code = static_cast<int>(Side);
    constexpr bool single = sizeof x[0] == 4;
    if constexpr (sizeof x == 16 && single) return __builtin_ia32_roundps(x, code);
    if constexpr (sizeof x == 16 && !single) return __builtin_ia32_roundpd(x, code);
#ifdef __AVX__
    if constexpr (sizeof x == 32 && single) return __builtin_ia32_roundps256(x, code);
    if constexpr (sizeof x == 32 && !single) return __builtin_ia32_roundpd256(x, code);
#endif
    if constexpr (sizeof x == 64) {
      V whole;
      if constexpr (single) asm("vrndscaleps %2, %1, %0" : "=v"(whole) : "v"(x), "i"(code));
      if constexpr (!single) asm("vrndscalepd %2, %1, %0" : "=v"(whole) : "v"(x), "i"(code));
      return whole;
    }
#else
    // From `large` on all numbers are whole, so adding it rounds. Those and NaN pass through.
    using T = typename ElementIn<V>::type;
    const V large = 1 / std::numeric_limits<T>::epsilon() - V{}, one = 1 - V{};
    const auto is_small = less(abs(x), large);
    const V small = as_written(is_small ? x : V{}), size = abs(small);
    V whole = minus(plus(size, large), large);
    if constexpr (Side == Towards::zero) whole = minus(whole, size < whole ? one : V{});
    whole = copysign(whole, x);
    if constexpr (Side == Towards::below) whole = minus(whole, small < whole ? one : V{});
    if constexpr (Side == Towards::above) whole = copysign(plus(whole, whole < small ? one : V{}), x);
    return is_small ? whole : x;
#endif
  }
}

/// Halves go to the even neighbour.
template <class V>
requires is_real<V> WEFT_INLINE V round(V x) { return rounded<Towards::nearest>(x); }
template <class V>
requires is_real<V> WEFT_INLINE V floor(V x) { return rounded<Towards::below>(x); }
template <class V>
requires is_real<V> WEFT_INLINE V ceil(V x) { return rounded<Towards::above>(x); }
template <class V>
requires is_real<V> WEFT_INLINE V trunc(V x) { return rounded<Towards::zero>(x); }

}  // namespace weft::detail::math
