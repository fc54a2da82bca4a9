#include <ops/simulation_cases.hpp>

namespace weft::test {
namespace {

using testing::HasSubstr;

TEST(GpuSchedules, Stencils) {
  check_stencils<Gpu>({{1, 1}, {2, 3}, {70, 5}, {3, has_gpu ? 100'003 : 140}, {has_gpu ? 301 : 1, 67}});
  const Tensor<double, 2, Gpu::Space> u("u", 100, 200);
  EXPECT_THAT(Gpu::explain(smoothing, u, Index{1}), HasSubstr("threads march"));
  EXPECT_THAT(Gpu::explain(smoothing, u.transposed(), Index{1}), HasSubstr("threads march"));
}

TEST(GpuSchedules, Tridiagonal) {
  check_tridiagonal<Gpu>({{1, 1}, {3, 2}, {130, 7}, {has_gpu ? 70'001 : 600, 9}, {2, 131}});
}

TEST(GpuSchedules, ScansDownColumns) {
  check_scans_down_columns<Gpu>({{70, 3}, {131, 37}, {65, has_gpu ? 20'011 : 211}});
  const Tensor<float, 2, Gpu::Space> x("x", Order::column_major, 70, 1000);
  EXPECT_THAT(Gpu::explain([](auto a) { return cumsum(a); }, x), HasSubstr("a thread to each row"));
}

TEST(GpuSchedules, Scatter) { check_scatter<Gpu>(has_gpu ? 1'000'003 : 2'003, {0, 1, 10, has_gpu ? 700'001 : 1'500}); }

TEST(GpuSchedules, NeighbourSums) { check_neighbour_sums<Gpu>(has_gpu ? 300'007 : 1603); }

TEST(GpuSchedules, StackedProducts) { check_stacked_products<Gpu>({{has_gpu ? 100'003 : 1031, 2}, {3, 131}}); }

TEST(GpuSchedules, FunctorsWithState) { check_functor_with_state<Gpu>(); }

}  // namespace
}  // namespace weft::test
