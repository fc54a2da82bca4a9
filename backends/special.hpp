// Functions that the standard library lacks, or has only for reals. The first two also take SIMD vectors.
#pragma once

#include <weft/backends/complex_math.hpp>

#include <cmath>
#include <numbers>
#include <type_traits>

namespace weft::detail::math {

using std::exp2, std::log10, std::log2;

template <class V>
WEFT_INLINE auto has_finite_parts([[maybe_unused]] V x) {
  if constexpr (is_complex<V>) {
    return is_finite(x.re) && is_finite(x.im);
  } else if constexpr (is_real<V>) {
    return is_finite(x);
  } else {
    return V{} == V{};
  }
}

template <class V>
WEFT_INLINE auto has_infinite_part(V x) {
  if constexpr (is_complex<V>) {
    return has_infinite_part(x.re) || has_infinite_part(x.im);
  } else if constexpr (std::is_arithmetic_v<V>) {
    return !has_finite_parts(x) && !is_nan(x);
  } else {
    return ~either(has_finite_parts(x), is_nan(x));
  }
}

/// Each part on its own, so that an infinite one leaves the other as it is.
template <class R>
WEFT_INLINE Complex<R> scaled(Complex<R> z, double factor) {
  return {z.re * static_cast<R>(factor), z.im * static_cast<R>(factor)};
}

template <class R>
WEFT_INLINE Complex<R> exp2(Complex<R> z) {
  return exp(scaled(z, std::numbers::ln2));
}

template <class R>
WEFT_INLINE Complex<R> log2(Complex<R> z) {
  return scaled(log(z), std::numbers::log2e);
}

template <class R>
WEFT_INLINE Complex<R> log10(Complex<R> z) {
  return scaled(log(z), std::numbers::log10e);
}

template <class T>
WEFT_INLINE T logaddexp(T a, T b) {
  if (equal(a, b)) return plus(a, static_cast<T>(std::numbers::ln2));  // They may be infinite.
  return plus(maximum(a, b), std::log1p(std::exp(-std::fabs(minus(a, b)))));
}

/// On the host, std::lgamma writes a sign to one variable that all threads share.
template <class T>
WEFT_INLINE T lgamma(T x) {
#ifdef WEFT_DEVICE_CODE
  return std::lgamma(x);
#else
  int sign = 0;
  if constexpr (std::is_same_v<T, float>) {
    return ::lgammaf_r(x, &sign);
  } else {
    return ::lgamma_r(x, &sign);
  }
#endif
}

}  // namespace weft::detail::math
