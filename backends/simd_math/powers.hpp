// pow, cbrt and hypot.
#pragma once

#include <weft/backends/simd_math/logarithms.hpp>

#include <cmath>

namespace weft::detail::simd_math {

/// log(x) with a dozen bits to spare, since an exponential multiplies its error by up to 745. As in log_near_one(), it
/// is k ln 2 + 2 s + s^3 (2/3 + s^2 P(s^2)), where P is fitted in s^2 on |s| <= 3 - sqrt(8).
template <class R>
WEFT_INLINE Wide<R> wide_log(const Factors<R>& of) {
  const R s = of.f / (of.f + 2), twice = s + s;
  const R for_error_of_s = residual(of.f - twice, s, of.f) / (s + 1);
  const Wide<R> square = wide_product(s, s), cube = wide_product(square.high, s);
  const R rest =
      mul_add(square.high,
              polynomial(square.high, {0x1.999ap-2, 0x1.24527cp-2, 0x1.dfa27ap-3},
                         {0x1.9999999999b33p-2, 0x1.249249245777fp-2, 0x1.c71c722dee9d7p-3, 0x1.745ce9b31fb9ap-3,
                          0x1.3b1ef501345e4p-3, 0x1.0f7f12a1995d5p-3, 0x1.0e4aafcd3cc2cp-3}),
              R::either(-0x1.555556p-26, 0x1.5555555555555p-55));
  const Wide<R> factor = wide_sum(R(2.0 / 3), rest), tail = wide_product(cube.high, factor.high);
  const R tail_low = mul_add(cube.high, factor.low, mul_add(mul_add(square.low, s, cube.low), factor.high, tail.low));
  const Wide<R> head = wide_sum(of.k * ExpOf<R>::ln2_high, twice), sum = wide_sum(head.high, tail.high);
  return {sum.high, (mul_add(of.k, ExpOf<R>::ln2_low, head.low + for_error_of_s) + tail_low) + sum.low};
}

struct Pow {
  static constexpr double largest_exponent = 0x1p64;
  /// Its wide products need FMA, or long vectors, to be quicker than the C library.
  template <class R>
  static constexpr bool is_worthwhile = R::has_fma || sizeof(R) > 16;

  template <class R>
  WEFT_INLINE static R has_fraction(R y) {
    return 0 < magnitude(y - nearest_whole(y));
  }

  template <class R>
  WEFT_INLINE static R is_usual(R x, R y) {
    const R is_moderate = is_below(y, largest_exponent);
    return Log::is_usual(magnitude(x)) & is_moderate & ~(x & has_fraction(choose(is_moderate, y, 0)));
  }
  template <class R>
  WEFT_INLINE static R usual(R x, R y) {
    return of_factors(Factors<R>(magnitude(x)), x, y);
  }
  template <class R>
  WEFT_INLINE static R of_factors(const Factors<R>& of_size, R x, R y) {
    const Wide<R> log = wide_log(of_size), product = wide_product(y, log.high);
    const R high = lesser(greater(product.high, -ExpOf<R>::limit), ExpOf<R>::limit);
    const R low = choose(is_below(high, ExpOf<R>::limit), mul_add(y, log.low, product.low), 0);
    return negated_if(x & has_fraction(y * 0.5), wide_exp<R>({high, low}));
  }
  /// 1 to any power and anything to the power 0, even NaN; powers of 0; and roots of negative numbers.
  template <class R>
  WEFT_INLINE static Special<R> special(R x, R y) {
    const R is_one = (~x & is_zero(x ^ 1)) | is_zero(y), is_moderate = is_below(y, largest_exponent);
    const R exponent = choose(is_moderate, y, 0), sign = x & has_fraction(exponent * 0.5) & ~has_fraction(exponent);
    const R of_zero = is_zero(x) & is_moderate & ~is_one;
    const Special<R> fault = singular(x & is_finite(x) & ~is_zero(x) & has_fraction(exponent), of_zero & y, sign);
    return {is_one | of_zero | fault.where, choose(fault.where, fault.value, choose(is_one, 1, sign & R::sign_bit()))};
  }
  WEFT_INLINE static auto standard(auto x, auto y) { return std::pow(x, y); }
};

struct CubeRoot {
  template <class R>
  WEFT_INLINE static R is_usual(R x) {
    return Log::is_usual(magnitude(x));
  }
  /// Newton's steps for the root of 2^j (1 + f), where j is -1, 0 or 1. They start from a fit of cbrt(1 + f) that has
  /// 16 bits, times the parabola through the three 2^(j / 3). The last leaves the roots of cubes exact.
  template <class R>
  WEFT_INLINE static R usual(R x) {
    const Factors<R> of(magnitude(x));
    const R shifted = mul_add(of.k, 1.0 / 3, shifter<R>()), j = mul_add(shifted - shifter<R>(), -3, of.k);
    const R cube = add_bits(of.f + 1, (j + shifter<R>()) << R::fraction_bits);
    R root = polynomial(of.f, {0x1.000048p0, 0x1.5536eap-2, -0x1.c8e582p-4, 0x1.0d7442p-4, -0x1.358fcap-5}) *
             polynomial(j, {1, 0.2331102619553867, 0.0268107879394865});
    if constexpr (!R::single) root = mul_add(root, 2.0 / 3, cube / ((root * 3) * root));
    const R square = root * root;
    root = root + residual(cube, square, root) / (square * 3);
    return negated_if(x, add_bits(root, shifted << R::fraction_bits));
  }
  template <class R>
  WEFT_INLINE static Special<R> special(R x) {
    return {is_zero(x) | is_infinite(x), x};
  }
  WEFT_INLINE static auto standard(auto x) { return std::cbrt(x); }
};

struct Hypotenuse {
  template <class R>
  WEFT_INLINE static R is_usual(R a, R b) {
    return is_finite(a) & is_finite(b);
  }
  /// In units of a power of two near the greater operand.
  template <class R>
  WEFT_INLINE static R usual(R a, R b) {
    const R most = greater(magnitude(a), magnitude(b)), least = lesser(magnitude(a), magnitude(b));
    const R unit = lesser(greater(most, R::Limits::min()), R::either(0x1p126, 0x1p1022)) & R::infinity();
    const R inverse = subtract_bits(add_bits(R(1), 1), unit), large = most * inverse, small = least * inverse;
    return square_root(mul_add(large, large, small * small)) * unit;
  }
  /// An infinity wins even over NaN.
  template <class R>
  WEFT_INLINE static Special<R> special(R a, R b) {
    return {is_infinite(a) | is_infinite(b), R::infinity()};
  }
  WEFT_INLINE static auto standard(auto a, auto b) { return std::hypot(a, b); }
};

}  // namespace weft::detail::simd_math
