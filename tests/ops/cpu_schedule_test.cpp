// The SIMD schedule, which also serves host arrays in a GPU build.
#include <ops/schedule_cases.hpp>

namespace weft::test {
namespace {

TEST(CpuSchedule, Softmax) {
  check_softmax<float, Host>();
  check_softmax<double, Host>();
}
TEST(CpuSchedule, LeavesOtherThreadsAsleepForASmallCall) {
  EXPECT_THAT(Host::explain(programs::softmax, Tensor<float, 2, Host::Space>("X", 64, 64)),
              testing::HasSubstr(" 1 thread\n"));
}
TEST(CpuSchedule, LayerNorm) { check_layer_norm<float, Host>(); }
TEST(CpuSchedule, Svm) {
  check_svm<float, Host>();
  check_svm<double, Host>();
}
TEST(CpuSchedule, Hessian) { check_hessian<double, Host>(); }
TEST(CpuSchedule, EverySink) { check_every_sink<float, Host>(); }
TEST(CpuSchedule, Folded) { check_folded<float, Host>(); }
TEST(CpuSchedule, RunTimeBroadcasting) { check_run_time_broadcasting<double, Host>(); }

}  // namespace
}  // namespace weft::test
