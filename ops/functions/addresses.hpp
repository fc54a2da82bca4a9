// The functions that find elements elsewhere than in their own place.
//
// The address of each element of an array is a value like any other. A shift or a gather adds to that, and then fetches
// what lies there. So both are element-wise, and fuse with everything else in every schedule.
#pragma once

#include <weft/backends/math.hpp>
#include <weft/backends/pack.hpp>
#include <weft/ops/functions/function.hpp>

#include <algorithm>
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

/// That of an axis of some extent, as far as the indices of a type go.
struct LastIndex : InnerFunction<1> {
  static constexpr const char* name = "last_index";
  Index operator()(Index extent, Index most) const { return std::clamp<Index>(extent - 1, 0, most); }
};

// These two bring any index into an axis: one with that last place, and one of that extent.

struct ClippedIndex : InnerFunction<1, Evaluation::simd> {
  static constexpr const char* name = "clip";
  template <class V>
  WEFT_INLINE V operator()(V index, V last) const {
    const V below_end = index < last ? index : last;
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

}  // namespace weft::detail
