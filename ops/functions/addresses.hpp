// The functions that find elements elsewhere than in their own place.
//
// The address of each element of an array is a value like any other. A shift or a gather adds to that, and then fetches
// what lies there. So both are element-wise, and fuse with everything else in every schedule.
#pragma once

#include <weft/backends/math.hpp>
#include <weft/backends/pack.hpp>
#include <weft/backends/rolled.hpp>
#include <weft/ops/functions/function.hpp>

#include <cstdint>
#include <type_traits>

namespace weft::detail {

/// The element at an address, in the type of the step. An empty part of a join has no_address.
struct Fetch : InnerFunction<2> {
  static constexpr const char* name = "fetch";
  static constexpr Purpose purpose = Purpose::reads_memory;

  template <class T, int N>
  WEFT_INLINE static Pack<T, N> on_packs(const Pack<Index, N>& addresses) {
    return load_each<T>(addresses);
  }
};

/// `from + places * stride`.
struct Advance : InnerFunction<0, Evaluation::simd> {
  static constexpr const char* name = "advance";
  template <class V>
  WEFT_INLINE V operator()(V from, V places, V stride) const {
    return from + places * stride;
  }
};

/// The base of a function of a position, a distance and an extent. It tells how far from that position the element lies
/// that is moved there. As the position grows it never turns back, so where it is equal at two, it is so between them.
template <Purpose P>
struct Displacement : InnerFunction<0, Evaluation::simd> {
  static constexpr Purpose purpose = P;
};

template <class F>
inline constexpr bool is_displacement = requires {
  requires F::purpose == Purpose::shift || F::purpose == Purpose::placement;
};

/// The distance is at most the extent, either way.
struct Rolled : Displacement<Purpose::shift> {
  static constexpr const char* name = "rolled";
  template <class V>
  WEFT_INLINE V operator()(V position, V distance, V extent) const {
    const V source = position - distance;
    return (source < 0 ? extent : source >= extent ? -extent : V{}) - distance;
  }
};

struct Shifted : Displacement<Purpose::shift> {
  static constexpr const char* name = "shifted";
  template <class V>
  WEFT_INLINE V operator()(V position, V distance, V extent) const {
    const V source = position - distance;
    return (source < 0 ? V{} : source >= extent ? extent - 1 : source) - position;
  }
};

/// The same, for a part of a longer axis.
struct Placed : Shifted {
  static constexpr const char* name = "placed";
  static constexpr Purpose purpose = Purpose::placement;
};

// These two bring any index into an axis of that extent.

struct ClippedIndex : InnerFunction<1, Evaluation::simd> {
  static constexpr const char* name = "clip";
  template <class V>
  WEFT_INLINE V operator()(V index, V extent) const {
    const V below_end = index < extent ? index : extent - 1;
    return below_end > 0 ? below_end : V{};
  }
};

struct WrappedIndex : InnerFunction<2> {
  static constexpr const char* name = "wrap";
  template <class V>
  WEFT_INLINE V operator()(V index, V extent) const {
    if (static_cast<std::uint64_t>(index) < static_cast<std::uint64_t>(extent) || extent == 0) return index;
    const V rest = index % extent;
    return static_cast<Index>(rest) < 0 ? rest + extent : rest;
  }
};

/// How many of `count` sorted elements, `stride` bytes apart, come before `x`; with `OrEqual`, not after it. NaN is
/// last.
template <bool OrEqual>
struct Search : InnerFunction<16> {
  static constexpr const char* name = OrEqual ? "search_right" : "search_left";
  static constexpr Purpose purpose = Purpose::reads_memory;

  template <class, class V, int N>
  WEFT_INLINE static Pack<Index, N> on_packs(const Pack<V, N>& x, const Pack<Index, N>& address,
                                             const Pack<Index, N>& stride, const Pack<Index, N>& count) {
    bool is_usual = stride[0] == Index{sizeof(V)} && count[0] > 0 && count[0] <= INT32_MAX / Index{sizeof(V)};
    WEFT_UNROLL
    for (int i = 0; i < N; ++i) is_usual &= !math::is_nan(x[i]);
    if (!is_usual) return map_elements<Index>([&](V one) { return of_any(one, address[0], stride[0], count[0]); }, x);

    // The elements take each step together, so that their loads overlap.
    const auto* const sorted = reinterpret_cast<const V*>(address[0]);  // NOLINT(performance-no-int-to-ptr)
    int first[N]{};
    const auto step = [&](int ahead, int places) {
      WEFT_UNROLL
      for (int i = 0; i < N; ++i)
        first[i] += places & -int{comes_before(load_constant(sorted + (first[i] + ahead)), x[i])};
    };
    WEFT_ROLLED
    for (auto left = static_cast<int>(count[0]); left > 1; left -= left >> 1) step(left >> 1, left >> 1);
    step(0, 1);
    Pack<Index, N> places{};
    WEFT_UNROLL
    for (int i = 0; i < N; ++i) places.set(i, first[i]);
    return places;
  }

 private:
  template <class V>
  WEFT_INLINE static bool comes_before(V element, V x) {
    return OrEqual ? math::less_equal(element, x) : math::less(element, x);
  }

  template <class V>
  WEFT_OUT_OF_LINE static Index of_any(V x, Index address, Index stride, Index count) {
    Index first = 0;
    while (count > 0) {
      const V element = load_at<V>(address + (first + count / 2) * stride);
      const bool is_before = math::is_nan(x) ? OrEqual || !math::is_nan(element) : comes_before(element, x);
      first += is_before ? count / 2 + 1 : 0;
      count = is_before ? (count - 1) / 2 : count / 2;
    }
    return first;
  }
};

/// At `x`, the line through (x0, y0) and (x1, y1), which is level beyond them. Where that is not a number, as between
/// infinities, it goes as NumPy's interp does.
struct Interpolate : InnerFunction<8, Evaluation::simd> {
  static constexpr const char* name = "interp";

  template <class V>
  WEFT_INLINE V operator()(V x, V x0, V x1, V y0, V y1) const {
    using math::minus, math::select;
    const auto is_beyond = math::less_equal(x1, x);
    const auto is_level = math::either(math::either(is_beyond, math::less_equal(x, x0)), math::is_nan(x));
    // Nothing that goes unused may raise a flag.
    const auto used = [&](V value) { return select(is_level, V{}, value); };
    const V at = used(x), left = used(x0), right = select(is_level, V{} + 1, x1), low = used(y0), high = used(y1);
    const V slope = math::quotient(minus(high, low), minus(right, left));
    V y = math::plus(math::times(slope, minus(at, left)), low);
    if (!math::all_true(math::equal(y, y))) {
      y = select(math::is_nan(y), math::plus(math::times(slope, minus(at, right)), high), y);
      y = select(math::both(math::is_nan(y), math::equal(y0, y1)), y0, y);
    }
    return select(is_level, select(is_beyond, y1, select(math::is_nan(x), x, y0)), y);
  }
};

}  // namespace weft::detail
