// Rows that are too few to fill the machine, and so are cut into segments.
#pragma once

#include <ops/harness.hpp>
#include <ops/programs.hpp>
#include <ops/wider_cases.hpp>

namespace weft::test {

/// `least` is the shortest row of floats that is split.
template <class On>
void check_split_reductions(Index least, const testing::Matcher<std::string>& schedule) {
  using Space = typename On::Space;
  constexpr auto program = [](auto x, auto y) {
    return std::tuple{programs::softmax(x), row_argmax(x) + per_row(y), sum(row_mean(x * col_index(x)))};
  };
  constexpr auto small = [](auto x) { return std::tuple{row_var(x), row_reduce(Hypot{}, x, 0)}; };
  for (const Index m : {1, 2}) {
    const auto x = matrix(m, least + m - 1, 1);
    const auto y = vector(m, 2);
    for (const Layout layout : {Layout::row_major, m == 1 ? Layout::misaligned : Layout::column_major})
      expect_right<float, On>(layout, program, x, y);
    EXPECT_THAT(On::explain(program, tensor<float, Space>(x), tensor<float, Space>(y)), schedule);

    // Only the last row is in doubt, and takes the careful steps.
    const Values<2> far(x + where(row_index(x) == m - 1, 65536, 0));
    const auto X = tensor<float, Space>(far);
    const auto exact = values_of(X);
    const auto [variance, norm] = On::run(small, X);
    EXPECT_TRUE(all_close(variance, row_var(exact)));
    EXPECT_TRUE(all_close(norm, sqrt(row_sum(exact * exact))));
    EXPECT_THAT(On::explain(small, X), schedule);
  }
}

template <class On>
void check_split_products(Index least, const testing::Matcher<std::string>& schedule) {
  constexpr auto across = [](auto x) { return col_max(x / row_sum(x * x)); };
  constexpr auto narrow = [](auto x, auto v, auto p) {
    const auto q = programs::softmax(matmul(programs::softmax(x), v) + p);
    return std::tuple{q, col_sum(q), sum(q * p), matmul(transpose(x), q), x * take_along_row(p, row_argmax(p))};
  };
  constexpr auto picked = [](auto x) { return take_along_row(x, row_argmax(x)) - row_mean(x); };
  const auto x = matrix(2, least + 3, 1), v = matrix(least + 3, 5, 2), p = matrix(2, 5, 3);
  const auto on_device = [](const auto& values) { return tensor<double, typename On::Space>(values); };
  EXPECT_THAT(On::explain(across, on_device(x)), schedule);
  EXPECT_THAT(On::explain(narrow, on_device(x), on_device(v), on_device(p)), schedule);
  EXPECT_THAT(On::explain(picked, on_device(x)), schedule);
  expect_right<double, On>(Layout::column_major, across, x);
  expect_right<double, On>(Layout::padded, narrow, x, v, p);
  expect_right<double, On>(Layout::misaligned, picked, x);
}

template <class On>
void check_split_scans(std::initializer_list<Index> lengths, const testing::Matcher<std::string>& schedule) {
  using Space = typename On::Space;
  constexpr auto plain = [](auto x) { return cumsum(x); };
  constexpr auto nested = [](auto x) { return std::tuple{cummax(cumsum(x) - x) + 1, sum(cummin(x))}; };
  constexpr auto scaled = [](auto x) { return cumsum(x) / row_sum(abs(x)); };
  for (const Index n : lengths) {
    const auto x = matrix(n % 2 == 0 ? 1 : 2, n, 1);
    const auto X = tensor<float, Space>(x, n % 2 == 0 ? Layout::row_major : Layout::padded);
    EXPECT_THAT(On::explain(plain, X), schedule);
    const auto first = On::run(plain, X);
    EXPECT_TRUE(all_close(values_of(first), cumsum(x), 1e-7));
    expect_right<double, On>(Layout::misaligned, nested, x);
    expect_right<double, On>(scaled, x);
    On::run(plain, into(X), X);
    EXPECT_TRUE(array_equal(X, first)) << "in place, and again, at " << n;
  }
}

}  // namespace weft::test
