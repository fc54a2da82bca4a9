// Conversions between floats and the 16-bit types of core/half.hpp, on a CPU's vectors. They give the same numbers as
// those types' own, and likewise raise no flag for an overflow.
#pragma once

#include <weft/backends/compiler.hpp>
#include <weft/backends/simd.hpp>

#include <cstdint>

namespace weft::detail {

template <class T>
concept IsShortFloat = requires {
  T::fraction_bits;
};

inline namespace WEFT_SIMD {

/// For N elements of type T. Only the names are there for a GPU's compiler.
template <class T, int N>
struct ShortFloats;

#ifndef WEFT_GPU_COMPILER
template <class T, int N>
struct ShortFloats {
  using Bits = typename VectorOf<std::int16_t, N>::Type;
  using Floats = typename VectorOf<float, N>::Type;

  WEFT_INLINE static Floats widened(Bits bits) {
#ifdef __AVX512F__
    if constexpr (is_half && N == 16) return __builtin_ia32_vcvtph2ps512_mask(bits, Floats{}, every_lane, current_mode);
#endif
#ifdef __F16C__
    if constexpr (is_half && N == 8) return __builtin_ia32_vcvtph2ps256(bits);
#endif
    const Words whole = Words(__builtin_convertvector(bits, Signed)) << 16;
    if constexpr (!is_half) return Floats(whole);
    const Signed size = Signed(whole & ~sign) >> 3;
    const Floats subnormal = __builtin_convertvector(size >> 13, Floats) * 0x1p-24F;
    const Signed normal = size + rebias + (size >= 0x7c00 << 13 ? rebias : 0);
    return Floats(Words(size < 1 << 23 ? Signed(subnormal) : normal) | (whole & sign));
  }

  /// To the nearest, and on a tie to even.
  WEFT_INLINE static Bits narrowed(Floats x) {
    const Words signs = Words(x) & sign;
    const Signed given = Signed(Words(x) & ~sign), size = given > infinity     ? quiet_nan
                                                          : given >= too_large ? infinity
                                                                               : given;
#ifdef __AVX512F__
    if constexpr (is_half && N == 16)
      return __builtin_ia32_vcvtps2ph512_mask(Floats(Words(size) | signs), to_nearest, Bits{}, every_lane);
#endif
#ifdef __F16C__
    if constexpr (is_half && N == 8) return __builtin_ia32_vcvtps2ph256(Floats(Words(size) | signs), to_nearest);
#endif
    constexpr int dropped = 23 - T::fraction_bits;
    Signed rounded = (size + ((1 << (dropped - 1)) - 1 - (is_half ? rebias : 0)) + (size >> dropped & 1)) >> dropped;
    if constexpr (is_half) {
      // The last place of 0.5 is the least of these numbers.
      constexpr int least_normal = rebias + (1 << 23), one_half = 126 << 23;
      const Signed subnormal = Signed(Floats(size < least_normal ? size : 0) + 0.5F) - one_half;
      rounded = size < least_normal ? subnormal : size > infinity ? 0x7e00 : rounded > 0x7c00 ? 0x7c00 : rounded;
    }
    return __builtin_convertvector(Words(rounded) | signs >> 16, Bits);
  }

 private:
  using Words = typename VectorOf<std::uint32_t, N>::Type;
  using Signed = typename VectorOf<std::int32_t, N>::Type;

  static constexpr bool is_half = T::fraction_bits == 10;
  static constexpr std::uint32_t sign = 0x80000000;
  static constexpr int infinity = 0x7f800000, quiet_nan = 0x7fc00000, rebias = (127 - 15) << 23;
  static constexpr int too_large = is_half ? 0x477ff000 : infinity;  // 65520 rounds to infinity
  static constexpr int every_lane = -1, current_mode = 4, to_nearest = 0;
};
#endif

}  // namespace WEFT_SIMD
}  // namespace weft::detail
