// Two ways for a resident kernel to store whole sectors, where each lane's own stores would fill only parts of them.
#pragma once

#include <weft/backends/lanes.hpp>
#include <weft/ops/bind/frame.hpp>

#include <cstdint>

namespace weft::detail {

/// For a column-major result, in teams that overlap: of each column, a team stores the sectors that begin in its own
/// rows. The first team also has the sector that begins before the column does.
template <class T>
class OwnSectors {
 public:
  template <LaneGroup Lanes>
  WEFT_INLINE explicit OwnSectors(const Lanes& lanes) {
    constexpr int size = sizeof(T);
    const int before = lanes.team() == 0 ? sector_bytes : 0;
    in_team_ = group_in_team(lanes) * size + before;
    own_ = lanes.own_groups() * size + before;
  }

  /// `element` is in this group's row.
  WEFT_INLINE bool contain(const T* element) const {
    const int start = in_team_ - static_cast<int>(reinterpret_cast<std::uintptr_t>(element) % sector_bytes);
    return static_cast<unsigned>(start) < static_cast<unsigned>(own_);
  }

 private:
  int in_team_, own_;  // in bytes of a column
};

/// For short rows that follow one another: where that row of the team waits on chip.
template <class T, LaneGroup Lanes>
WEFT_INLINE T* staged_row(const MatrixBinding& result, const Lanes& lanes, int width, int row_in_team) {
  return reinterpret_cast<T*>(lanes.on_chip() + result.number) + row_in_team * width;
}

/// Stores the rows that this warp has staged, as one stretch. A lane holds up to `Held` elements.
template <class T, int Held, LaneGroup Lanes>
WEFT_INLINE void store_staged_rows(const Domain& domain, const MatrixBinding& result, Lanes& lanes, int width,
                                   Index first_of_team) {
  const int rows = lanes.groups_in_warp(), first = group_in_team(lanes) & -rows, rank = lanes.rank_in_warp();
  const Index left = domain.rows - first_of_team - first;
  const int count = (left < rows ? static_cast<int>(left) : rows) * width - rank;
  const T* const from = staged_row<T>(result, lanes, width, first) + rank;
  T* const to = reinterpret_cast<T*>(result.data) + (first_of_team + first) * width + rank;
  lanes.sync();
  WEFT_UNROLL
  for (int turn = 0; turn < Held; ++turn) {
    const int i = turn * lanes.warp_size();
    if (i < count) to[i] = from[i];
  }
}

}  // namespace weft::detail
