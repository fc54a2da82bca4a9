// The cases of accuracy_cases.hpp on the GPU if there is one, and otherwise on simulated lanes.
#include <ops/accuracy_cases.hpp>

namespace weft::test {
namespace {

TEST(GpuAccuracy, NormsOfAnyRow) { check_norms<float, Gpu>(); }
TEST(GpuAccuracy, VariancesAcrossRows) { check_variances_across<double, Gpu>(); }
TEST(GpuAccuracy, LossesKeepSmallTerms) { check_losses<float, Gpu>(); }

// Equal terms all round the same way, so the error shows how many a lane adds in one float.
TEST(GpuAccuracy, SumsOfLongColumnMajorRows) {
  const Index n = has_gpu ? 600001 : 20001;
  auto x = matrix(17, n, 0);
  x = Values<2>(reference::cast<float>(0.1 * (row_index(x) + 1) + 0 * x));
  const auto sums = Gpu::run([](auto a) { return row_sum(a); }, tensor<float, Gpu::Space>(x, Layout::column_major));
  EXPECT_TRUE(rows_close(sums, row_sum(x), 12));
}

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
