// Split rows and long passes: on the GPU if there is one, and otherwise on simulated lanes.
#include <ops/layer_cases.hpp>
#include <ops/long_cases.hpp>
#include <ops/split_cases.hpp>

namespace weft::test {
namespace {

using testing::HasSubstr;

/// The simulated GPU gets more multiprocessors than a few rows can fill.
class GpuSplitRows : public testing::Test {
 protected:
  GpuSplitRows() { detail::SimulatedGpu::model.processors = 6; }
  ~GpuSplitRows() override { detail::SimulatedGpu::model.processors = 1; }
};

// Shorter rows fit in the registers of a cluster.
TEST_F(GpuSplitRows, Reductions) {
  check_split_reductions<Gpu>(has_gpu ? 3'000'000 : 131'072, HasSubstr("segments a row"));
}

TEST_F(GpuSplitRows, ProductsAndSumsAcross) {
  check_split_products<Gpu>(has_gpu ? 3'000'000 : 131'072, HasSubstr("segments a row"));
}

TEST_F(GpuSplitRows, Layers) {
  check_layers<Gpu, 0, 3>(has_gpu ? 3'000'001 : 131'073);
  check_layers<Gpu, 2, 3>(5'000);
}

// The longest has more segments than a team has lanes.
TEST_F(GpuSplitRows, Scans) {
  check_split_scans<Gpu>({131'073}, HasSubstr("chained"));
  if (has_gpu) check_split_scans<Gpu>({131'072, 200'001, 9'000'000}, HasSubstr("chained"));
}

TEST(GpuSchedules, LongPasses) { check_long_passes<Gpu>(); }

}  // namespace
}  // namespace weft::test
