// The SIMD schedule, which also serves host arrays in a GPU build.
#include <ops/schedule_cases.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace weft::test {
namespace {

constexpr bool can_bypass_cache = detail::stores_uncached<float, detail::simd_bytes / 4>;

/// Checks a result that is too large for the cache, `offset` elements into a buffer. Its rows repeat, so that the
/// reference is small.
template <class On = Host, class T = float, class F>
void expect_right_past_the_cache(F program, Index n, Index offset) {
  using Matrix = Kokkos::View<T**, Kokkos::LayoutRight, Kokkos::HostSpace>;
  constexpr Index period = 7, guard = 64;
  constexpr T untouched = -77;
  const Index m = (Index{1} << 26) / Index{sizeof(T)} / n + 1;
  const Values<2> rows = matrix(period, n, 1);
  const std::vector<T> input(rows.values.begin(), rows.values.end());
  const reference::Array exact = program(reference::Array(rows));
  const std::vector<T> expected(exact.values.begin(), exact.values.end());

  const Matrix x("x", m, n), buffer("buffer", 1, m * n + 2 * guard + offset);
  const Matrix y(buffer.data() + guard + offset, m, n);
  for (Index i = 0; i < m; ++i) std::copy_n(&input[i % period * n], n, &x(i, 0));
  Kokkos::deep_copy(buffer, untouched);
  EXPECT_EQ(On::explain(program, into(y), x).find("too large") != std::string::npos, can_bypass_cache)
      << n << " at " << offset;
  On::run(program, into(y), x);

  const auto is_close = [](T a, T b) { return std::abs(a - b) <= tolerance<T> / 4 * std::abs(b); };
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
  for (const Index offset : {0, 3, 8}) {
    for (const Index n : {161, 257, 1024, 50257}) expect_right_past_the_cache(programs::softmax, n, offset);
    for (const Index n : {81, 257}) expect_right_past_the_cache<Host, double>(programs::softmax, n, offset);
    // This is recut to long rows, of which the last has one element.
    expect_right_past_the_cache([](auto x) { return x + 3; }, 1, offset);
  }
}
TEST(CpuSchedule, LeavesTheHaloOfALargeResult) {
  constexpr auto program = [](auto x) { return x + 3; };
  const Tensor<float, 3, Host::Space> whole("y", 259, 262, 270);
  const auto y = whole.slice(Range{1, 258}, Range{2, 260}, Range{3, 264}).transposed();
  const auto x = Tensor<float, 3, Host::Space>("x", 1, 1, 1).broadcast_to(261, 258, 257);
  EXPECT_EQ(Host::explain(program, into(y), x).find("too large") != std::string::npos, can_bypass_cache);
  Host::run(program, into(y), x);
  EXPECT_THAT(to_vector(y), testing::Each(3));
  EXPECT_EQ(std::ranges::count(to_vector(whole), 3), y.size());
}
TEST(CpuSchedule, StoresShortRowsPastTheCache) {
  if (!goes_across_rows()) GTEST_SKIP() << "nvcc's host code does not go across rows";
  for (const Index n : {3, 19}) expect_right_past_the_cache<ManyCores>(programs::softmax, n, 0);
  expect_right_past_the_cache(programs::softmax, 19, 3);
  expect_right_past_the_cache<ManyCores, double>(programs::softmax, 3, 0);
}
TEST(CpuSchedule, StripsLeaveRoomForEveryThread) {
  const Tensor<float, 2, Host::Space> x("X", Order::column_major, 512, 4096);
  EXPECT_THAT(ManyCores::explain(programs::softmax, x), testing::HasSubstr(" 32 threads"));
}
// Columns are aligned, but end within a line, and what lies between them must stay as it is.
TEST(CpuSchedule, StoresLargeColumnMajorResultsPastTheCache) {
  constexpr Index n = 37, period = 7, pitch = Index{1} << 19, m = pitch - 21;
  const Values<2> rows = matrix(period, n, 1);
  const reference::Array exact = programs::softmax(reference::Array(rows));
  const std::vector<float> input(rows.values.begin(), rows.values.end()),
      expected(exact.values.begin(), exact.values.end());
  const Tensor<float, 2, Host::Space> x("X", Order::column_major, m, n), whole("Y", Order::column_major, pitch, n);
  const auto from = x.host_overwrite();
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < m; ++i) from(i, j) = input[i % period * n + j];
  }
  const auto y = whole.slice(Range{0, m}, all);
  EXPECT_EQ(Host::explain(programs::softmax, into(y), x).find("too large") != std::string::npos, can_bypass_cache);
  Host::run(programs::softmax, into(y), x);

  const auto to = whole.host_read();
  Index wrong = 0;
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < pitch; ++i) {
      const float wanted = i < m ? expected[i % period * n + j] : 0;
      wrong += std::abs(to(i, j) - wanted) <= 1e-5F * wanted ? 0 : 1;
    }
  }
  EXPECT_EQ(wrong, 0);
}
TEST(CpuSchedule, ColumnMajorRowsSpanSeveralStrips) {
  for (const auto& [m, n] : {std::pair{9001, 5}, {1100, 67}, {259, 700}, {35, 33001}}) {
    const Values<2> values = matrix(m, n, 1);
    const reference::Array expected = programs::softmax(reference::Array(values));
    const auto by_columns = tensor<float, Host::Space>(values, Layout::column_major),
               by_rows = tensor<float, Host::Space>(values);
    const auto result = Host::run(programs::softmax, by_columns);
    EXPECT_TRUE(all_close(result, expected)) << n;
    // Each layout into the other, and then in place.
    const auto other = by_rows.clone();
    Host::run(programs::softmax, into(other), by_columns);
    EXPECT_TRUE(all_close(other, expected)) << n;
    Host::run(programs::softmax, into(by_columns), by_columns);
    EXPECT_TRUE(all_close(by_columns, expected)) << n;
    const auto back = tensor<float, Host::Space>(values, Layout::column_major);
    Host::run(programs::softmax, into(back), by_rows);
    EXPECT_TRUE(all_close(back, expected)) << n;

    expect_right<double, Host>(Layout::column_major, programs::svm, values, vector(m, 2), vector(n, 3, -0.1, 0.1));
    expect_right<double, Host>(Layout::column_major, programs::multinomial_hessian, values, matrix(m, 3, 2),
                               matrix(n, 3, 3));
  }
}
TEST(CpuSchedule, WideColumnMajorRowsDoNotStream) {
  if (!goes_across_rows()) GTEST_SKIP() << "nvcc's host code does not go across rows";
  const auto columns = [](Index m, Index n) { return Tensor<double, 2, Host::Space>("X", Order::column_major, m, n); };
  EXPECT_THAT(Host::explain(programs::softmax, columns(16, 70001)), testing::HasSubstr("across rows"));
  for (const auto& [k, schedule] : {std::pair{1, "across rows"}, {4, "across rows"}, {5, "GEMM"}}) {
    EXPECT_THAT(Host::explain(programs::multinomial_hessian, columns(16, 70001), columns(16, k), columns(70001, k)),
                testing::HasSubstr(schedule));
  }
}
// Equal terms round the same way each time, so their errors add up.
TEST(CpuSchedule, LongSumsOfColumnMajorRowsStayAccurate) {
  constexpr Index m = 16;
  const auto rest = [](Index i) { return -0.125F * static_cast<float>(i + 1); };
  for (const Index n : {32256, 32257, 32768, 32769, 1 << 20}) {
    const Tensor<float, 2, Host::Space> x("X", Order::column_major, m, n);
    const auto from = x.host_overwrite();
    for (Index e = 0; e < m * n; ++e) from(e % m, e / m) = e < m ? 0 : rest(e % m);
    const auto y = Host::run(programs::softmax, x);
    for (Index i = 0; i < m; ++i)
      EXPECT_NEAR(y.host_read()(i, 0) * (1 + static_cast<double>(n - 1) * std::exp(double{rest(i)})), 1, 6e-6) << n;
  }
}
TEST(CpuSchedule, LongProductsOfColumnMajorRowsStayAccurate) {
  constexpr Index m = 16, k = 3;
  const auto value = [](Index i) { return 0.1F * static_cast<float>(i + 1); };
  for (const Index n : {513, 32769, 1 << 20}) {
    const Tensor<float, 2, Host::Space> x("X", Order::column_major, m, n), v("V", n, k);
    const auto from = x.host_overwrite();
    for (Index e = 0; e < m * n; ++e) from(e % m, e / m) = value(e % m);
    Kokkos::deep_copy(v.host_overwrite(), 1);
    const auto y = Host::run([](auto a, auto b) { return matmul(a, b); }, x, v);
    for (Index e = 0; e < m * k; ++e)
      EXPECT_NEAR(y.host_read()(e / k, e % k) / (static_cast<double>(n) * value(e / k)), 1, 1e-5) << n;
  }
}
// The last batch and the last band are short.
TEST(CpuSchedule, VeryLongRowsAreSummedAcrossInBands) {
  constexpr Index m = 19, n = 131075;
  expect_right<double, Host>(programs::svm, matrix(m, n, 5), vector(m, 6), vector(n, 7, -0.01, 0.01));
}
// The product of the small ones is too small even for a double.
TEST(CpuSchedule, ARunningProductStaysInfinite) {
  Values<2> x(matrix(2, 128, 1) * 0 + 1);
  x.values[0] = inf;
  std::fill_n(&x.values[8], 8, 1e-42);
  const auto y = Host::run([](auto a) { return weft::cumprod(a); }, tensor<float, Host::Space>(x));
  EXPECT_EQ(y.host_read()(0, 127), inf);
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
