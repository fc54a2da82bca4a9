// expm1, exp2 and the hyperbolic functions, and the parts of an exponential that other families use.
#pragma once

#include <weft/backends/simd_math/exp.hpp>
#include <weft/backends/simd_math/formulas.hpp>

#include <cmath>
#include <numbers>

namespace weft::detail::simd_math {

template <class R>
using ExpOf = math::ExpParts<typename R::Element>;

/// (e^r - 1 - r) / r^2, fitted for e^r - 1 on |r| <= ln 2 / 2.
template <class R>
WEFT_INLINE R exp_tail(R r) {
  return polynomial(r, {0x1.fffffep-2, 0x1.5554aep-3, 0x1.555676p-5, 0x1.122912p-7, 0x1.6bebeep-10},
                    {0x1.0000000000005p-1, 0x1.5555555555539p-3, 0x1.555555555218p-5, 0x1.1111111119104p-7,
                     0x1.6c16c17f336dap-10, 0x1.a01a0174fa059p-13, 0x1.a019a65671559p-16, 0x1.71de874b2534dp-19,
                     0x1.28a304cc4e1abp-22, 0x1.ae6e87390a9dbp-26});
}

/// x 2^k, for a k that was shifted. The power is applied in two halves, so overflow and subnormals come out right.
template <class R>
WEFT_INLINE R times_two_to(R x, R shifted) {
  const R both = add_bits(shifted, R::with_bits(2 * (R::Limits::max_exponent - 1))), half = both >> 1;
  return (x * (half << R::fraction_bits)) * (subtract_bits(both, half) << R::fraction_bits);
}

/// e^x - 1, where e^x is far from both ends of the normal numbers.
template <class R>
WEFT_INLINE R moderate_expm1(R x) {
  const R shifted = mul_add(x, std::numbers::log2e, shifter<R>()), k = shifted - shifter<R>();
  const R r = mul_add(k, -ExpOf<R>::ln2_low, mul_add(k, -ExpOf<R>::ln2_high, x));
  const R power = add_bits(shifted << R::fraction_bits, 1);
  return mul_add(mul_add(r * r, exp_tail(r), r), power, power - 1);
}

/// e^x for |x| up to ExpParts::limit. Only its last rounding matters, so a result that the type holds is exact.
template <class R>
WEFT_INLINE R wide_exp(Wide<R> x) {
  const R shifted = mul_add(x.high, std::numbers::log2e, shifter<R>()), k = shifted - shifter<R>();
  const R high = mul_add(k, -ExpOf<R>::ln2_high, x.high), low = mul_add(k, -ExpOf<R>::ln2_low, x.low), r = high + low;
  const Wide<R> linear = wide_sum(R(1), high);
  return times_two_to(linear.high + mul_add(r * r, exp_tail(r), linear.low + low), shifted);
}

struct Expm1 {
  template <class R>
  WEFT_INLINE static R is_usual(R x) {
    return is_below(x, R::either(88, 709)) | (x & ~is_nan(x));
  }
  template <class R>
  WEFT_INLINE static R usual(R x) {
    return moderate_expm1(greater(x, -40)) | (x & R::sign_bit());
  }
  WEFT_INLINE static auto standard(auto x) { return std::expm1(x); }
};

struct Exp2 {
  template <class R>
  WEFT_INLINE static R is_usual(R x) {
    return is_finite(x);
  }
  template <class R>
  WEFT_INLINE static R usual(R x) {
    x = lesser(greater(x, R::either(-160, -1080)), R::either(160, 1080));
    const R shifted = x + shifter<R>(), r = (x - (shifted - shifter<R>())) * std::numbers::ln2;
    return times_two_to(1 + mul_add(r * r, exp_tail(r), r), shifted);
  }
  template <class R>
  WEFT_INLINE static Special<R> special(R x) {
    return {is_infinite(x), choose(x, 0, x)};
  }
  WEFT_INLINE static auto standard(auto x) { return std::exp2(x); }
};

struct Tanh {
  template <class R>
  WEFT_INLINE static R is_usual(R x) {
    return ~is_nan(x);
  }
  template <class R>
  WEFT_INLINE static R usual(R x) {
    const R size = lesser(magnitude(x), 20), e = moderate_expm1(size + size);
    return negated_if(x, e / (e + 2));
  }
  WEFT_INLINE static auto standard(auto x) { return std::tanh(x); }
};

struct Sinh {
  template <class R>
  WEFT_INLINE static R is_usual(R x) {
    return is_below(x, R::either(88, 709));
  }
  template <class R>
  WEFT_INLINE static R usual(R x) {
    const R e = moderate_expm1(magnitude(x));
    return (e + e / (e + 1)) * negated_if(x, 0.5);
  }
  WEFT_INLINE static auto standard(auto x) { return std::sinh(x); }
};

struct Cosh : Sinh {
  template <class R>
  WEFT_INLINE static R usual(R x) {
    const R e = moderate_expm1(magnitude(x)) + 1;
    return mul_add(e, 0.5, 0.5 / e);
  }
  WEFT_INLINE static auto standard(auto x) { return std::cosh(x); }
};

}  // namespace weft::detail::simd_math
