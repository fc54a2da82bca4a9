// The SIMD schedule, which also serves host arrays in a GPU build.
#include <ops/schedule_cases.hpp>

#include <algorithm>
#include <vector>

namespace weft::test {
namespace {

/// Checks a result that is too large for the cache, `offset` elements into a buffer. Its rows repeat, so that the
/// reference is small.
template <class F>
void expect_right_past_the_cache(F program, Index n, Index offset) {
  using Matrix = Kokkos::View<float**, Kokkos::LayoutRight, Kokkos::HostSpace>;
  constexpr Index period = 7, guard = 64;
  constexpr float untouched = -77;
  const Index m = (Index{1} << 24) / n + 1;
  const Values<2> rows = matrix(period, n, 1);
  const std::vector<float> input(rows.values.begin(), rows.values.end());
  const reference::Array exact = program(reference::Array(rows));
  const std::vector<float> expected(exact.values.begin(), exact.values.end());

  const Matrix x("x", m, n), buffer("buffer", 1, m * n + 2 * guard + offset);
  const Matrix y(buffer.data() + guard + offset, m, n);
  for (Index i = 0; i < m; ++i) std::copy_n(&input[i % period * n], n, &x(i, 0));
  Kokkos::deep_copy(buffer, untouched);
  EXPECT_THAT(Host::explain(program, into(y), x), testing::HasSubstr("too large")) << n << " at " << offset;
  Host::run(program, into(y), x);

  const auto is_close = [](float a, float b) { return std::abs(a - b) <= 1e-5F * std::abs(b); };
  Index wrong_rows = 0;
  for (Index i = 0; i < m; ++i)
    wrong_rows += std::equal(&y(i, 0), &y(i, 0) + n, &expected[i % period * n], is_close) ? 0 : 1;
  EXPECT_EQ(wrong_rows, 0) << n << " at " << offset;
  EXPECT_EQ(std::count(buffer.data(), buffer.data() + buffer.size(), untouched), 2 * guard + offset);
}

TEST(CpuSchedule, Softmax) {
  check_softmax<float, Host>();
  check_softmax<double, Host>();
}
TEST(CpuSchedule, LeavesOtherThreadsAsleepForASmallCall) {
  EXPECT_THAT(Host::explain(programs::softmax, Tensor<float, 2, Host::Space>("X", 64, 64)),
              testing::HasSubstr(" 1 thread\n"));
}
TEST(CpuSchedule, StoresLargeResultsPastTheCacheAtAnyAlignment) {
  for (const Index offset : {0, 3}) {
    for (const Index n : {257, 1024, 50257}) expect_right_past_the_cache(programs::softmax, n, offset);
    // This is recut to long rows, of which the last has one element.
    expect_right_past_the_cache([](auto x) { return x + 3; }, 1, offset);
  }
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
