// Operands that are contiguous along different axes, for any machine.
#pragma once

#include <ops/harness.hpp>

#include <tuple>

namespace weft::test {

/// Small whole numbers, so that every result is exact.
template <class T, class On = Host, class... Extents>
auto whole_numbers(Order order, Index seed, Extents... extents) {
  Tensor<T, sizeof...(Extents), typename On::Space> x("x", order, extents...);
  T* const data = x.host_overwrite().data();
  for (Index i = 0; i < x.size(); ++i) data[i] = static_cast<T>((i * i + seed * i) % 23 - 11);
  return x;
}

inline constexpr auto mixed = [](auto a, auto b, auto scale) {
  auto y = (a + 2 * b) * scale + weft::position(a, Axis{1});
  return std::tuple{y, sum(y)};
};

template <class On>
void check_mixed_layouts(Index l, Index m, Index n, Order of_b, Order of_y) {
  const auto a = whole_numbers<double, On>(Order::row_major, 1, l, m, n),
             y = whole_numbers<double, On>(of_y, 2, l, m, n);
  const auto b = whole_numbers<float, On>(of_b, 3, l, m, n);
  const auto scale = whole_numbers<double, On>(Order::row_major, 4, l, 1, 1);
  const auto total = whole_numbers<double, On>(Order::row_major, 5, 1).slice(0);
  const auto before = a.clone();
  const auto expect_result = [&](const auto& result) {
    const auto A = before.host_read(), S = scale.host_read(), Y = result.host_read();
    const auto B = b.host_read();
    Index wrong = 0;
    double all = 0;
    for (Index e = 0; e < a.size(); ++e) {
      const Index i = e / n / m, j = e / n % m, k = e % n;
      const double wanted = (A(i, j, k) + 2 * B(i, j, k)) * S(i, 0, 0) + static_cast<double>(j);
      wrong += Y(i, j, k) == wanted ? 0 : 1, all += wanted;
    }
    EXPECT_EQ(wrong, 0) << On::explain(mixed, into(result, total), a, b, scale);
    EXPECT_EQ(total.host_read()(), all);
  };
  On::run(mixed, into(y, total), a, b, scale);
  expect_result(y);
  On::run(mixed, into(a, total), a, b, scale);
  expect_result(a);
}

inline constexpr auto skew = [](auto x) { return x - transpose(x); };

template <class On>
void check_skew(Index n) {
  const auto x = whole_numbers<float, On>(Order::row_major, 1, n, n);
  for (const Order order : {Order::row_major, Order::column_major}) {
    const auto y = whole_numbers<float, On>(order, 2, n, n);
    EXPECT_THAT(On::explain(skew, into(y), x), testing::HasSubstr("turned"));
    On::run(skew, into(y), x);
    const auto X = x.host_read(), Y = y.host_read();
    Index wrong = 0;
    for (Index e = 0; e < n * n; ++e) wrong += Y(e / n, e % n) == X(e / n, e % n) - X(e % n, e / n) ? 0 : 1;
    EXPECT_EQ(wrong, 0) << n;
  }
}

}  // namespace weft::test
