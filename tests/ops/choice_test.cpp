// The grids that a GPU larger than the simulated one would be asked to launch.
#include <weft/ops/schedules/resident/choice.hpp>
#include <weft/ops/schedules/resident/tiles.hpp>
#include <weft/ops/schedules/streaming/grid.hpp>

#include <weft/ops/schedules/streaming/schedule.hpp>

#include <support/simulated_gpu.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <tuple>
#include <vector>

namespace weft::detail {
namespace {

constexpr int h100_clusters[] = {66, 39, 30, 22, 17, 15, 15, 9, 7, 7, 7, 7, 7, 7, 7};
constexpr Hardware h100{132, 32, 228 * 1024, 48 * 1024 - team_overhead_bytes, 50 << 20, h100_clusters};

/// The kernels of a pass that holds that many values of each column.
std::vector<Kernel> kernels_for(Type type, int values, bool accumulates = false) {
  const Pass pass{
      .accumulates = accumulates, .foldable = false, .widest = size_of(type), .wide_words = values * size_of(type) / 4};
  std::vector<Kernel> kernels;
  for (const Tile& tile : resident_tiles(pass, true, true)) kernels.push_back({tile});
  return kernels;
}

/// A pass that loads one matrix.
struct Load {
  Load(Type type, Index rows, Index n, bool column_major)
      : pass{.widest_moved = size_of(type)},
        step{{.action = Action::load, .type = type, .width = Width::wide, .by_row = true, .source = {}, .slot = 0}},
        binding{{{.rows = rows, .cols = n, .row_stride = column_major ? 1 : n, .col_stride = column_major ? rows : 1}}},
        domain{.rows = rows, .wide = n} {}

  Pass pass;
  Step step[1];
  Binding binding[1];
  Domain domain;
};

Tile streaming_tile(Type type) {
  return StreamingSchedule::tiles<SimulatedGpu>({.widest = std::max(size_of(type), 4)})[0];
}

/// It has no kernel if the rows should stream.
Choice choose(const std::vector<Kernel>& kernels, Type type, Index rows, Index n, bool column_major = false) {
  const Load load(type, rows, n, column_major);
  return choose_tile(kernels, load.pass, load.step, load.binding, load.domain, h100).value_or(Choice());
}

Grid streamed(Type type, Index rows, Index n, bool column_major = false) {
  const Load load(type, rows, n, column_major);
  const Tile tile = streaming_tile(type);
  Grid grid = streaming_grid(tile, load.domain, true, h100, true);
  spread_long_rows(tile, load.pass, load.step, load.binding, load.domain, h100, grid);
  return grid;
}

/// Checks widths from 1 to beyond what registers can take.
void expect_launchable(Type type, int values, Index rows, bool column_major) {
  const std::vector<Kernel> kernels = kernels_for(type, values);
  int largest_cluster = 0;
  for (Index n = 1; n < 600000; n += 1 + n / 256) {
    const auto [kernel, grid, shares_rows] = choose(kernels, type, rows, n, column_major);
    if (kernel == nullptr) continue;
    SCOPED_TRACE(testing::PrintToString(std::tuple{size_of(type), values, rows, n, column_major}));
    ASSERT_GE(Index{grid.lanes} * kernel->tile.pack * kernel->tile.steps, n);
    if (kernel->tile.in_stretches) {
      ASSERT_LE(Index{grid.lanes} * kernel->tile.pack * kernel->tile.steps, 2 * n);
      ASSERT_EQ(grid.lanes / grid.cluster % h100.warp, 0);
      ASSERT_FALSE(column_major);
    }
    ASSERT_GE(grid.groups(), rows);
    ASSERT_TRUE(grid.cluster == 1 || kernel->tile.in_clusters);
    ASSERT_LE(grid.team_size, kernel->tile.threads_per_processor);
    ASSERT_LE(GroupLayout(grid, h100.warp).on_chip_bytes(), h100.team_bytes);
    largest_cluster = std::max(largest_cluster, grid.cluster);
  }
  EXPECT_EQ(largest_cluster, h100.max_cluster());
}

TEST(Choice, EveryResidentGridFitsTheHardware) {
  for (const Type type : {Type::float32, Type::float64, Type::complex128}) {
    for (const int values : {1, 2, 4}) {
      for (const Index rows : {2, 33, 1000}) {
        for (const bool column_major : {false, true}) expect_launchable(type, values, rows, column_major);
      }
    }
  }
}

TEST(Choice, LanesBeyondAWarpHoldSeveralPacks) {
  const std::vector<Kernel> kernels = kernels_for(Type::float32, 1);
  for (Index n = 132; n <= 1024; n += 4) EXPECT_GT(choose(kernels, Type::float32, 1000, n).kernel->tile.steps, 1) << n;
}

TEST(Choice, LongOddRowsGoInStretches) {
  for (const int values : {1, 3, 4}) {
    const std::vector<Kernel> kernels = kernels_for(Type::float32, values);
    for (const Index n : {8193, 12289, 16385, 24593})
      EXPECT_TRUE(choose(kernels, Type::float32, 1000, n).kernel->tile.in_stretches) << values << " of " << n;
  }
}

TEST(Choice, ClustersHaveFewLanesAndShareTheirMultiprocessors) {
  for (const auto& [values, n, most_lanes] :
       {std::tuple{1, 24593, 1024}, {1, 50257, 2048}, {1, 65536, 1024}, {4, 24593, 2048}, {4, 65536, 4096}}) {
    const std::vector<Kernel> kernels = kernels_for(Type::float32, values);
    const auto [kernel, grid, shares_rows] = choose(kernels, Type::float32, 1000, n);
    SCOPED_TRACE(testing::PrintToString(std::tuple{values, n}));
    EXPECT_GT(grid.cluster, 1);
    EXPECT_LE(grid.lanes, most_lanes);
    EXPECT_LE(2 * grid.team_size, kernel->tile.threads_per_processor);
  }
}

// A cluster that had to wait for another to end would double the time.
TEST(Choice, ClustersThatLoopAllRunAtOnce) {
  const std::vector<Kernel> kernels = kernels_for(Type::float64, 3, true);
  for (const bool column_major : {false, true}) {
    for (Index n = 8193; n <= 131072; n += n / 64) {
      const auto [kernel, grid, shares_rows] = choose(kernels, Type::float64, 100000, n, column_major);
      if (column_major && kernel == nullptr) continue;
      SCOPED_TRACE(testing::PrintToString(std::tuple{n, column_major}));
      ASSERT_GT(grid.cluster, 1);
      ASSERT_GE(Index{grid.lanes} * kernel->tile.pack * kernel->tile.steps, n);
      ASSERT_LE(grid.team_size, kernel->tile.max_lanes);
      ASSERT_EQ(grid.teams / grid.cluster,
                h100_clusters[grid.cluster - 2] * (kernel->tile.threads_per_processor / grid.team_size));
    }
  }
}

TEST(Choice, NoTeamOfManyRowsSideBySideLacksColumns) {
  const std::vector<Kernel> kernels = kernels_for(Type::float32, 1);
  for (Index n = 33; n <= 1024; ++n) {
    const auto [kernel, grid, shares_rows] = choose(kernels, Type::float32, 1000, n, true);
    EXPECT_LT(grid.lanes / grid.cluster * (grid.cluster - 1) * kernel->tile.steps, n);
  }
}

TEST(Choice, EveryStreamingGridFitsTheHardware) {
  for (const Type type : {Type::boolean, Type::float32, Type::complex128}) {
    for (const Index rows : {1, 2, 3, 33, 1000, 100000}) {
      for (Index n = 1; n < Index{1} << 32; n += 1 + n / 3) {
        for (const bool column_major : {false, true}) {
          const Grid grid = streamed(type, rows, n, column_major);
          SCOPED_TRACE(testing::PrintToString(std::tuple{size_of(type), rows, n, column_major}));
          ASSERT_LE(grid.team_size, max_streaming_lanes);
          ASSERT_LE(grid.cluster, h100.max_cluster());
          ASSERT_LE(grid.teams, grid.teams_for(rows));
          ASSERT_GE(grid.groups(), 1);
          ASSERT_LE(GroupLayout(grid, h100.warp).on_chip_bytes(), h100.team_bytes);
        }
      }
    }
  }
}

void expect_no_clusters(const Hardware& gpu) {
  for (const bool accumulates : {false, true}) {
    const std::vector<Kernel> kernels = kernels_for(Type::float32, 2, accumulates);
    for (Index n = 1; n < 2000000; n += 1 + n / 8) {
      for (const bool column_major : {false, true}) {
        const Load load(Type::float32, 1000, n, column_major);
        auto [kernel, grid, shares_rows] =
            choose_tile(kernels, load.pass, load.step, load.binding, load.domain, gpu).value_or(Choice());
        const Tile tile = kernel != nullptr ? kernel->tile : streaming_tile(Type::float32);
        if (kernel == nullptr) {
          grid = streaming_grid(tile, load.domain, true, gpu, true);
          spread_long_rows(tile, load.pass, load.step, load.binding, load.domain, gpu, grid);
        }
        ASSERT_EQ(grid.cluster, 1) << n;
        ASSERT_LE(grid.team_size, std::max(tile.max_lanes, shared_team_size)) << n;
        ASSERT_EQ(grid.team_size % gpu.warp, 0) << n;
        ASSERT_LE(GroupLayout(grid, gpu.warp).on_chip_bytes(), gpu.team_bytes) << n;
      }
    }
  }
}

TEST(Choice, AGpuWithoutClustersGetsNone) {
  expect_no_clusters({108, 32, 164 * 1024, 48 * 1024 - team_overhead_bytes, 40 << 20});  // A100
  expect_no_clusters({110, 64, 64 * 1024, 64 * 1024 - team_overhead_bytes, 8 << 20});    // half of an MI250X
}

TEST(Choice, FewKernelsAreCompiledForClusters) {
  const std::vector<Kernel> kernels = kernels_for(Type::float32, 1);
  EXPECT_EQ(std::ranges::count_if(kernels, [](const Kernel& kernel) { return kernel.tile.in_clusters; }), 3);
  EXPECT_EQ(kernels.size(), 15U);
}

TEST(Choice, LongRowsStreamInClusters) {
  EXPECT_EQ(streamed(Type::float32, 1000, 20000).cluster, 1);
  EXPECT_EQ(streamed(Type::float32, 1000, 524289).cluster, 8);
  EXPECT_EQ(streamed(Type::float32, 1, 1 << 24).cluster, 16);
  const Grid by_columns = streamed(Type::float32, 256, 1 << 20, true);
  EXPECT_EQ(by_columns.interleave, 32);
  EXPECT_EQ(by_columns.groups(), 256);
  EXPECT_EQ(choose(kernels_for(Type::float32, 1), Type::float32, 256, 65537, true).kernel, nullptr);
}

}  // namespace
}  // namespace weft::detail
