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

struct Exponent : InnerFunction<1> {
  static constexpr const char* name = "exponent";
  WEFT_INLINE Index operator()(double x) const { return with_bits_of<Index>(x) >> 52 & exponent_of_infinity; }
};

/// For a sum of that many terms.
struct LimbBits : InnerFunction<1> {
  static constexpr const char* name = "limb_bits";
  Index operator()(Index terms) const {
    return 62 - static_cast<Index>(std::bit_width(static_cast<std::uint64_t>(terms)));
  }
};

template <bool IsHigh>
struct Limb : InnerFunction<4> {
  static constexpr const char* name = IsHigh ? "high_limb" : "low_limb";
  WEFT_INLINE Index operator()(double x, Index exponent, Index bits) const {
    if (exponent == exponent_of_infinity)
      return Exponent{}(x) == exponent && (math::is_nan(x) || math::less(0.0, x) == IsHigh) ? 1 : 0;
    // The exponent of a term that is dropped may be any.
    if (exponent < Exponent{}(x)) return 0;
    const double whole = scaled(x, bits + 1022 - exponent);
    const auto high = static_cast<Index>(whole);
    return IsHigh ? high : static_cast<Index>(scaled(math::minus(whole, static_cast<double>(high)), bits));
  }
};

/// A sum of no terms has a negative exponent.
struct FromLimbs : InnerFunction<4> {
  static constexpr const char* name = "from_limbs";
  WEFT_INLINE double operator()(Index high, Index low, Index exponent, Index bits) const {
    if (exponent == exponent_of_infinity)
      return math::real_with_bits(high == 0 ? 0xfff0ULL << 48 : low == 0 ? 0x7ff0ULL << 48 : 0x7ff8ULL << 48);
    const double whole = math::plus(static_cast<double>(high), scaled(static_cast<double>(low), -bits));
    return exponent < 0 ? 0 : scaled(whole, exponent - 1022 - bits);
  }
};

}  // namespace weft::detail
