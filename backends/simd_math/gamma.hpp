// The logarithm of the gamma function.
#pragma once

#include <weft/backends/simd_math/logarithms.hpp>

#include <cmath>
#include <type_traits>

namespace weft::detail::simd_math {

/// lgamma(x) / ((x - 1) (x - 2)) - 1/2, fitted in u = (x - 3/2) / (x + 3/2) on 1/2 <= x <= 4.
template <class R>
WEFT_INLINE R gamma_factor(R u) {
  return polynomial(u,
                    {-0x1.146a56p-6, -0x1.c06382p-2, 0x1.06cf0ep-3, -0x1.34debep-3, 0x1.5d1466p-4, -0x1.7c4d44p-4,
                     0x1.0b3f08p-4, -0x1.2820ep-4, 0x1.46a0e6p-5, -0x1.b1daf2p-6, 0x1.47965p-4, -0x1.c150b2p-4},
                    {-0x1.146a4f6b3e6edp-6, -0x1.c0638869c10dp-2,  0x1.06ce2b0811c3fp-3, -0x1.34d888b7a17efp-3,
                     0x1.5d697320ae08cp-4,  -0x1.7dca512a5072fp-4, 0x1.0570a2ab4f479p-4, -0x1.154740793ed6ap-4,
                     0x1.a11a0b7d3c5bbp-5,  -0x1.b3c55ebcbf04bp-5, 0x1.5abeb6221ae5ep-5, -0x1.67067449bafe2p-5,
                     0x1.288effe3d2f5ap-5,  -0x1.315fa1616c9a7p-5, 0x1.042c4cb0d9629p-5, -0x1.0905d3534a155p-5,
                     0x1.b8aa8a9ddc787p-6,  -0x1.e0820baeaf136p-6, 0x1.0f1518e3aeb95p-5, -0x1.67015881f998dp-6,
                     -0x1.945f157128ed3p-7, -0x1.3f771bcf5db82p-5, 0x1.004cb4f7a2368p-3, 0x1.37c99105fef13p-6,
                     -0x1.5316e6ba55365p-3, -0x1.31795d80f8656p-4, 0x1.6945d6c6aefbap-3});
}

/// x (lgamma(x) - (x - 1/2) (log(x) - 1) - (log(2 pi) - 1) / 2), fitted in z = 1 / x^2 on x >= 4.
template <class R>
WEFT_INLINE R stirling_tail(R z) {
  return polynomial(z, {0x1.5553bap-4, -0x1.62cb04p-9},
                    {0x1.55555555551c3p-4, -0x1.6c16c15fa03d9p-9, 0x1.a019e217f8ddep-11, -0x1.380972bb609fbp-11,
                     0x1.b779671c1816dp-11, -0x1.dc1cf926d33ddp-10, 0x1.2b90efe25ccc3p-8, -0x1.041c8c2090b14p-7});
}

struct LogGamma {
  template <class R>
  WEFT_INLINE static R is_usual(R x) {
    return is_within(x, R::Limits::min(), R::either(0x1p120, 0x1p1000));
  }
  template <class R>
  WEFT_INLINE static R usual(R x) {
    const R is_small = x < 0.5, is_large = 4 < x;
    const Factors<R> of(x);
    const R log = log_of(of.k, of.f, choose(is_large, -1, 0));
    // Up to 4 it is lgamma(1 + t), with both its zeros as factors. Below 1/2, lgamma(x) is lgamma(1 + x) - log(x).
    const R t = choose(is_small, x, lesser(x, 4) - 1), arch = residual(t, t, t);
    const R u = choose(is_large, 1, t - 0.5) / choose(is_large, x, t + 2.5);
    const R negated = mul_add(arch, gamma_factor(u), arch * 0.5);
    const R rest = mul_add(u, stirling_tail(u * u), 0.41893853320467274);  // (log(2 pi) - 1) / 2
    return choose(is_large, mul_add(x - 0.5, log, rest), choose(is_small, -log, 0) - negated);
  }
  template <class R>
  WEFT_INLINE static Special<R> special(R x) {
    return singular(R(0), is_zero(x));
  }
  /// In a wider type, since a C library may be 6 ulp off near the negative zeros.
  template <class T>
  WEFT_INLINE static T standard(T x) {
    int sign = 0;
    if constexpr (std::is_same_v<T, float>) {
      return static_cast<T>(::lgamma_r(x, &sign));
    } else {
      return static_cast<T>(::lgammal_r(x, &sign));
    }
  }
};

}  // namespace weft::detail::simd_math
