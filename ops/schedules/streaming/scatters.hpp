// Reductions into bins. The groups share a few copies of those, and merge into them atomically.
#pragma once

#include <weft/backends/atomics.hpp>
#include <weft/ops/schedules/streaming/sweeps.hpp>

#include <type_traits>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace streaming {

template <class I, class C, int... K>
WEFT_INLINE void scatter_row(C& c, Ids<K...>) {
  using R = typename I::Function;
  const auto& copies = binding<I>(c);
  Index* const bins = reinterpret_cast<Index*>(copies.data + c.lanes.group() % copies.depth * copies.number);
  const bool is_private = C::on_cpu && copies.depth == c.lanes.groups();
  const auto merge = [&](Index* bin, Index value) {
    if (is_private) {
      *bin = R::merge(*bin, value);
    } else if constexpr (std::is_same_v<R, Max>) {
      raise_atomically(bin, value);
    } else {
      add_atomically(bin, value);
    }
  };
  // Neighbours that go to one place are merged first, as sorted ones mostly do.
  Index place_held = -1, held[sizeof...(K)]{};
  const auto release = [&] {
    if (place_held >= 0) (merge(bins + place_held * sizeof...(K) + K, held[K]), ...);
  };
  sweep<I>(c, 0, width<I>(c), [&]<class P>(P place, auto operands) {
    WEFT_UNROLL
    for (int i = 0; i < P::size; ++i) {
      if (!P::dense && i >= place.count) break;
      if (!is_private && cell<0>(operands)[i] == place_held) {
        ((held[K] = R::merge(held[K], cell<K + 1>(operands)[i])), ...);
      } else {
        release();
        place_held = cell<0>(operands)[i];
        ((held[K] = cell<K + 1>(operands)[i]), ...);
      }
    }
  });
  release();
}

}  // namespace streaming
}  // namespace WEFT_SIMD
}  // namespace weft::detail
