// The GPU schedules: on the GPU if there is one, and otherwise on simulated lanes.
#include <ops/schedule_cases.hpp>

namespace weft::test {
namespace {

using testing::HasSubstr;

TEST(GpuSchedules, Softmax) {
  check_softmax<float, Gpu>();
  check_softmax<double, Gpu>();
}
TEST(GpuSchedules, LayerNorm) { check_layer_norm<float, Gpu>(); }
TEST(GpuSchedules, Svm) { check_svm<double, Gpu>(); }
TEST(GpuSchedules, Hessian) { check_hessian<double, Gpu>(); }

TEST(GpuSchedules, RowsStayInRegistersWhileTheyFit) {
  const auto schedule = [](Index n) {
    return Gpu::explain(programs::softmax, Tensor<float, 2, Gpu::Space>("X", 2, n));
  };
  for (const Index n : {1, 5, 32, 1000, 1001, 16383, 16384, 32768})
    EXPECT_THAT(schedule(n), HasSubstr("in registers")) << n;
  EXPECT_THAT(schedule(32772), HasSubstr("streaming"));

  const auto product = [](Index n, Index k) {
    using Matrix = Tensor<double, 2, Gpu::Space>;
    return Gpu::explain(programs::multinomial_hessian, Matrix("X", 2, n), Matrix("P", 2, k), Matrix("V", n, k));
  };
  EXPECT_THAT(product(100, 4), HasSubstr("in registers"));
  EXPECT_THAT(product(65, 10), HasSubstr("in registers"));
  EXPECT_THAT(product(65, 17), HasSubstr("streaming"));
}

}  // namespace
}  // namespace weft::test
