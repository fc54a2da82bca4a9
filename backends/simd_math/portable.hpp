// The maths functions with the same bits on any processor: the formulas of this folder, with no product fused, and with
// nothing left to a C library. They stay within 4 ulp.
#pragma once

#include <weft/backends/simd_math/functions.hpp>
#include <weft/backends/simd_math/large_angles.hpp>
#include <weft/backends/simd_math/powers.hpp>
#include <weft/backends/simd_math/real.hpp>
#include <weft/backends/simd_math/trigonometry.hpp>

#include <concepts>
#include <numbers>
#include <type_traits>

namespace weft::detail::simd_math {

struct Exp {
  template <class R>
  WEFT_INLINE static R is_usual(R x) {
    return ~is_nan(x);
  }
  template <class R>
  WEFT_INLINE static R usual(R x) {
    x = lesser(greater(x, -ExpOf<R>::limit), ExpOf<R>::limit);
    const R shifted = mul_add(x, std::numbers::log2e, shifter<R>()), k = shifted - shifter<R>();
    const R r = mul_add(k, -ExpOf<R>::ln2_low, mul_add(k, -ExpOf<R>::ln2_high, x));
    return times_two_to(1 + mul_add(r * r, exp_tail(r), r), shifted);
  }
};

struct Sigmoid : Exp {
  template <class R>
  WEFT_INLINE static R usual(R x) {
    const R e = Exp::usual(-magnitude(x));
    return choose(x, e, 1) / (1 + e);
  }
};

inline namespace WEFT_SIMD {

template <class F, class R, class... More>
WEFT_OUT_OF_LINE R of_unusual(R x, More... y);

template <class F, class R, class... More>
WEFT_INLINE R of_any(R x, More... y) {
  if (is_all(F::is_usual(x, y...))) [[likely]]
    return F::usual(x, y...);
  return of_unusual<F>(x, y...);
}

/// Of any positive finite number.
template <class R>
WEFT_INLINE Factors<R> factors_of(R x) {
  const R is_subnormal = is_below(x, R::Limits::min());
  Factors<R> factors(x * choose(is_subnormal, 0x1p60, 1));
  factors.k = factors.k - choose(is_subnormal, 60, 0);
  return factors;
}

// These take what `standard` would: the operands that are neither usual, special nor NaN.

template <class R>
WEFT_INLINE R of_rest(Log, R x) {
  if (is_all(is_infinite(x))) return x;
  const Factors<R> of = factors_of(x);
  return log_of(of.k, of.f);
}

template <class R>
WEFT_INLINE R of_rest(Log1p, R x) {
  return of_any<Log>(x);
}

template <class R>
WEFT_INLINE R of_rest(Expm1, R x) {
  return Exp::usual(x);
}

template <class R>
WEFT_INLINE R of_rest(Pow, R x, R y) {
  const R size = magnitude(x), is_moderate = is_below(y, Pow::largest_exponent);
  if (is_all(is_moderate & is_finite(x))) return Pow::of_factors(factors_of(size), x, y);
  const R exponent = choose(is_moderate, y, 0),
          is_odd = Pow::has_fraction(exponent * 0.5) & ~Pow::has_fraction(exponent);
  return negated_if(x & is_odd, choose(is_zero(size ^ 1), 1, choose(is_below(size, 1) ^ y, 0, R::infinity())));
}

template <std::derived_from<Sin> F, class R>
WEFT_INLINE R of_rest(F, R x) {
  using Double = Real<double>;
  if (is_all(is_infinite(x))) return x - x;
  if constexpr (R::single) {
    return R::of(static_cast<float>(of_any<F>(Double(x.value())).value()));
  } else {
    constexpr bool is_cosine = std::is_same_v<F, Cos>;
    const auto [quarters, rest] = reduced_angle(magnitude(x).value());
    const unsigned quadrant = quarters + (is_cosine ? 1 : 0);
    const R value = quadrant % 2 == 0 ? Sin::usual(Double(rest)) : Cos::usual(Double(rest));
    return negated_if(is_cosine ? R(0) : x, quadrant % 4 < 2 ? value : -value);
  }
}

template <class F, class R, class... More>
WEFT_OUT_OF_LINE R of_unusual(R x, More... y) {
  if constexpr (requires { F::special(x, y...); }) {
    const Special<R> special = F::special(x, y...);
    if (is_all(special.where)) return special.value;
  }
  if constexpr (requires { of_rest(F{}, x, y...); }) {
    if (!is_all((is_nan(x) | ... | is_nan(y)))) return of_rest(F{}, x, y...);
  }
  return ~R::sign_bit();
}

/// The record F in that form, for numbers and for a CPU's registers.
template <class F>
struct Portably {
  template <class T, class... More>
  WEFT_INLINE static T standard(T x, More... y) {
    return of_any<F>(Real<T>::of(x), Real<T>::of(y)...).value();
  }

#ifndef WEFT_GPU_COMPILER
  template <class R, class... More>
  WEFT_INLINE static R is_usual(R x, More... y) {
    return R(F::is_usual(unfused(x), unfused(y)...).bits[0]);
  }
  template <class R, class... More>
  WEFT_INLINE static R usual(R x, More... y) {
    return R(F::usual(unfused(x), unfused(y)...).bits[0]);
  }
  template <class R, class... More>
  requires requires(R x, More... y) { F::special(x, y...); }
  WEFT_INLINE static Special<R> special(R x, More... y) { return F::special(x, y...); }

 private:
  template <class R>
  WEFT_INLINE static auto unfused(R x) {
    return Reals<typename R::Element, false, 0>(x.bits[0]);
  }
#endif
};

}  // namespace WEFT_SIMD
}  // namespace weft::detail::simd_math
