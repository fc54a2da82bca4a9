// The elementary functions of a Complex, beside the standard ones for reals. Branch cuts are C's, with signed zeros.
#pragma once

#include <weft/backends/complex.hpp>
#include <weft/backends/math.hpp>
#include <weft/backends/simd_math/exp.hpp>

#include <cmath>
#include <limits>

namespace weft::detail::math {

using std::acos, std::acosh, std::asin, std::asinh, std::atan, std::atanh, std::cos, std::cosh, std::expm1, std::log,
    std::log1p, std::pow, std::rint, std::sin, std::sinh, std::tan, std::tanh;

/// Between `1 / squarable` and this, a square neither overflows nor underflows.
template <class R>
inline constexpr R squarable = static_cast<R>(sizeof(R) == 4 ? 0x1p60 : 0x1p500);

template <class V>
WEFT_INLINE V real(V x) {
  return x;
}
template <class V>
WEFT_INLINE V imag(V) {
  return V{};
}
template <class V>
WEFT_INLINE V conj(V x) {
  return x;
}

/// These define functions of `Complex<R> z`. Long ones stay out of line, or unrolled kernels take minutes to compile.
/// On the host they are the library's, which none of the user's flags has touched.
#ifdef WEFT_DEVICE_CODE
#define WEFT_IN_LIBRARY(...)
#else
#define WEFT_IN_LIBRARY(...) extern template KOKKOS_FUNCTION __VA_ARGS__;
#endif
#define WEFT_OF_COMPLEX(Result, name) \
  template <class R>                  \
  WEFT_INLINE Result name(Complex<R> z)
#define WEFT_LONG_OF_COMPLEX(name)                       \
  template <class R>                                     \
  WEFT_OUT_OF_LINE Complex<R> name(Complex<R> z);        \
  WEFT_IN_LIBRARY(Complex<float> name(Complex<float>))   \
  WEFT_IN_LIBRARY(Complex<double> name(Complex<double>)) \
  template <class R>                                     \
  WEFT_OUT_OF_LINE Complex<R> name(Complex<R> z)

WEFT_OF_COMPLEX(R, real) { return z.re; }
WEFT_OF_COMPLEX(R, imag) { return z.im; }
WEFT_OF_COMPLEX(R, abs) { return std::hypot(z.re, z.im); }
WEFT_OF_COMPLEX(Complex<R>, conj) { return {z.re, -z.im}; }
WEFT_OF_COMPLEX(Complex<R>, round) { return {rint(z.re), rint(z.im)}; }
WEFT_OF_COMPLEX(Complex<R>, times_i) { return {-z.im, z.re}; }
WEFT_OF_COMPLEX(Complex<R>, over_i) { return {z.im, -z.re}; }

/// The greater of the parts' magnitudes.
WEFT_OF_COMPLEX(R, reach) { return std::fmax(std::fabs(z.re), std::fabs(z.im)); }

/// z / |z|, or 0.
WEFT_LONG_OF_COMPLEX(sign) {
  if (std::isinf(z.re) != std::isinf(z.im)) {
    return std::isinf(z.re) ? Complex<R>(std::copysign(R{1}, z.re), 0) : Complex<R>(0, std::copysign(R{1}, z.im));
  }
  const R size = abs(z);
  return size == 0 ? Complex<R>(0) : Complex<R>(z.re / size, z.im / size);
}

/// `size * factor * size`, where the square alone may overflow. A zero stays, even beside an infinity.
template <class R>
WEFT_INLINE R between(R size, R factor) {
  return factor == 0 ? factor : size * factor * size;
}

WEFT_LONG_OF_COMPLEX(exp) {
  if (std::isinf(z.re) && !std::isfinite(z.im)) return z.re < 0 ? Complex<R>(0) : Complex<R>(z.re, z.im - z.im);
  const R half = std::exp(z.re / 2);
  return {between(half, cos(z.im)), between(half, sin(z.im))};
}

WEFT_LONG_OF_COMPLEX(expm1) {
  if (!(std::fabs(z.re) < 1)) return exp(z) - 1;
  const R half_sine = sin(z.im / 2);
  return {expm1(z.re) * cos(z.im) - 2 * half_sine * half_sine, std::exp(z.re) * sin(z.im)};
}

WEFT_LONG_OF_COMPLEX(log) {
  const R large = reach(z), small = std::fmin(std::fabs(z.re), std::fabs(z.im)), angle = std::atan2(z.im, z.re);
  if (z != z) return {abs(z), angle};
  if (large > R{0.5} && large < 2) return {log1p((large - 1) * (large + 1) + small * small) / 2, angle};
  const R ratio = large == 0 || std::isinf(large) ? 0 : small / large;
  return {log(large) + log1p(ratio * ratio) / 2, angle};
}

WEFT_LONG_OF_COMPLEX(log1p) {
  if (!(reach(z) < R{0.5})) return log(Complex<R>(1 + z.re, z.im));
  return {log1p(z.re * (2 + z.re) + z.im * z.im) / 2, std::atan2(z.im, 1 + z.re)};
}

WEFT_LONG_OF_COMPLEX(sqrt) {
  if (std::isinf(z.im)) return {highest<R>(), z.im};
  if (z == 0) return {0, z.im};
  const R scale = reach(z) > 1 ? R{0.5} : squarable<R>;
  const Complex<R> scaled(z.re * scale * scale, z.im * scale * scale);
  const R large = sqrt((std::fabs(scaled.re) + abs(scaled)) / 2) / scale, small = std::fabs(z.im) / (2 * large);
  return z.re >= 0 ? Complex<R>(large, std::copysign(small, z.im)) : Complex<R>(small, std::copysign(large, z.im));
}

/// Small whole powers are products, so that i squared is exactly -1.
template <class R>
WEFT_OUT_OF_LINE Complex<R> pow(Complex<R> base, Complex<R> exponent) {
  if (exponent.im == 0 && std::fabs(exponent.re) < 100 && exponent.re == rint(exponent.re)) {
    const Complex<R> product = whole_power(base, static_cast<std::uint64_t>(std::fabs(exponent.re)));
    return exponent.re < 0 ? 1 / product : product;
  }
  return base == 0 && exponent.re > 0 ? Complex<R>(0) : exp(exponent * log(base));
}
WEFT_IN_LIBRARY(Complex<float> pow(Complex<float>, Complex<float>))
WEFT_IN_LIBRARY(Complex<double> pow(Complex<double>, Complex<double>))

template <class T>
WEFT_INLINE T power(T base, T exponent) {
  if constexpr (std::is_integral_v<T>) {
    const bool vanishes = std::is_signed_v<T> && static_cast<std::int64_t>(exponent) < 0 && abs(base) != 1;
    return vanishes ? 0 : whole_power(base, static_cast<std::uint64_t>(exponent));
  } else {
    return pow(base, exponent);
  }
}

/// sinh(x) * factor, or without `Odd` cosh(x) * factor. A zero stays, even beside an infinity or a NaN.
template <bool Odd, class R>
WEFT_INLINE R hyperbolic_times(R x, R factor) {
  if (factor == 0) return Odd ? std::copysign(R{1}, x) * factor : factor;
  if (Odd && x == 0 && std::isnan(factor)) return x;
  if (!less(R{20}, std::fabs(x))) return (Odd ? sinh(x) : cosh(x)) * factor;
  return between(std::exp(std::fabs(x) / 2), std::copysign(R{0.5}, Odd ? x : R{1}) * factor);
}

WEFT_LONG_OF_COMPLEX(sinh) {
  if (std::isinf(z.re) && !std::isfinite(z.im)) return {std::fabs(z.re), z.im - z.im};
  return {hyperbolic_times<true>(z.re, cos(z.im)), hyperbolic_times<false>(z.re, sin(z.im))};
}

WEFT_LONG_OF_COMPLEX(cosh) {
  if (std::isinf(z.re) && !std::isfinite(z.im)) return {std::fabs(z.re), z.im - z.im};
  return {hyperbolic_times<false>(z.re, cos(z.im)), hyperbolic_times<true>(z.re, sin(z.im))};
}

// This and the inverses below are Kahan's formulas, from "Branch Cuts for Complex Elementary Functions" (1987).
WEFT_LONG_OF_COMPLEX(tanh) {
  if (z.im == 0) return {tanh(z.re), z.im};
  if (!std::isfinite(z.im)) {
    if (std::isinf(z.re)) return {std::copysign(R{1}, z.re), std::copysign(R{0}, z.im)};
    return {z.re == 0 ? z.re : z.im - z.im, z.im - z.im};
  }
  if (less(R{20}, std::fabs(z.re))) {
    return {std::copysign(R{1}, z.re), 4 * sin(z.im) * cos(z.im) * std::exp(-2 * std::fabs(z.re))};
  }
  const R t = tan(z.im), beta = 1 + t * t, s = sinh(z.re), divisor = 1 + beta * s * s;
  return {beta * sqrt(1 + s * s) * s / divisor, t / divisor};
}

/// The imaginary part of asin(z), given the square roots of 1 - z and 1 + z.
template <class R>
WEFT_INLINE R asin_height(Complex<R> z, Complex<R> below, Complex<R> above) {
  if (reach(z) > squarable<R>) return std::copysign(log(z).re + log(R{2}), z.im);
  return asinh(below.re * above.im - below.im * above.re);
}

WEFT_LONG_OF_COMPLEX(asin) {
  if (z.re == 0 && std::isnan(z.im)) return z;
  const Complex<R> below = sqrt(Complex<R>(1 - z.re, -z.im)), above = sqrt(Complex<R>(1 + z.re, z.im));
  const R run = reach(z) > squarable<R> ? std::fabs(z.im) : (below * above).re;
  return {std::atan2(z.re, run), asin_height(z, below, above)};
}

WEFT_LONG_OF_COMPLEX(acos) {
  if (z.re == 0 && std::isnan(z.im)) return {acos(z.re), z.im};
  if (std::isinf(z.im)) return {std::atan2(std::fabs(z.im), z.re), -z.im};
  const Complex<R> below = sqrt(Complex<R>(1 - z.re, -z.im)), above = sqrt(Complex<R>(1 + z.re, z.im));
  return {2 * std::atan2(below.re, above.re), -asin_height(z, below, above)};
}

WEFT_OF_COMPLEX(Complex<R>, acosh) {
  const Complex<R> angle = acos(z);
  return {std::fabs(angle.im), std::copysign(angle.re, z.im)};
}

WEFT_LONG_OF_COMPLEX(atanh) {
  const R x = std::fabs(z.re), y = z.im;
  const R far_angle = std::isnan(y) ? y : std::copysign(std::atan2(R{1}, R{0}), y);
  if (std::isinf(reach(z)) || (x == 0 && std::isnan(y))) return {std::copysign(R{0}, z.re), far_angle};
  if (z == z && reach(z) > squarable<R>) return {(1 / z).re, far_angle};
  const R distance = std::hypot(1 - x, y);
  const R real =
      distance < R{0.5} ? (log(std::hypot(1 + x, y)) - log(distance)) / 2 : log1p(4 * x / (distance * distance)) / 4;
  return {std::copysign(real, z.re), std::atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
}

WEFT_OF_COMPLEX(Complex<R>, sin) { return over_i(sinh(times_i(z))); }
WEFT_OF_COMPLEX(Complex<R>, cos) { return cosh(times_i(z)); }
WEFT_OF_COMPLEX(Complex<R>, tan) { return over_i(tanh(times_i(z))); }
WEFT_OF_COMPLEX(Complex<R>, asinh) { return over_i(asin(times_i(z))); }
WEFT_OF_COMPLEX(Complex<R>, atan) { return over_i(atanh(times_i(z))); }

#undef WEFT_LONG_OF_COMPLEX
#undef WEFT_OF_COMPLEX
#undef WEFT_IN_LIBRARY

/// For a real `x`, the exponential never overflows, so the least results are right too.
template <class V>
WEFT_INLINE V sigmoid(V x) {
  if constexpr (is_complex<V>) {
    return 1 / (1 + math::exp(-x));
  } else {
    const V e = math::exp(-abs(x));
    return quotient_by_about_one(select(less(x, V{}), e, 1 - V{}), 1 + e);
  }
}

}  // namespace weft::detail::math
