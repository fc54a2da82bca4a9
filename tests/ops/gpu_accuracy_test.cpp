// The cases of accuracy_cases.hpp on the GPU if there is one, and otherwise on simulated lanes.
#include <ops/accuracy_cases.hpp>

namespace weft::test {
namespace {

TEST(GpuAccuracy, NormsOfAnyRow) { check_norms<float, Gpu>(); }
TEST(GpuAccuracy, VariancesAcrossRows) { check_variances_across<double, Gpu>(); }
TEST(GpuAccuracy, LossesKeepSmallTerms) { check_losses<float, Gpu>(); }

// A product is not in memory, for the careful formula to load again.
TEST(GpuAccuracy, OfAProduct) {
  constexpr auto program = [](auto x, auto v) { return row_var(matmul(x, v)); };
  const auto x = matrix_of(3, 2, {1, 0, 0, 1, 0x1p62, 0}), v = matrix_of(2, 3, {3, -3, 0, 0.1F, 0.1F, 0.1F});
  const auto d = centred(matmul(x, v));
  EXPECT_TRUE(
      rows_close(Gpu::run(program, tensor<float, Gpu::Space>(x), tensor<float, Gpu::Space>(v)), row_mean(d * d), 4));
}

}  // namespace
}  // namespace weft::test
