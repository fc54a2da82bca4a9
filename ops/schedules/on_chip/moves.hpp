// Loads and stores of a tile. Neighbouring lanes take what is neighbouring in the array's own layout.
#pragma once

#include <weft/ops/schedules/on_chip/tile.hpp>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace on_chip {

/// Where step I has a lane's packs in memory.
template <class I, class T>
class Trail {
 public:
  using E = typename I::Element;

  WEFT_INLINE Trail(const T& tile, const typename T::Walk& walk)
      : origin_(tile.template in_memory<I>(walk.row(0), walk.column(0))),
        row_bytes_(static_cast<int>(tile.template binding<I>().row_stride) * int{sizeof(E)}),
        pack_bytes_(walk.down ? static_cast<int>(tile.template binding<I>().col_stride) * int{sizeof(E)}
                              : T::pack * row_bytes_) {}

  /// Element `e` of the pack at that place of the walk.
  WEFT_INLINE E* at(int place, int e = 0) const {
    E* const first = element_at(origin_, place, pack_bytes_);
    return e == 0 ? first : element_at(first, e, row_bytes_);
  }

 private:
  E* origin_;
  int row_bytes_, pack_bytes_;
};

/// For a tile that has all its rows. With `Dense`, a pack is one access.
template <class I, bool Dense, class T>
WEFT_INLINE void load_whole(const T& tile, const typename T::Walk& walk) {
  constexpr int ways = 4, n = T::pack;
  const Trail<I, T> from(tile, walk);
  auto* const to = tile.template on_chip<I>(walk.row(0), walk.column(0));
  const int distance = walk.down ? tile.template pitch<I>() : n;
  WEFT_ROLLED
  for (int first = walk.first; first < walk.end; first += ways * walk.step) {
    Pack<typename I::Element, n> packs[ways];
    // Beyond the end, a lane moves its first pack again, so that no load waits for a branch.
    const auto place = [&](int way) { return first + way * walk.step < walk.end ? first + way * walk.step : first; };
    WEFT_UNROLL
    for (int way = 0; way < ways; ++way) {
      if constexpr (Dense) {
        packs[way] = load_pack<n>(from.at(place(way)));
      } else {
        packs[way] = map_elements<typename I::Element>([&](int e) { return *from.at(place(way), e); }, iota<n>(0, 1));
      }
    }
    WEFT_UNROLL
    for (int way = 0; way < ways; ++way) store_pack_on_chip(to + place(way) * distance, packs[way]);
  }
}

template <class I, class T>
WEFT_INLINE void load(const T& tile) {
  const auto walk = tile.template walk<I>();
  if (tile.rows == tile.frame.tile_rows)
    return tile.template binding<I>().dense ? load_whole<I, true>(tile, walk) : load_whole<I, false>(tile, walk);
  WEFT_ROLLED
  for (int i = walk.first; i < walk.end; i += walk.step) {
    const int row = walk.row(i), column = walk.column(i);
    store_pack_on_chip(tile.template on_chip<I>(row, column), tile.template fetch<I, T::pack>(row, column));
  }
}

template <class I, class T>
WEFT_INLINE void store(T& tile) {
  const auto walk = tile.template walk<I>();
  const Trail<I, T> to(tile, walk);
  const bool is_dense = tile.template binding<I>().dense && tile.rows == tile.frame.tile_rows;
  WEFT_ROLLED
  for (int i = walk.first; i < walk.end; i += walk.step) {
    const auto values = tile.template value_for<I, T::pack>(walk.row(i), walk.column(i));
    if (is_dense) {
      store_pack_at_once(to.at(i), values);
      continue;
    }
    const int left = tile.rows - walk.row(i);
    WEFT_UNROLL
    for (int e = 0; e < T::pack; ++e) {
      auto* const element = to.at(i, e);
      if (e < left) *element = values[e];
    }
  }
}

}  // namespace on_chip
}  // namespace WEFT_SIMD
}  // namespace weft::detail
