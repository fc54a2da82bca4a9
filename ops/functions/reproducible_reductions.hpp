// The reductions that a reproducible program has in place of those of reals.
#pragma once

#include <weft/backends/binned.hpp>
#include <weft/ops/functions/reductions.hpp>

#include <type_traits>

namespace weft::detail {

static_assert(sizeof(Binned<double>) == binned_size);

/// Min or Max, for which -0 is less than 0.
template <class Extreme>
struct Ordered : Reduction<Ordered<Extreme>> {
  static constexpr bool is_max = std::is_same_v<Extreme, Max>, needs_elements = true;
  static constexpr const char* name = is_max ? "ordered_max" : "ordered_min";
  template <class T>
  static constexpr bool takes = std::is_floating_point_v<T>;
  template <class T>
  WEFT_INLINE static T init() {
    return Extreme::template init<T>();
  }
  template <class V>
  WEFT_INLINE static V merge(V a, V b) {
    return math::ordered_extreme<is_max>(a, b);
  }
};

/// The library merges these in a kernel of their own, so that other programs pay for none of their registers.
using MergeableReproducibly = ReductionList<BinnedSum<false>, BinnedSum<true>, Ordered<Min>, Ordered<Max>>;

}  // namespace weft::detail
