// The rarer steps of the GPU schedules: on the GPU if there is one, and otherwise on simulated lanes.
#include <ops/schedule_cases.hpp>

#include <limits>

namespace weft::test {
namespace {

TEST(GpuSchedules, EverySink) { check_every_sink<float, Gpu>(); }
TEST(GpuSchedules, Folded) { check_folded<float, Gpu>(); }
TEST(GpuSchedules, RunTimeBroadcasting) { check_run_time_broadcasting<double, Gpu>(); }

// Two side matrices and two outer products share the chip, beside every other kind of result.
TEST(GpuSchedules, ProductsByWarps) {
  constexpr auto program = [](auto x, auto p, auto v, auto u) {
    auto a = matmul(x, v), b = matmul(x, u);
    return std::tuple{matmul(transpose(x), p), matmul(transpose(x), a * b), a - b, col_max(a), sum(b), col_sum(x),
                      x * row_max(a)};
  };
  const auto check = [&](Layout layout, const Values<2>& x, Index k) {
    const auto p = matrix(x.rows(), k, 2, 1, 2), v = matrix(x.cols(), k, 3), u = matrix(x.cols(), k, 4);
    const auto held = [&](const Values<2>& values) { return tensor<double, Gpu::Space>(values, layout); };
    EXPECT_THAT(Gpu::explain(program, held(x), held(p), held(v), held(u)),
                where_tuned(testing::HasSubstr("multiplied by warps")));
    expect_right<double, Gpu>(layout, program, x, p, v, u);
  };
  for (const auto& [n, k] : {std::pair{9, 5}, {32, 8}, {33, 7}, {63, 9}, {64, 16}}) {
    for (const Layout layout : layouts) check(layout, matrix(13, n, 1), k);
    check(Layout::row_major, matrix(has_gpu ? 70001 : 203, n, 1), k);
  }
  // A warp's spare rows repeat the last, which must not turn its infinity into NaN.
  Values<2> x = matrix(3, 21, 1);
  x.values.back() = std::numeric_limits<reference::Real>::infinity();
  check(Layout::row_major, x, 6);
}

// The rows are widened on their way into the product, and a stack that does not merge is walked row by row.
TEST(GpuSchedules, FloatStackTimesDoubleSide) {
  constexpr auto program = [](auto x, auto v) { return matmul(x, v); };
  const Values<2> x = matrix(15, 21, 1), v = matrix(21, 4, 2);
  const auto floats = tensor<float, Gpu::Space>(x);
  const auto product =
      Gpu::run(program, floats.reshape(3, 5, 21).slice(all, Range{0, 3}, all), tensor<double, Gpu::Space>(v));
  const reference::Array expected = program(values_of(floats), reference::Array(v));
  const auto host = product.host_read();
  for (Index e = 0; e < product.size(); ++e) {
    const Index matrix = e / 12, row = e / 4 % 3, column = e % 4;
    EXPECT_NEAR(host(matrix, row, column), static_cast<double>(expected(5 * matrix + row, column)), 1e-13) << e;
  }
}

}  // namespace
}  // namespace weft::test
