// Reductions into bins. The threads of a CPU share one copy of those. The teams of a GPU each have their own on chip,
// or share a few if that has no room. Only exponents are raised.
#pragma once

#include <weft/backends/atomics.hpp>
#include <weft/backends/shared_updates.hpp>
#include <weft/ops/schedules/streaming/sweeps.hpp>

#include <type_traits>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace streaming {

/// The lanes of a team have the same.
template <class I, class C>
WEFT_INLINE Index* bins_of(const C& c) {
  const auto& copies = binding<I>(c);
  return reinterpret_cast<Index*>(copies.data + c.lanes.team() % copies.depth * copies.row_stride);
}

/// Those of a CPU's thread.
template <class I, class C>
WEFT_INLINE auto& updates_of(const C& c) {
  using Updates = SharedUpdates<I::arity - 1, std::is_same_v<typename I::Function, Max>>;
  return *reinterpret_cast<Updates*>(c.frame.tiles + c.lanes.group() * c.frame.group_bytes + binding<I>(c).number);
}

template <class I, class C>
WEFT_INLINE Index* bins_on_chip(const C& c) {
  return reinterpret_cast<Index*>(c.lanes.on_chip() + static_cast<int>(binding<I>(c).number));
}

/// Shares out the integers that a team has on chip, if any, between two barriers.
template <class I, class C, class Body>
WEFT_INLINE void for_each_on_chip([[maybe_unused]] const C& c, [[maybe_unused]] Body body) {
  if constexpr (!C::on_cpu && !C::side_by_side) {
    if (!binding<I>(c).staged) return;
    const int lanes = c.lanes.size(), count = static_cast<int>(binding<I>(c).col_stride) * (I::arity - 1);
    c.lanes.sync_team();
    for (int i = group_in_team(c.lanes) * lanes + c.lanes.lane(); i < count; i += c.lanes.groups_per_team() * lanes)
      body(i, bins_on_chip<I>(c)[i]);
    c.lanes.sync_team();
  }
}

template <class I, class C>
WEFT_INLINE void start_scatter(const C& c) {
#ifndef WEFT_DEVICE_CODE
  if constexpr (C::on_cpu) updates_of<I>(c).start(bins_of<I>(c), binding<I>(c).col_stride);
#endif
  for_each_on_chip<I>(c, [](int, Index& own) { own = 0; });
}

template <class I, class C>
WEFT_INLINE void finish_scatter(const C& c) {
#ifndef WEFT_DEVICE_CODE
  if constexpr (C::on_cpu) updates_of<I>(c).finish();
#endif
  for_each_on_chip<I>(c, [&](int i, Index own) {
    std::is_same_v<typename I::Function, Max> ? raise_atomically(bins_of<I>(c), i, own)
                                              : add_atomically(bins_of<I>(c), i, own);
  });
}

template <class I, class C, int... K>
WEFT_INLINE void scatter_row(C& c, Ids<K...>) {
  if constexpr (C::on_cpu) {
#ifndef WEFT_DEVICE_CODE
    auto& updates = updates_of<I>(c);
    auto& tray = updates.tray;
    sweep<I>(c, 0, width<I>(c), [&](auto place, auto operands) {
      store_pack(tray.places + tray.count, cell<0>(operands));
      (store_pack(tray.numbers[K] + tray.count, cell<K + 1>(operands)), ...);
      if ((tray.count += place.count) >= updates.tray_size) updates.empty_tray();
    });
#endif
  } else {
    using R = typename I::Function;
    Index* const bins = bins_of<I>(c);
    // Neighbours that go to one bin are merged first, as sorted ones mostly do.
    Index bin_held = -1, held[sizeof...(K)]{};
    const auto release = [&](Index bin) {
      if constexpr (!C::side_by_side) {
        if (binding<I>(c).staged) {
          if (bin < 0) return;
          Index* const own = bins_on_chip<I>(c) + static_cast<int>(bin) * int{sizeof...(K)};
          return ((std::is_same_v<R, Max> ? raise_on_chip(own + K, held[K]) : add_on_chip(own + K, held[K])), ...);
        }
      }
      if constexpr (std::is_same_v<R, Max>) {
        raise_atomically(bins, bin, held[K]...);
      } else {
        add_atomically(bins, bin, held[K]...);
      }
    };
    sweep<I>(c, 0, width<I>(c), [&]<class P>(P, auto operands) {
      WEFT_UNROLL
      for (int i = 0; i < P::size; ++i) {
        const bool goes_on = cell<0>(operands)[i] == bin_held;
        release(goes_on ? -1 : bin_held);
        bin_held = cell<0>(operands)[i];
        ((held[K] = goes_on ? R::merge(held[K], cell<K + 1>(operands)[i]) : cell<K + 1>(operands)[i]), ...);
      }
    });
    release(bin_held);
  }
}

}  // namespace streaming
}  // namespace WEFT_SIMD
}  // namespace weft::detail
