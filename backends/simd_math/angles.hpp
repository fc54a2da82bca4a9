// atan, atan2, asin and acos.
#pragma once

#include <weft/backends/simd_math/evaluate.hpp>

#include <cmath>
#include <numbers>

namespace weft::detail::simd_math {

/// count pi / 2 + angle, for a count of 0, 1 or 2.
template <class R>
WEFT_INLINE R plus_right_angles(R count, R angle) {
  return mul_add(count, std::numbers::pi / 2, mul_add(count, R::either(-0x1.777a5cp-25, 0x1.1a62633145c07p-54), angle));
}

/// atan(t) for 0 <= t <= 1. The polynomial is (atan(t) / t - 1) / t^2, fitted in t^2 there.
template <class R>
WEFT_INLINE R atan_to_one(R t) {
  const R z = t * t;
  return mul_add(t * z,
                 polynomial(z,
                            {-0x1.5554dep-2, 0x1.99793cp-3, -0x1.230ce6p-3, 0x1.b4efe2p-4, -0x1.357404p-4,
                             0x1.623f5ep-5, -0x1.0c7924p-6, 0x1.7f66a6p-9},
                            {-0x1.555555555544cp-2, 0x1.999999998412bp-3, -0x1.2492491fa2877p-3, 0x1.c71c709e346a2p-4,
                             -0x1.745d0232b7b9ep-4, 0x1.3b12b2fa9ba57p-4, -0x1.11089d80be7fbp-4, 0x1.e1781c2b2f22dp-5,
                             -0x1.ad32cc8dbdbf9p-5, 0x1.7ee428090494dp-5, -0x1.4f4587cb197d8p-5, 0x1.1716775e7b573p-5,
                             -0x1.a7280d4a23bdp-6, 0x1.162d64e64737p-6, -0x1.2cf8c2507b63bp-7, 0x1.f96ec6c27f893p-9,
                             -0x1.312b06c1b183dp-10, 0x1.d3bb2a729c146p-13, -0x1.53e4bdd2cabbep-16}),
                 t);
}

struct Atan {
  template <class R>
  WEFT_INLINE static R is_usual(R x) {
    return ~is_nan(x);
  }
  template <class R>
  WEFT_INLINE static R usual(R x) {
    const R size = magnitude(x), is_steep = 1 < size, angle = atan_to_one(lesser(size, 1) / greater(size, 1));
    return negated_if(x, plus_right_angles(choose(is_steep, 1, 0), negated_if(is_steep, angle)));
  }
  WEFT_INLINE static auto standard(auto x) { return std::atan(x); }
};

struct Atan2 {
  template <class R>
  WEFT_INLINE static R is_usual(R y, R x) {
    return (is_finite(y) | is_finite(x)) & ~(is_nan(y) | is_nan(x));
  }
  template <class R>
  WEFT_INLINE static R usual(R y, R x) {
    const R rise = magnitude(y), run = magnitude(x), is_steep = run < rise, most = greater(rise, run);
    const R angle = atan_to_one(lesser(rise, run) / choose(0 < most, most, 1));
    return negated_if(y, plus_right_angles(choose(is_steep, 1, choose(x, 2, 0)), negated_if(is_steep ^ x, angle)));
  }
  WEFT_INLINE static auto standard(auto y, auto x) { return std::atan2(y, x); }
};

/// asin(size) up to 1/2. Where the size `is_large`, it gives acos(size), which is 2 asin(sqrt((1 - size) / 2)). The
/// polynomial is (asin(s) / s - 1) / s^2, fitted in s^2 on |s| <= 1/2.
template <class R>
WEFT_INLINE R nearer_angle(R size, R is_large) {
  const R z = choose(is_large, mul_add(size, -0.5, 0.5), size * size), s = choose(is_large, square_root(z * 4), size);
  return mul_add(s * z,
                 polynomial(z, {0x1.5555cap-3, 0x1.330172p-4, 0x1.748956p-5, 0x1.8bbc06p-6, 0x1.59c882p-5},
                            {0x1.5555555555387p-3, 0x1.333333336f864p-4, 0x1.6db6db41d6a39p-5, 0x1.f1c72c6c0ae76p-6,
                             0x1.6e89ef9f86056p-6, 0x1.1c6c2529808aap-6, 0x1.c6f8b6d45f06cp-7, 0x1.8ee30d297fe44p-7,
                             0x1.aac285efd55e8p-8, 0x1.40a71b55bd824p-6, -0x1.0ae3123bbc149p-6, 0x1.05c800724d7a6p-5}),
                 s);
}

struct Asin {
  template <class R>
  WEFT_INLINE static R is_usual(R x) {
    return ~subtract_bits(R(1), magnitude(x));
  }
  template <class R>
  WEFT_INLINE static R usual(R x) {
    const R size = magnitude(x), is_large = 0.5 < size, angle = nearer_angle(size, is_large);
    return negated_if(x, plus_right_angles(choose(is_large, 1, 0), negated_if(is_large, angle)));
  }
  template <class R>
  WEFT_INLINE static Special<R> special(R x) {
    return singular(is_beyond(x, 1));
  }
  WEFT_INLINE static auto standard(auto x) { return std::asin(x); }
};

struct Acos : Asin {
  template <class R>
  WEFT_INLINE static R usual(R x) {
    const R size = magnitude(x), is_large = 0.5 < size, angle = nearer_angle(size, is_large);
    return plus_right_angles(choose(is_large, choose(x, 2, 0), 1), negated_if(~is_large ^ x, angle));
  }
  WEFT_INLINE static auto standard(auto x) { return std::acos(x); }
};

}  // namespace weft::detail::simd_math
