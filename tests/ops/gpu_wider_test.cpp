// The GPU schedules on the cases of wider_cases.hpp: on the GPU if there is one, and otherwise on simulated lanes.
#include <ops/wider_cases.hpp>

namespace weft::test {
namespace {

TEST(GpuSchedules, MovedColumns) { check_moved_columns<Gpu>(); }
TEST(GpuSchedules, PickedElements) { check_picked_elements<Gpu>(testing::Not(testing::HasSubstr("streaming"))); }
TEST(GpuSchedules, Functors) { check_functors<Gpu>(); }
TEST(GpuSchedules, FunctorsSeeOnlyTheData) { check_functors_see_only_the_data<Gpu>(); }
TEST(GpuSchedules, ExtremesOfSums) { check_extremes_of_sums<Gpu>(); }
TEST(GpuSchedules, Stacks) { check_stacks<Gpu>(); }
TEST(GpuSchedules, GemmBlocks) { check_gemm_blocks<Gpu>(has_gpu ? (1 << 17) + 1 : 40); }
TEST(GpuSchedules, ShortTypes) { check_short_types<Gpu>(); }
TEST(GpuSchedules, Complex) { check_complex<Gpu>(); }
TEST(GpuSchedules, ComplexGemm) { check_complex_gemm<Gpu>(has_gpu ? (1 << 17) + 1 : 40); }

}  // namespace
}  // namespace weft::test
