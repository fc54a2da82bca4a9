// sin, cos and tan.
#pragma once

#include <weft/backends/simd_math/formulas.hpp>

#include <cmath>
#include <numbers>

namespace weft::detail::simd_math {

/// The sine and cosine of r, where a non-negative angle is k pi / 2 + r and |r| is at most about pi / 4.
template <class R>
struct Quadrant {
  R is_odd, is_opposite;  // the last two bits of k
  R sine, cosine;

  WEFT_INLINE explicit Quadrant(R angle) {
    const R shifted = mul_add(angle, 2 * std::numbers::inv_pi, shifter<R>()), k = shifted - shifter<R>();
    is_odd = shifted << R::sign_place;
    is_opposite = shifted << (R::sign_place - 1);
    // Three parts of pi / 2 leave r accurate even for the angles nearest to a multiple. The first step is exact.
    const R rough = residual(angle, k, std::numbers::pi / 2);
    const Wide<R> second = wide_product(k, R::either(0x1.777a5cp-25, -0x1.1a62633145c07p-54));
    const Wide<R> sum = wide_sum(rough, second.high);
    const R r = sum.high + mul_add(k, R::either(0x1.ee59dap-50, 0x1.f1976b7ed8fbcp-110), sum.low + second.low);
    // (sin(r) / r - 1) / r^2 and (cos(r) - 1 + r^2 / 2) / r^4, fitted in r^2 on |r| <= 1.03 pi / 4.
    const R z = r * r;
    sine = mul_add(r * z,
                   polynomial(z, {-0x1.555542p-3, 0x1.1105f4p-7, -0x1.98d3e8p-13},
                              {-0x1.5555555555544p-3, 0x1.111111110f087p-7, -0x1.a01a019b0ab8bp-13,
                               0x1.71de348ee4528p-19, -0x1.ae5dad737533bp-26, 0x1.5d5cfd45d3113p-33}),
                   r);
    cosine = mul_add(z,
                     mul_add(z,
                             polynomial(z, {0x1.555548p-5, -0x1.6c0aeep-10, 0x1.998e54p-16},
                                        {0x1.5555555555546p-5, -0x1.6c16c16c14566p-10, 0x1.a01a019b8736ap-16,
                                         -0x1.27e4f734ef987p-22, 0x1.1ee95ceea145cp-29, -0x1.8f65843675fabp-37}),
                             -0.5),
                     1);
  }
};

struct Sin {
  template <class R>
  WEFT_INLINE static R is_usual(R x) {
    return is_below(x, R::either(0x1p17, 0x1p40));
  }
  template <class R>
  WEFT_INLINE static R usual(R x) {
    const Quadrant<R> in(magnitude(x));
    return negated_if(x ^ in.is_opposite, choose(in.is_odd, in.cosine, in.sine));
  }
  WEFT_INLINE static auto standard(auto x) { return std::sin(x); }
};

struct Cos : Sin {
  template <class R>
  WEFT_INLINE static R usual(R x) {
    const Quadrant<R> in(magnitude(x));
    return negated_if(in.is_odd ^ in.is_opposite, choose(in.is_odd, in.sine, in.cosine));
  }
  WEFT_INLINE static auto standard(auto x) { return std::cos(x); }
};

struct Tan : Sin {
  template <class R>
  WEFT_INLINE static R usual(R x) {
    const Quadrant<R> in(magnitude(x));
    return negated_if(x ^ in.is_odd, choose(in.is_odd, in.cosine, in.sine) / choose(in.is_odd, in.sine, in.cosine));
  }
  WEFT_INLINE static auto standard(auto x) { return std::tan(x); }
};

}  // namespace weft::detail::simd_math
