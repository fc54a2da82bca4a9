// What the formulas of the maths functions share. `R` is a Reals, or the one Real of portable.hpp.
#pragma once

#include <weft/backends/compiler.hpp>
#include <weft/backends/simd.hpp>

#include <cstddef>
#include <type_traits>

namespace weft::detail::simd_math {
inline namespace WEFT_SIMD {

/// For an operand that may be given as a plain number.
template <class R>
using Like = std::type_identity_t<R>;

template <class R>
WEFT_INLINE R magnitude(R x) {
  return x & ~R::sign_bit();
}

/// `x`, negated where `truth` holds.
template <class R>
WEFT_INLINE R negated_if(R truth, Like<R> x) {
  return x ^ (truth & R::sign_bit());
}

// These tests look only at bits, so they raise no flag. A NaN is above all numbers.

/// Whether |x| < bound.
template <class R>
WEFT_INLINE R is_below(R x, Like<R> bound) {
  return subtract_bits(magnitude(x), bound);
}

/// Whether 0 <= low <= x < high. A negative zero is not.
template <class R>
WEFT_INLINE R is_within(R x, Like<R> low, Like<R> high) {
  return ~subtract_bits(x, low) & subtract_bits(x, high);
}

template <class R>
WEFT_INLINE R is_zero(R x) {
  return is_below(x, R::with_bits(1));
}

template <class R>
WEFT_INLINE R is_finite(R x) {
  return is_below(x, R::infinity());
}

template <class R>
WEFT_INLINE R is_nan(R x) {
  return subtract_bits(R::infinity(), magnitude(x));
}

template <class R>
WEFT_INLINE R is_infinite(R x) {
  return is_zero(x ^ R::infinity());
}

/// Adding this rounds a number to a whole one, which it leaves in the low bits.
template <class R>
WEFT_INLINE R shifter() {
  return R::either(0x1.8p23, 0x1.8p52);
}

/// A number to twice the precision, as a sum.
template <class R>
struct Wide {
  R high, low;
};

/// Where |a| >= |b|, or a is 0.
template <class R>
WEFT_INLINE Wide<R> wide_sum(R a, Like<R> b) {
  const R high = a + b;
  return {high, (a - high) + b};
}

template <class R>
WEFT_INLINE Wide<R> wide_product(R a, Like<R> b) {
  const R high = a * b;
  if constexpr (R::has_fma) {
    return {high, mul_add(a, b, -high)};
  } else {
    // The leading halves of two numbers multiply exactly.
    const R leading = R::with_bits(~typename R::Word{0} << (R::fraction_bits / 2 + 1));
    const R a1 = a & leading, a2 = a - a1, b1 = b & leading, b2 = b - b1;
    return {high, (((a1 * b1 - high) + a1 * b2) + a2 * b1) + a2 * b2};
  }
}

/// c - a b where the two nearly cancel, as if rounded once.
template <class R>
WEFT_INLINE R residual(R c, R a, Like<R> b) {
  if constexpr (R::has_fma) {
    return mul_add(-a, b, c);
  } else {
    const Wide<R> product = wide_product(a, b);
    return (c - product.high) - product.low;
  }
}

/// c[0] + c[1] x + ... The terms after the first are taken in pairs, which halves the chain of dependent operations.
template <class R, std::size_t N>
WEFT_INLINE R polynomial(R x, const double (&c)[N]) {
  R sum = c[N - 1];
  if constexpr (N % 2 == 1) sum = mul_add(x, sum, c[N - 2]);
  const R square = x * x;
  WEFT_UNROLL
  for (int i = static_cast<int>(N / 2 * 2) - 3; i > 0; i -= 2) sum = mul_add(sum, square, mul_add(x, c[i + 1], c[i]));
  return mul_add(sum, x, c[0]);
}

/// The one for the type at hand.
///
/// All in this folder come from Remez's exchange, in 220-bit arithmetic on 360 Chebyshev points of the stated interval.
/// They minimise the greatest relative error that they cause in the function which they serve. On an interval that
/// starts at 0, the first four coefficients were rounded one by one, and the others fitted again after each.
template <class R, std::size_t M, std::size_t N>
WEFT_INLINE R polynomial(R x, const double (&of_float)[M], const double (&of_double)[N]) {
  if constexpr (R::single) {
    return polynomial(x, of_float);
  } else {
    return polynomial(x, of_double);
  }
}

template <class R>
struct Special {
  R where, value;
};

/// An infinity with the sign of `sign` at a pole, and NaN outside the domain, each with its flag.
template <class R>
WEFT_INLINE Special<R> singular(R is_outside, Like<R> is_pole = 0, Like<R> sign = 0) {
  const R where = is_outside | is_pole;
  return {where, choose(is_outside, 0, negated_if(sign, 1)) / choose(where, 0, 1)};
}

/// Whether |x| > bound. A NaN is not.
template <class R>
WEFT_INLINE R is_beyond(R x, Like<R> bound) {
  return subtract_bits(bound, magnitude(x)) & ~is_nan(x);
}

}  // namespace WEFT_SIMD
}  // namespace weft::detail::simd_math
