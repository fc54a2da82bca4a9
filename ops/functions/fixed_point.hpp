// Reals as integers, whose sums have the same bits in any order.
//
// The terms of one sum share the `exponent` of the largest among them, as a double has it. Each is cut into limbs of
// `bits` bits, so few that no sum of all terms overflows. Where a term is not finite, the limbs count the infinities of
// each sign instead, and a NaN is one of both.
#pragma once

#include <weft/backends/math.hpp>
#include <weft/ops/functions/function.hpp>

#include <bit>
#include <cstdint>

namespace weft::detail {

inline constexpr Index exponent_of_infinity = 2047;

struct BitsOfReal : InnerFunction<0, Evaluation::simd> {
  static constexpr const char* name = "bits_of_real";
  template <class V>
  WEFT_INLINE auto operator()(V x) const {
    return with_bits_of<typename math::BitsIn<V>::type>(x);
  }
};

/// It takes those bits. Subnormal numbers have the exponent of the least normal ones.
struct Exponent : InnerFunction<1, Evaluation::simd> {
  static constexpr const char* name = "exponent";
  template <class V>
  WEFT_INLINE V operator()(V word) const {
    const V field = word >> 52 & exponent_of_infinity;
    return field == 0 ? V{} + 1 : field;
  }
};

/// For a sum of that many terms.
struct LimbBits : InnerFunction<1> {
  static constexpr const char* name = "limb_bits";
  Index operator()(Index terms) const {
    return 62 - static_cast<Index>(std::bit_width(static_cast<std::uint64_t>(terms)));
  }
};

template <bool IsHigh>
struct Limb : InnerFunction<4, Evaluation::simd> {
  static constexpr const char* name = IsHigh ? "high_limb" : "low_limb";

  template <class V>
  WEFT_INLINE V operator()(V word, V exponent, V bits) const {
    const V none{}, one = none + 1, own = Exponent{}(word), fraction = word & ((Index{1} << 52) - 1);
    const V digits = (fraction + (((word & INT64_MAX) >> 52) == 0 ? none : one << 52)) << 10;
    // A term that is dropped meets any exponent.
    const V left = (IsHigh ? bits : 2 * bits) - 63 - (exponent > own ? exponent - own : none);
    const V limb = (digits << (left > 0 ? left : none) >> (left > 0     ? none
                                                           : left < -63 ? none + 63
                                                                        : -left)) &
                   ((one << bits) - 1);
    const V is_of_sign = (word < 0 ? none : one) ^ (IsHigh ? 0 : 1);
    const V infinite = own != exponent_of_infinity ? none : fraction != 0 ? one : is_of_sign;
    return exponent == exponent_of_infinity ? infinite : word < 0 ? -limb : limb;
  }
};

/// A sum of no terms has exponent 0.
struct FromLimbs : InnerFunction<4, Evaluation::simd> {
  static constexpr const char* name = "from_limbs";

  /// The limbs come as reals.
  template <class Real, class V>
  WEFT_INLINE Real operator()(Real high, Real low, V exponent, V bits) const {
    using math::select, math::times;
    const auto with_top = [](V top) { return with_bits_of<Real>(top << 48); };
    const auto two_to = [](V power) { return with_bits_of<Real>((power + 1023) << 52); };
    const V none{}, power = exponent - 1022 - bits;  // which may lie beyond the range of a double
    const Real whole = math::plus(high, times(low, two_to(-bits)));
    const Real infinite = select(math::equal(high, Real{}), with_top(none - 16),
                                 select(math::equal(low, Real{}), with_top(none + 0x7ff0), with_top(none + 0x7ff8)));
    return select(exponent == exponent_of_infinity, infinite,
                  math::rounded_product(times(whole, two_to(power >> 1)), two_to(power - (power >> 1))));
  }
};

}  // namespace weft::detail
