// What a CPU does about the layout of its operands: tiles, longer rows, and products of columns.
#include <ops/harness.hpp>
#include <ops/layout_cases.hpp>

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <vector>

namespace weft::test {
namespace {

using testing::HasSubstr;

TEST(CpuLayouts, OperandsMayBeContiguousAlongDifferentAxes) {
  for (const auto& [l, m, n] : {std::tuple{1, 131, 531}, {139, 3, 515}, {3, 5, 1100}, {1025, 2, 67}, {200, 7, 3}}) {
    check_mixed_layouts<Host>(l, m, n, Order::column_major, Order::row_major);
    check_mixed_layouts<ManyCores>(l, m, n, Order::row_major, Order::column_major);
    check_mixed_layouts<ManyCores>(l, m, n, Order::column_major, Order::column_major);
  }
}

TEST(CpuLayouts, AMatrixMeetsItsTransposeInTiles) {
  for (const Index n : {33, 523, 4099}) check_skew<Host>(n);  // The last is stored past the cache.
}

TEST(CpuLayouts, AxesThatAreTreatedAlikeMakeOneRow) {
  constexpr auto centre = [](auto x) { return x - max(x, Axes{0, 2, 3}, keepdims); };
  for (const Order order : {Order::row_major, Order::column_major}) {
    const auto x = whole_numbers<float>(order, 1, 5, 3, 7, 9);
    const auto X = x.host_write();
    for (Index c = 0; c < 3; ++c) X(c, c, c, c) = static_cast<float>(20 + c);
    const auto y = Host::run(centre, x);
    const auto Y = y.host_read();
    for (Index e = 0; e < x.size(); ++e) {
      const Index i = e / 189, c = e / 63 % 3, h = e / 9 % 7, w = e % 9;
      ASSERT_EQ(Y(i, c, h, w), X(i, c, h, w) - static_cast<float>(20 + c)) << e;
    }
    EXPECT_THAT(Host::explain(centre, x),
                testing::ContainsRegex(order == Order::row_major ? "pass 2: . steps on 15 rows of 63"
                                                                 : "pass 2: . steps on 189 rows of 5"));
  }
}

// Each thread has several blocks, of which the last ends within a pack.
TEST(CpuLayouts, ProductsOfTallMatricesAreSummedByEachThread) {
  constexpr auto gram = [](auto v) { return matmul(transpose(v), v); };
  constexpr auto inner = [](auto v, auto w) { return matmul(transpose(v), w); };
  for (const auto& [m, k] : {std::pair{3331, 5}, {1999, 18}, {37, 41}}) {
    const auto v = matrix(m, k, 1), w = matrix(m, k + 22, 2);
    for (const Layout layout : {Layout::row_major, Layout::column_major}) {
      expect_right<float, Host>(layout, gram, v);
      expect_right<float, ManyCores>(layout, gram, v);
      expect_right<double, Host>(layout, inner, w, v);
    }
    const auto V = tensor<double, Host::Space>(v), W = tensor<double, Host::Space>(w, Layout::column_major);
    EXPECT_TRUE(all_close(Host::run(inner, W, V), matmul(transpose(w), v)));
    const auto same_start = W.slice(all, Range{0, k});
    EXPECT_TRUE(all_close(Host::run(inner, W, same_start), matmul(transpose(w), values_of(same_start))));
  }
  EXPECT_THAT(Host::explain(gram, Tensor<float, 2, Host::Space>("v", 100, 16)), HasSubstr("in each thread"));
}

TEST(CpuLayouts, RowsThatMeetSquareMatricesGoAbreast) {
  constexpr auto weighted = [](auto x, auto a, auto w) {
    auto y = x + matmul(x, a);
    return std::tuple{y, matmul(transpose(x), per_row(w) * y), matmul(transpose(y), w)};
  };
  for (const auto& [m, n] : {std::pair{1333, 3}, {531, 13}, {67, 45}}) {
    for (const Layout layout : layouts)
      expect_right<double, Host>(layout, weighted, matrix(m, n, 1), matrix(n, n, 2), vector(m, 3));
  }
  expect_right<double, Host>(weighted, matrix(40, 7, 1), matrix(7, 1, 2), vector(40, 3));
  const Tensor<double, 2, Host::Space> x("x", Order::column_major, 100, 45), a("a", 45, 45);
  EXPECT_THAT(Host::explain(weighted, x, a, x.slice(all, 0)), HasSubstr(goes_across_rows() ? "across rows" : "GEMM"));
}

TEST(CpuLayouts, JoinedHalvesAreWrittenInOneSweep) {
  constexpr auto turn = [](auto x, auto angle) {
    auto half = floor_divide(extent(x, 1), 2);
    auto first = columns(x, 0, half), second = columns(x, half, 2 * half);
    return hstack(first * angle - second, second * angle + first);
  };
  const auto x = matrix(9, 70, 1), angle = matrix(9, 35, 2);
  const auto first = columns(x, 0, 35), second = columns(x, 35, 70);
  for (const Layout layout : layouts) {
    const auto X = tensor<float, Host::Space>(x, layout), A = tensor<float, Host::Space>(angle);
    EXPECT_THAT(Host::explain(turn, X, A),
                testing::AllOf(testing::StartsWith("1 pass"), testing::HasSubstr("9 rows of 35")));
    Host::run(turn, into(X), X, A);
    EXPECT_TRUE(all_close(X, hstack(first * angle - second, second * angle + first)));
  }
  const auto X = astype<Half>(tensor<float, Host::Space>(x)), A = astype<Half>(tensor<float, Host::Space>(angle));
  EXPECT_THAT(Host::explain(turn, X, A), testing::HasSubstr("9 rows of 35"));
  EXPECT_TRUE(
      all_close(values_of(Host::run(turn, X, A)), hstack(first * angle - second, second * angle + first), 0x1p-9));
}

}  // namespace
}  // namespace weft::test
