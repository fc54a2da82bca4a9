// What the lanes of a resident kernel ask into the cache, which no result shows.
#include <weft/ops/schedules/resident/prefetch.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace weft::detail {
namespace {

/// An element that counts the requests for it.
struct Probe {
  mutable int requests = 0;
};

WEFT_INLINE void prefetch_stretch(const Probe* first, int count) {
  for (int i = 0; i < count; ++i) ++first[i].requests;
}

/// A thread that only knows where it is.
struct PlacedThread {
  static constexpr bool in_cluster = true;

  int team, part_of_cluster, thread;
  std::byte* memory;

  WEFT_INLINE static int warp_size() { return 32; }
  WEFT_INLINE int index() const { return team; }
  WEFT_INLINE int part() const { return part_of_cluster; }
  WEFT_INLINE int rank() const { return thread; }
  WEFT_INLINE static void arrive_with(std::byte*, std::byte*) {}
  WEFT_INLINE std::byte* on_chip() const { return memory; }
};

constexpr int prefetch_distance = 7;

/// Has every lane prefetch a matrix, and checks that the rows from the distance up to `last` are asked for once, and
/// nothing else. The matrix lies in the corner of a larger one.
void expect_requests(Grid grid, Index rows, Index cols, Index row_stride, Index col_stride, Index last) {
  std::vector<Probe> memory(2 * (rows * row_stride + cols * col_stride));
  const MatrixBinding matrix{
      .data = reinterpret_cast<std::byte*>(memory.data()), .row_stride = row_stride, .col_stride = col_stride};
  const Domain domain{.rows = rows, .wide = cols};
  grid.teams = grid.teams_for(rows);
  const GroupLayout layout(grid, PlacedThread::warp_size());
  std::vector<std::byte> on_chip(layout.on_chip_bytes());
  for (int team = 0; team < grid.teams; ++team) {
    for (int rank = 0; rank < grid.team_size; ++rank) {
      const TeamLanes<PlacedThread> lanes({team, team % grid.cluster, rank, on_chip.data()}, layout);
      prefetch_later_row<Probe, 16>(domain, matrix, lanes, prefetch_distance);
      prefetch_later_columns<Probe>(domain, matrix, lanes, prefetch_distance);
    }
  }
  for (Index i = prefetch_distance; i < last; ++i) {
    for (Index j = 0; j < cols; ++j) ASSERT_EQ(memory[i * row_stride + j * col_stride].requests--, 1) << i << ", " << j;
  }
  EXPECT_TRUE(std::ranges::all_of(memory, [](const Probe& element) { return element.requests == 0; }));
}

TEST(Prefetch, AsksForEachLaterRowOnce) {
  expect_requests({.team_size = 128, .lanes = 32}, 21, 257, 300, 1, 21);
  expect_requests({.team_size = 96, .lanes = 96}, 21, 1025, 1030, 1, 21);
  expect_requests({.team_size = 64, .lanes = 128, .cluster = 2}, 21, 1500, 1501, 1, 21);
}

// Eight teams ask together, for rows that all exist.
TEST(Prefetch, AsksForEachPieceOfAColumnOnce) {
  expect_requests({.team_size = 128, .lanes = 4, .interleave = 32}, 700, 61, 1, 901, prefetch_distance + 2 * 8 * 32);
  expect_requests({.team_size = 128, .lanes = 4, .interleave = 64, .cluster = 2, .overlap = 8}, 1000, 61, 1, 1500,
                  prefetch_distance + 2 * 8 * 56);
}

TEST(Prefetch, LeavesColumnsAloneThatRepeatOrLieAcrossTheRows) {
  expect_requests({.team_size = 128, .lanes = 4, .interleave = 32}, 700, 61, 1, 0, 0);
  expect_requests({.team_size = 96, .lanes = 96}, 21, 1025, 1, 30, 0);
}

}  // namespace
}  // namespace weft::detail
