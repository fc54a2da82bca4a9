// A GPU's scans within formulas: in registers along rows, and in one sweep of a thread down columns.
#include <ops/layout_cases.hpp>

#include <tuple>

namespace weft::test {
namespace {

using testing::HasSubstr;

template <class T, class F>
std::string explained(F program, const Values<2>& x, Layout layout) {
  return Gpu::explain(program, tensor<T, Gpu::Space>(x, layout));
}

TEST(GpuScans, RowsStayInRegisters) {
  constexpr auto cdf = [](auto w) { return cumsum(w) / row_sum(w); };
  for (const Index n : {2, 5, 10, 16, 33, 60, 257, 512, 1001, 1028, 2500}) {
    const auto w = matrix(n < 64 ? 131 : 3, n, 1, 0.1, 1);
    for (const Layout layout : {Layout::row_major, Layout::misaligned}) {
      EXPECT_THAT(explained<float>(cdf, w, layout), where_tuned(HasSubstr("in registers"))) << n;
      expect_right<float, Gpu>(layout, cdf, w);
    }
    const auto in_place = tensor<float, Gpu::Space>(w);
    Gpu::run(cdf, into(in_place), in_place);
    EXPECT_TRUE(all_close(in_place, cdf(reference::Array(w))));
  }
}

TEST(GpuScans, AReductionGoesOnFromScans) {
  constexpr auto falls = [](auto steps) {
    auto path = cumsum(steps);
    auto deepest = row_max(cummax(path) - path);
    return std::tuple{2 * deepest + row_mean(steps), sum(deepest), sum(path * path)};
  };
  for (const Index n : {3, 64, 131, 252, 700}) {
    auto steps = matrix(has_gpu ? 70'001 / n * 64 : 67, n, 1);
    for (const Layout layout : {Layout::row_major, Layout::column_major})
      expect_right<double, Gpu>(layout, falls, steps);
    EXPECT_THAT(explained<double>(falls, steps, Layout::row_major), where_tuned(HasSubstr("in registers")));
    if (n < 128) {
      EXPECT_THAT(explained<double>(falls, steps, Layout::column_major), HasSubstr("in one sweep"));
    }
  }
}

TEST(GpuScans, AnExtentOfOneStillBroadcasts) {
  constexpr auto scaled = [](auto w, auto scale) { return cumsum(w * scale) / scale; };
  expect_right<float, Gpu>(scaled, matrix(131, 9, 1), matrix(131, 1, 2, 1, 2));
  expect_right<float, Gpu>(scaled, matrix(131, 9, 1), matrix(1, 9, 2, 1, 2));
}

TEST(GpuScans, AThreadTakesScansAndTheirUsesInOneSweep) {
  constexpr auto program = [](auto a, auto scale, auto levels) {
    auto y = cumsum(cumsum(a * per_row(scale)) - a) + levels;
    return std::tuple{y, y * col_index(a), sum(y)};
  };
  for (const auto& [m, n] : {std::pair{has_gpu ? 100'003 : 300, 3}, {has_gpu ? 70'001 : 300, 37}}) {
    const auto a = matrix(m, n, 1, 0, 1);
    const auto scale = vector(m, 2, 0, 1), levels = vector(n, 3, 0, 1);
    expect_right<double, Gpu>(Layout::column_major, program, a, scale, levels);
    EXPECT_THAT(Gpu::explain(program, tensor<double, Gpu::Space>(a, Layout::column_major),
                             tensor<double, Gpu::Space>(scale), tensor<double, Gpu::Space>(levels)),
                HasSubstr("in one sweep"));
  }
}

// The parts are placed, but nothing is fetched.
TEST(GpuScans, AScanMayMeetJoinedPositions) {
  constexpr auto program = [](auto a, auto part) {
    return cumsum(a) * weft::concatenate(Axis{1}, weft::position(part, Axis{1}), weft::position(part, Axis{1}));
  };
  const auto a = matrix(70, 6, 1);
  const auto A = tensor<double, Gpu::Space>(a, Layout::column_major),
             part = tensor<double, Gpu::Space>(matrix(70, 3, 2));
  EXPECT_TRUE(all_close(Gpu::run(program, A, part), cumsum(a) * matrix_of(1, 6, {0, 1, 2, 0, 1, 2})));
}

TEST(GpuScans, ALongMeanDownColumnsIsOneSweepInBlocks) {
  constexpr auto average = [](auto x) { return mean(x, Axis{0}); };
  const Index m = 1461, n = Index{GpuTarget::hardware(Kokkos::DefaultExecutionSpace()).processors} * 512 + 4;
  const Tensor<float, 2, Gpu::Space> x("x", m, n);
  const auto X = x.host_overwrite();
  for (Index e = 0; e < m * n; ++e) X(e / n, e % n) = 0.1F * static_cast<float>(1 + e % n % 7 + e / n % 3);
  const auto fields = x.reshape(m, 2, n / 2);
  EXPECT_THAT(Gpu::explain(average, fields), where_tuned(HasSubstr("in one sweep")));
  const auto means = to_vector(Gpu::run(average, fields).reshape(n));
  for (Index j = 0; j < n; ++j) {
    const double expected = 0.1 * static_cast<double>(2 + j % 7);
    ASSERT_NEAR(means[j], expected, 1e-6 * expected) << j;
  }
}

}  // namespace
}  // namespace weft::test
