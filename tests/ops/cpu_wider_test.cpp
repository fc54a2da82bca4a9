// The SIMD schedule on the cases of wider_cases.hpp.
#include <ops/long_cases.hpp>
#include <ops/split_cases.hpp>
#include <ops/wider_cases.hpp>

namespace weft::test {
namespace {

TEST(CpuSchedule, MovedColumns) { check_moved_columns<Host>(); }
TEST(CpuSchedule, PickedElements) {
  check_picked_elements<Host>(testing::HasSubstr(detail::is_vector_width<2> ? "across rows" : "along rows"));
}
TEST(CpuSchedule, Functors) { check_functors<Host>(); }
TEST(CpuSchedule, FunctorsSeeOnlyTheData) { check_functors_see_only_the_data<Host>(); }
TEST(CpuSchedule, ExtremesOfSums) { check_extremes_of_sums<Host>(); }
TEST(CpuSchedule, Stacks) { check_stacks<Host>(); }
TEST(CpuSchedule, GemmBlocks) { check_gemm_blocks<Host>(16385); }
TEST(CpuSchedule, ShortTypes) { check_short_types<Host>(); }
TEST(CpuSchedule, Complex) { check_complex<Host>(); }
TEST(CpuSchedule, ComplexGemm) { check_complex_gemm<Host>(16385); }
TEST(CpuSchedule, LongPasses) { check_long_passes<Host>(); }
TEST(CpuSchedule, SplitReductions) { check_split_reductions<ManyCores>(131072, testing::HasSubstr("segments a row")); }
TEST(CpuSchedule, SplitProducts) { check_split_products<ManyCores>(131072, testing::HasSubstr("segments a row")); }
TEST(CpuSchedule, SplitScans) { check_split_scans<ManyCores>({131072, 150001}, testing::HasSubstr("segments a row")); }

}  // namespace
}  // namespace weft::test
