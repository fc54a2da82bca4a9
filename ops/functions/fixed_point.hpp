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

/// `x` times two to that power, which may lie beyond the range of a double.
WEFT_INLINE double scaled(double x, Index power) {
  const auto two_to = [](Index p) { return math::real_with_bits(static_cast<std::uint64_t>(p + 1023) << 52); };
  return math::times(math::times(x, two_to(power >> 1)), two_to(power - (power >> 1)));
}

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
struct FromLimbs : InnerFunction<4> {
  static constexpr const char* name = "from_limbs";
  WEFT_INLINE double operator()(Index high, Index low, Index exponent, Index bits) const {
    if (exponent == exponent_of_infinity)
      return math::real_with_bits(high == 0 ? 0xfff0ULL << 48 : low == 0 ? 0x7ff0ULL << 48 : 0x7ff8ULL << 48);
    const double whole = math::plus(static_cast<double>(high), scaled(static_cast<double>(low), -bits));
    return scaled(whole, exponent - 1022 - bits);
  }
};

}  // namespace weft::detail
