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

/// Checks a pass that holds that many values of each column, at widths from 1 to beyond what registers can take.
void expect_launchable(Type type, int values, Index rows, bool column_major) {
  const Pass pass{.foldable = false, .widest = size_of(type), .wide_words = values * size_of(type) / 4};
  std::vector<Kernel> kernels;
  for (const Tile& tile : tiles_for<SimulatedGpu>(pass)) kernels.push_back({tile});
  const Step load{.action = Action::load, .type = type, .width = Width::wide, .source = {}, .slot = 0};
  int largest_cluster = 0;
  for (Index n = 1; n < 600000; n += 1 + n / 256) {
    const Binding binding{
        {.rows = rows, .cols = n, .row_stride = column_major ? 1 : n, .col_stride = column_major ? rows : 1}};
    const auto [kernel, grid] =
        choose_kernel(kernels, {&load, 1}, {&binding, 1}, {.rows = rows, .wide = n}, true, h100);
    if (!kernel->tile.is_resident()) continue;
    SCOPED_TRACE(testing::PrintToString(std::tuple{size_of(type), values, rows, n, column_major}));
    ASSERT_GE(Index{grid.lanes} * kernel->tile.pack * kernel->tile.steps, n);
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
      for (const Index rows : {2, 33}) {
        for (const bool column_major : {false, true}) expect_launchable(type, values, rows, column_major);
      }
    }
  }
}

}  // namespace
}  // namespace weft::detail
