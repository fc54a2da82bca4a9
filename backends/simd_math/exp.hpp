// The exponential of SIMD vectors, and of numbers with the same bits.
#pragma once

#include <weft/backends/math.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace weft::detail::math {

template <class T>
struct ExpParts;

// Beyond `limit` the result is 0 or infinity. ln 2 is split so that a multiple of its high part is exact. tail(r, r^2)
// is (e^r - 1 - r) / r^2 on |r| <= ln 2 / 2, to a tenth of an ulp of e^r. Its terms are paired to shorten the chain of
// dependent operations, which is what limits a processor's speed here.
template <>
struct ExpParts<float> {
  using Bits = std::uint32_t;
  static constexpr float normal_limit = 86, limit = 105, ln2_high = 0x1.62e4p-1F, ln2_low = 0x1.7f7d1cp-20F;

  // A minimax fit of the relative error.
  template <class V>
  WEFT_INLINE static V tail(V r, V r2) {
    return (0x1.fffffcp-2F + 0x1.55549p-3F * r) + r2 * ((0x1.5558f4p-5F + 0x1.123a6cp-7F * r) + r2 * 0x1.6a2352p-10F);
  }
};

template <>
struct ExpParts<double> {
  using Bits = std::uint64_t;
  static constexpr double normal_limit = 707, limit = 746, ln2_high = 0x1.62e42feep-1, ln2_low = 0x1.a39ef35793c76p-33;

  // The Taylor series.
  template <class V>
  WEFT_INLINE static V tail(V r, V r2) {
    const auto pair = [&](double factorial, int next) { return 1 / factorial + 1 / (factorial * next) * r; };
    const V low = pair(2, 3) + r2 * pair(24, 5), middle = pair(720, 7) + r2 * pair(40320, 9);
    const V high = pair(3628800, 11) + r2 * pair(479001600, 13), r4 = r2 * r2;
    return low + r4 * (middle + r4 * high);
  }
};

/// Replaces each vector by its exponential. It writes x as k ln 2 + r and gives 2^k e^r, within 2 ulp everywhere.
template <class V, int Count>
WEFT_INLINE void exp_each(V (&xs)[Count]) {
  using T = typename ElementIn<V>::type;
  using C = ExpParts<T>;
  using Bits = typename VectorOf<typename C::Bits, sizeof(V) / sizeof(T)>::Type;
  constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  constexpr int bias = std::numeric_limits<T>::max_exponent - 1;
  // Adding this rounds to an integer k and leaves k in the low bits.
  constexpr T shifter = static_cast<T>(std::int64_t{3} << (fraction_bits - 1));
  // Each stage is written for all vectors before the next: a processor looks too short a way ahead to overlap them.
  V shifted[Count];
  const auto split = [&] {
    V r[Count];
    WEFT_UNROLL
    for (int i = 0; i < Count; ++i) shifted[i] = as_written(xs[i] * static_cast<T>(1.4426950408889634) + shifter);
    WEFT_UNROLL
    for (int i = 0; i < Count; ++i) {
      const V k = as_written(shifted[i] - shifter);
      r[i] = as_written(as_written(xs[i] - k * C::ln2_high) - k * C::ln2_low);
    }
    WEFT_UNROLL
    for (int i = 0; i < Count; ++i) {
      const V r2 = r[i] * r[i];
      xs[i] = 1 + as_written(r[i] + r2 * C::tail(r[i], r2));
    }
  };

  // The leading 32 bits of each element tell its size, and every processor can compare those.
  using Words = typename VectorOf<std::int32_t, sizeof(V) / 4>::Type;
  constexpr auto leading = static_cast<typename C::Bits>(std::uint64_t{INT32_MAX} << (8 * sizeof(T) - 32));
  const auto bound = with_bits_of<Words>(with_bits_of<Bits>(C::normal_limit - V{}) | 1);
  const auto is_small = [&](V x) { return with_bits_of<Words>(with_bits_of<Bits>(as_written(x)) & leading) < bound; };
  auto is_normal = is_small(xs[0]);
  WEFT_UNROLL
  for (int i = 1; i < Count; ++i) is_normal &= is_small(xs[i]);
  if (all_true(is_normal)) [[likely]] {
    split();
    WEFT_UNROLL
    for (int i = 0; i < Count; ++i)
      xs[i] = with_bits_of<V>(with_bits_of<Bits>(xs[i]) + (with_bits_of<Bits>(shifted[i]) << fraction_bits));
    return;
  }
  // 2^k is applied in two halves, each a normal number, so that overflow and subnormals come out right. What is not
  // finite takes no part, and so raises no flag.
  const V limit = C::limit - V{};
  V given[Count];
  WEFT_UNROLL
  for (int i = 0; i < Count; ++i) {
    const V x = given[i] = xs[i];
    xs[i] = select(less(abs(x), limit), x, select(is_finite(x), select(less(x, V{}), -limit, limit), V{}));
  }
  split();
  WEFT_UNROLL
  for (int i = 0; i < Count; ++i) {
    const Bits both = with_bits_of<Bits>(shifted[i]) + 2 * bias, half = both >> 1;
    const V power =
        times(times(xs[i], with_bits_of<V>(half << fraction_bits)), with_bits_of<V>((both - half) << fraction_bits));
    xs[i] = select(is_finite(given[i]), power, select(less(given[i], V{}), V{}, given[i]));
  }
}

/// e to the power x.
template <class V>
WEFT_INLINE V exp(V x) {
  if constexpr (std::is_floating_point_v<V>) {
#ifdef WEFT_GPU_COMPILER
    return std::exp(x);
#else
    // One value gets the bits that it would in a pack, so that a value which is computed both ways equals itself.
    return exp(broadcast<16 / sizeof(V)>(x).raw)[0];
#endif
  } else {
    V one[] = {x};
    exp_each(one);
    return one[0];
  }
}

}  // namespace weft::detail::math
