// NaN, infinities, ties and cancellation: the inputs on which fast kernels tend to go wrong.
#include <ops/harness.hpp>
#include <ops/programs.hpp>

namespace weft::test {
namespace {

using testing::ElementsAre;

TEST(SpecialValues, LayerNormOfALargeMeanAndOfAShortRow) {
  const auto result = fuse(programs::normalise)(tensor<float>(matrix_of(2, 3, {50000, 50001, 50002, 1, 2, 3})));
  EXPECT_TRUE(all_close(values_of(result), {{2, 3}, {-1.224736, 0, 1.224736, -1.224736, 0, 1.224736}}, 1e-6));
}

template <class On>
void check_extremes() {
  constexpr auto program = [](auto x) { return std::tuple{row_max(x), row_argmax(x), row_min(x), col_max(x), min(x)}; };
  expect_right<float, On>(program, matrix_of(5, 3, {-inf, -inf, -inf, 1, nan, 3, 0, 1, 0, 1, 0, 0, inf, inf, inf}));
  expect_right<float, On>(program, matrix_of(1, 32, std::vector<reference::Real>(32, 7)));
  // A NaN is found wherever it stands, and the first of two is the one that is named.
  for (const Index n : {70, 72}) {
    auto x = matrix(n, n, 1);
    for (Index i = 0; i + 1 < n; ++i) x.values[i * n + i] = x.values[i * n + n - 2] = nan;
    expect_right<float, On>(program, x);
  }
}

TEST(SpecialValues, ExtremesOnTheHost) { check_extremes<Host>(); }
TEST(SpecialValues, ExtremesInTheGpuSchedules) { check_extremes<Gpu>(); }

TEST(SpecialValues, Softmax) {
  expect_right<float>(programs::softmax, matrix_of(4, 2, {-inf, -inf, -inf, 3, 1e30, -1e30, nan, 0}));
}

TEST(SpecialValues, AProductRoundsAlikeWhereverItIsComputed) {
  // Contracted into a multiply-add, the largest difference would be the product's rounding error.
  constexpr auto program = fuse([](auto x) { return row_max(x * 1.1 - row_max(x * 1.1)); });
  EXPECT_THAT(values_of(program(tensor<float>(matrix(20, 50, 1, 1e9, 1e10)))).values, testing::Each(0));
}

template <class T>
void check_division(Index reach) {
  // Each row has a scale, so that some are wholly moderate and others overflow, underflow or hold zeros.
  const Index m = has_gpu ? 20000 : 300, n = 37;
  auto x = matrix(m, n, 1), d = matrix(m, 1, 2);
  for (Index e = 0; e < m * n; ++e)
    x.values[e] = std::ldexp(x.values[e] / 3, static_cast<int>(e / n * 7 % (2 * reach) - reach));
  for (Index i = 0; i < m; ++i) d.values[i] = std::ldexp(d.values[i] / 7, static_cast<int>(i * 11 % reach - reach / 2));
  x.values[n * 20] = -0.0L, x.values[n * 21] = inf, d.values[22] = 0, d.values[23] = inf;
  const auto X = tensor<T, Gpu::Space>(x), D = tensor<T, Gpu::Space>(d);
  const auto quotient = Gpu::run([](auto a, auto b) { return a / row_max(b); }, X, D.broadcast_to(m, n));
  const auto q = quotient.host_read(), a = X.host_read(), b = D.host_read();
  for (Index e = 0; e < m * n; ++e) {
    const T got = q(e / n, e % n), wanted = a(e / n, e % n) / b(e / n, 0);
    ASSERT_TRUE((got == wanted && std::signbit(got) == std::signbit(wanted)) || (std::isnan(got) && std::isnan(wanted)))
        << a(e / n, e % n) << " / " << b(e / n, 0) << " is " << got;
  }
}

TEST(SpecialValues, DivisionByOneValueARowIsCorrectlyRounded) {
  check_division<float>(140);
  check_division<double>(1050);
}

TEST(SpecialValues, AnInfinityInARowReachesOnlyItsOwnProducts) {
  constexpr auto program = [](auto x, auto v) { return matmul(x, v); };
  expect_right<double, Gpu>(program, matrix_of(2, 3, {1, 2, inf, 1, 2, 3}), matrix_of(3, 2, {1, 2, 3, 4, 5, -6}));
}

TEST(SpecialValues, LongFloatSumsDoNotStall) {
  // One chain of float additions stops at 2^24.
  constexpr Index count = 3 << 24;
  const Buffer<float> one("one", 1);
  one.host_write()[0] = 1;
  const PointerView<const float> ones(one.device_read().data(), count, 0);
  constexpr auto program = fuse([](auto x, auto pair) {
    return std::tuple{sum(x), row_sum(per_col(x) * per_row(pair)), col_sum(per_row(x) * per_col(pair))};
  });
  const auto [total, along, across] = program(ones, PointerView<const float>(ones.data(), 2, 0));
  EXPECT_EQ(total.item(), count);
  EXPECT_THAT(values_of(along).values, ElementsAre(count, count));
  EXPECT_THAT(values_of(across).values, ElementsAre(count, count));
}

TEST(SpecialValues, LongColumnMajorRowsAreSummedInBlocks) {
  // One chain of 32,768 such additions is off by 3 parts in 10,000.
  for (const Index n : {511, 512, 513, 32768, 32769}) {
    const Tensor<float, 2> columns("columns", n, 19);
    assign(columns, 0.1F);
    const double expected = double{0.1F} * static_cast<double>(n);
    for (const float sum : to_vector(row_sum(transpose(columns)))) EXPECT_NEAR(sum, expected, 1e-5 * expected) << n;
  }
}

}  // namespace
}  // namespace weft::test
