// Angles too large for a few parts of pi / 2, by the method of Payne and Hanek.
#pragma once

#include <weft/backends/math.hpp>

#include <cstdint>
#include <numbers>

namespace weft::detail::simd_math {

/// An angle is `quarters` times pi / 2, and the `rest`, modulo a whole turn.
struct ReducedAngle {
  unsigned quarters;
  double rest;
};

/// For a finite angle of at least 2^40. Only 192 bits of 2 / pi show in the last two bits and the fraction of their
/// product.
WEFT_INLINE ReducedAngle reduced_angle(double angle) {
  constexpr int limbs = 6;
  // The whole part of 2 / pi, and its fraction.
  const std::uint32_t two_over_pi[] = {
      0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab,
      0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e, 0xe88235f5,
      0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff,
      0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7,
      0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046};
  const auto bits = with_bits_of<std::uint64_t>(angle);
  const std::uint64_t digits = (bits & ((std::uint64_t{1} << 52) - 1)) | std::uint64_t{1} << 52;
  const int first_bit = static_cast<int>(bits >> 52) - 1075 + 30;

  std::uint32_t product[limbs]{};  // the lowest first, and in units of 2^-190
  for (int half = 0; half < 2; ++half) {
    std::uint64_t carry = 0;
    for (int i = half; i < limbs; ++i) {
      const std::uint32_t* const pair = two_over_pi + first_bit / 32 + limbs - 1 - (i - half);
      const auto window = static_cast<std::uint32_t>((std::uint64_t{pair[0]} << 32 | pair[1]) >> (32 - first_bit % 32));
      carry += product[i] + (digits >> (32 * half) & 0xffffffff) * window;
      product[i] = static_cast<std::uint32_t>(carry);
      carry >>= 32;
    }
  }

  const bool rounds_up = (product[limbs - 1] >> 29 & 1) != 0;
  double fraction = 0;
  for (int i = 0; i < limbs; ++i) {
    const std::uint32_t limb = (rounds_up ? ~product[i] : product[i]) & (i == limbs - 1 ? 0x3fffffff : 0xffffffff);
    fraction = math::plus(math::rounded_product(fraction, 0x1p-32), static_cast<double>(limb));
  }
  const double rest = math::rounded_product(fraction, std::numbers::pi * 0x1p-31);
  return {(product[limbs - 1] >> 30) + (rounds_up ? 1U : 0U), rounds_up ? -rest : rest};
}

}  // namespace weft::detail::simd_math
