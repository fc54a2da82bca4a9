// The grids that a GPU larger than the simulated one would be asked to launch.
#include <weft/backends/simulated_gpu.hpp>
#include <weft/ops/schedules/choice.hpp>
#include <weft/ops/schedules/tiles.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <tuple>
#include <vector>

namespace weft::detail {
namespace {

constexpr Hardware h100{132, 228 * 1024, 16};

/// The kernels of a pass that holds that many values of each column.
std::vector<Kernel> kernels_for(Type type, int values) {
  const Pass pass{.foldable = false, .widest = size_of(type), .wide_words = values * size_of(type) / 4};
  std::vector<Kernel> kernels;
  for (const Tile& tile : tiles_for<SimulatedGpu>(pass)) kernels.push_back({tile});
  return kernels;
}

Choice choose(const std::vector<Kernel>& kernels, Type type, Index rows, Index n, bool column_major = false) {
  const Step load{.action = Action::load, .type = type, .width = Width::wide, .source = {}, .slot = 0};
  const Binding binding{
      {.rows = rows, .cols = n, .row_stride = column_major ? 1 : n, .col_stride = column_major ? rows : 1}};
  return choose_kernel(kernels, {&load, 1}, {&binding, 1}, {.rows = rows, .wide = n}, true, h100);
}

/// Checks widths from 1 to beyond what registers can take.
void expect_launchable(Type type, int values, Index rows, bool column_major) {
  const std::vector<Kernel> kernels = kernels_for(type, values);
  int largest_cluster = 0;
  for (Index n = 1; n < 600000; n += 1 + n / 256) {
    const auto [kernel, grid] = choose(kernels, type, rows, n, column_major);
    if (!kernel->tile.is_resident()) continue;
    SCOPED_TRACE(testing::PrintToString(std::tuple{size_of(type), values, rows, n, column_major}));
    ASSERT_GE(Index{grid.lanes} * kernel->tile.pack * kernel->tile.steps, n);
    if (kernel->tile.in_stretches) {
      ASSERT_LE(Index{grid.lanes} * kernel->tile.pack * kernel->tile.steps, 2 * n);
      ASSERT_EQ(grid.lanes / grid.cluster % warp_size, 0);
      ASSERT_FALSE(column_major);
    }
    ASSERT_GE(grid.groups(), rows);
    ASSERT_LE(grid.team_size, kernel->tile.threads_per_processor);
    ASSERT_LE(GroupLayout(grid).on_chip_bytes(), 48 * 1024);
    largest_cluster = std::max(largest_cluster, grid.cluster);
  }
  EXPECT_EQ(largest_cluster, h100.max_cluster);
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
    const auto [kernel, grid] = choose(kernels, Type::float32, 1000, n);
    SCOPED_TRACE(testing::PrintToString(std::tuple{values, n}));
    EXPECT_GT(grid.cluster, 1);
    EXPECT_LE(grid.lanes, most_lanes);
    EXPECT_LE(2 * grid.team_size, kernel->tile.threads_per_processor);
  }
}

}  // namespace
}  // namespace weft::detail
