// The error function and its complement.
#pragma once

#include <weft/backends/simd_math/exponentials.hpp>

#include <cmath>

namespace weft::detail::simd_math {

struct Erf {
  template <class R>
  WEFT_INLINE static R is_usual(R x) {
    return ~is_nan(x);
  }
  /// -expm1(log(erfc(x))) serves small and large x alike. The polynomial is -log(erfc(x)) / x - 1, fitted from 0 to
  /// where erf(x) rounds to 1.
  template <class R>
  WEFT_INLINE static R usual(R x) {
    const R size = lesser(magnitude(x), R::either(4, 6));
    const R excess =
        polynomial(size,
                   {0x1.06eba8p-3, 0x1.45f3p-1, 0x1.a4f8c2p-4, -0x1.39b798p-6, -0x1.63b43ap-13, 0x1.b74d3p-10,
                    -0x1.4e33dp-11, 0x1.f2a3d6p-14, -0x1.3b1adp-17},
                   {0x1.06eba8214db68p-3,   0x1.45f306dc9c8cfp-1,   0x1.a4f4e2a1aa752p-4,   -0x1.39668590c1898p-6,
                    -0x1.b6b6a0c883ec9p-13, 0x1.bca6911568e79p-10,  -0x1.3566351acb126p-11, 0x1.b2985f076c2d6p-16,
                    0x1.0e34709fd058bp-14,  -0x1.f03cd0f588cccp-16, 0x1.a9dba8d68719cp-19,  0x1.a40b1d7d0f777p-19,
                    -0x1.110bad3828cdbp-19, 0x1.31569dbd8b60cp-21,  -0x1.6f85f608bc15cp-27, -0x1.1c2d90cd43df3p-24,
                    0x1.2a57653d4f7bcp-25,  -0x1.73851bd638ed7p-27, 0x1.458d77391917fp-29,  -0x1.9eec0f3439634p-32,
                    0x1.7bb77c544723cp-35,  -0x1.db3232bc82a63p-39, 0x1.6cfcefa574d93p-43,  -0x1.03d6ad8d986a8p-48});
    return negated_if(x, magnitude(moderate_expm1(-mul_add(size, excess, size))));
  }
  WEFT_INLINE static auto standard(auto x) { return std::erf(x); }
};

struct Erfc : Erf {
  /// e^(-x^2) (1 + t P(2 t - 1)) / (1 + 2 x), where t = x / (x + 2) in floats, and x / (x + 4) in doubles. P is fitted
  /// from x = 0 to where erfc(x) rounds to 0. The exponent makes up for the rounding of the divisor.
  template <class R>
  WEFT_INLINE static R usual(R x) {
    const R size = lesser(magnitude(x), R::either(10.1, 27.3)), t = size / (size + R::either(2, 4));
    const R excess =
        t * polynomial(mul_add(t, 2, -1),
                       {0x1.1ba03ap-1, -0x1.7a9dbep-1, 0x1.a13336p-2, -0x1.44dbcp-4, -0x1.dcbc28p-6, 0x1.a93ddp-7,
                        0x1.18ec44p-8, -0x1.b2b7aep-10, -0x1.a48bep-11},
                       {0x1.dd2c8b74febf6p-2,   -0x1.7d8f1c4524749p-1,  0x1.8d4ecb405c60ap-1,   -0x1.47938f4c72e24p-1,
                        0x1.c0398cb6f133cp-2,   -0x1.00428c8ff545dp-2,  0x1.e1a9564339f88p-4,   -0x1.625ed092b81e5p-5,
                        0x1.63f26040be5cap-7,   -0x1.a2beeaadf7ce5p-11, -0x1.77d651b19c868p-11, 0x1.4dce1f7d3116ap-12,
                        -0x1.1ed692f0ee6d9p-16, -0x1.09fede9c0423fp-15, 0x1.36b373473a9ebp-17,  0x1.24036f61816aep-19,
                        -0x1.a65005cb83423p-20, -0x1.9f4ce96bb1427p-24, 0x1.ddcab55046329p-23,  0x1.1805130f3d32fp-27,
                        -0x1.98397ceb5ad45p-26, -0x1.f54dd3eccc0b2p-29});
    const Wide<R> square = wide_product(size, -size);
    const R divisor = mul_add(size, 2, 1), lost = mul_add(size, 2, 1 - divisor);
    const R bell = wide_exp<R>({square.high, square.low - lost / divisor});
    const R tail = mul_add(bell, excess, bell) / divisor;
    return choose(x, 2 - tail, tail);
  }
  WEFT_INLINE static auto standard(auto x) { return std::erfc(x); }
};

}  // namespace weft::detail::simd_math
