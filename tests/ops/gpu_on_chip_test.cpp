// The GPU's schedule on chip: chains of small products, tall and thin products, mixed layouts, and pixels.
#include <ops/harness.hpp>
#include <ops/layout_cases.hpp>

#include <tuple>

namespace weft::test {
namespace {

using testing::HasSubstr;

/// In each layout, on whole tiles and a part of one.
template <class T, class F, class... A>
void expect_right_on_chip(F program, const A&... arguments) {
  const auto explained = [&](Layout layout) {
    return Gpu::explain(program, tensor<T, Gpu::Space>(arguments, layout)...);
  };
  EXPECT_THAT(explained(Layout::row_major) + explained(Layout::column_major),
              where_tuned(HasSubstr("on chip, in tiles")));
  for (const Layout layout : layouts) expect_right<T, Gpu>(layout, program, arguments...);
}

constexpr Index many_rows = has_gpu ? 200'003 : 1301;

TEST(GpuOnChip, HiddenLayersStayThere) {
  constexpr auto network = [](auto x, auto w1, auto b1, auto w2, auto w3) {
    auto hidden = exp(0 - abs(matmul(maximum(matmul(x, w1) + b1, 0), w2)));
    auto scores = exp(matmul(hidden, w3));
    auto p = scores / row_sum(scores);
    return std::tuple{cumsum(p), row_max(hidden), col_sum(p), sum(hidden * hidden)};
  };
  for (const auto& [m, a, b, c, d] : {std::tuple{many_rows, 3, 5, 9, 2}, {257, 16, 32, 32, 4}, {33, 37, 61, 18, 11}}) {
    expect_right_on_chip<float>(network, matrix(m, a, 1), matrix(a, b, 2, -0.3, 0.3), vector(b, 3),
                                matrix(b, c, 4, -0.3, 0.3), matrix(c, d, 5));
  }
}

TEST(GpuOnChip, TallMatricesAreMultipliedByWarps) {
  constexpr auto gram = [](auto v) { return matmul(transpose(v), v); };
  constexpr auto weighted = [](auto v, auto w, auto weights) {
    auto scaled = v * per_row(weights);
    return std::tuple{matmul(transpose(scaled), w), matmul(transpose(w), w), sum(weights)};
  };
  for (const auto& [m, k] : {std::pair{many_rows, 2}, {517, 16}, {131, 17}, {259, 33}, {32, 64}}) {
    expect_right_on_chip<float>(gram, matrix(m, k, 1));
    expect_right_on_chip<double>(gram, matrix(m, k, 1));
  }
  for (const auto& [m, k, l] : {std::tuple{301, 5, 19}, {129, 32, 7}})
    expect_right_on_chip<double>(weighted, matrix(m, k, 1), matrix(m, l, 2), vector(m, 3));
}

TEST(GpuOnChip, RowsBeyondTheLastAddNothing) {
  auto v = matrix(33, 3, 1, 1, 2);
  v.values.back() = inf;
  expect_right_on_chip<double>([](auto x) { return matmul(transpose(x), x); }, v);
}

TEST(GpuOnChip, OperandsMayBeContiguousAlongDifferentAxes) {
  for (const auto& [l, m, n] : {std::tuple{1, 131, 67}, {68, 3, 128}, {17, 5, 33}}) {
    check_mixed_layouts<Gpu>(l, m, n, Order::column_major, Order::row_major);
    check_mixed_layouts<Gpu>(l, m, n, Order::row_major, Order::column_major);
  }
}

TEST(GpuOnChip, AMatrixMeetsItsTransposeInTiles) {
  for (const Index n : {33, 128, has_gpu ? 4099 : 199}) check_skew<Gpu>(n);
}

TEST(GpuOnChip, TheFaceOfATileMayBeAnyTwoAxes) {
  constexpr auto add = [](auto a, auto b) { return a + 2 * b; };
  const auto a = whole_numbers<float, Gpu>(Order::row_major, 1, 37, 3, 70),
             b = whole_numbers<float, Gpu>(Order::column_major, 2, 37, 3, 70);
  EXPECT_THAT(Gpu::explain(add, a, b), HasSubstr("turned"));
  const auto y = Gpu::run(add, a, b);
  const auto A = a.host_read(), B = b.host_read(), Y = y.host_read();
  for (Index e = 0; e < a.size(); ++e) {
    const Index i = e / 210, j = e / 70 % 3, k = e % 70;
    ASSERT_EQ(Y(i, j, k), A(i, j, k) + 2 * B(i, j, k)) << e;
  }
}

TEST(GpuOnChip, ThePixelsOfImagesGoInTallTiles) {
  constexpr auto centred = [](auto pixels, auto centre) { return permute(pixels - centre, Axes{0, 3, 1, 2}); };
  constexpr auto halved = [](auto pixels, auto) { return permute(weft::cast<float>(pixels) / 2, Axes{0, 3, 1, 2}); };
  const auto check = [](auto program, auto expected, Index images, Index height, Index width, Index channels) {
    const auto pixels = whole_numbers<std::int8_t, Gpu>(Order::row_major, 1, images, height, width, channels);
    const auto centre = whole_numbers<float, Gpu>(Order::row_major, 2, channels);
    const Tensor<float, 4, Gpu::Space> planes("planes", images, channels, height, width);
    EXPECT_THAT(Gpu::explain(program, into(planes), pixels, centre), HasSubstr("tiles of 512 rows"));
    Gpu::run(program, into(planes), pixels, centre);
    const auto P = pixels.host_read();
    const auto Y = planes.host_read();
    const auto C = centre.host_read();
    for (Index e = 0; e < pixels.size(); ++e) {
      const Index c = e % channels, w = e / channels % width, h = e / channels / width % height,
                  i = e / channels / width / height;
      ASSERT_EQ(Y(i, c, h, w), expected(P(i, h, w, c), C(c))) << e;
    }
  };
  for (const auto& [l, m, n, k] : {std::tuple{3, 32, 40, 3}, {2, 19, 29, 4}, {1, 23, 31, 7}}) {
    check(
        centred, [](float pixel, float centre) { return pixel - centre; }, l, m, n, k);
    check(
        halved, [](float pixel, float) { return pixel / 2; }, l, m, n, k);
  }
}

}  // namespace
}  // namespace weft::test
