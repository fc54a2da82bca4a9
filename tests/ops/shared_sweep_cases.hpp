// Programs whose results share a sweep or a pass, for any machine.
#pragma once

#include <ops/layout_cases.hpp>

#include <cmath>
#include <tuple>

namespace weft::test {

/// Each result needs what another overwrites.
inline constexpr auto turn_pair = [](auto a, auto b) { return std::tuple{a + 2 * b, a * b - 1, sum(a - b)}; };

template <class On>
void check_joint_stores(Index m, Index n) {
  const auto a = matrix(m, n, 1), b = matrix(m, n, 2);
  for (const Layout layout : layouts) {
    const auto A = tensor<float, typename On::Space>(a, layout), B = tensor<float, typename On::Space>(b);
    const Tensor<float, 0, typename On::Space> total("total");
    EXPECT_THAT(On::explain(turn_pair, into(A, B, total), A, B), testing::Not(testing::HasSubstr("then a copy")));
    On::run(turn_pair, into(A, B, total), A, B);
    EXPECT_TRUE(all_close(A, a + 2 * b));
    EXPECT_TRUE(all_close(B, a * b - 1));
    EXPECT_NEAR(total.item(), static_cast<double>(sum(a - b).values[0]), 1e-6 * static_cast<double>(m * n));
  }
}

template <class On>
void check_stores_of_different_shapes() {
  constexpr auto program = [](auto a, auto b) { return std::tuple{2 * a, a + b}; };
  const auto a = matrix(1, 37, 1), b = matrix(5, 37, 2), column = matrix(5, 1, 3);
  for (const auto& small : {a, column}) {
    expect_right<float, On>(program, small, b);
    const auto A = tensor<float, typename On::Space>(small), B = tensor<float, typename On::Space>(b);
    On::run(program, into(A, B), A, B);
    EXPECT_TRUE(all_close(A, 2 * small));
    EXPECT_TRUE(all_close(B, small + b));
  }
}

/// The rows that come first are unlike the rest, so their mean is far from that of all.
template <class On>
void check_variances_after_a_sample(Index m) {
  constexpr auto program = [](auto x, auto stack, auto column) {
    return std::tuple{col_var(x), var(stack, Axes{0, 2}), var(column)};
  };
  auto x = matrix(m, 6, 1);
  for (Index i = 0; i < m; ++i) {
    const reference::Real values[] = {0.3F,
                                      i == 0 ? 0.3F : 0,
                                      i < m / 64 ? 1e30F : 1.00001e30F,
                                      i == m - 1 ? std::nextafter(1000.F, 0.F) : 1000,
                                      static_cast<float>(1e6 + static_cast<double>(i) / 16),
                                      static_cast<float>(x(i, 5))};
    for (int j = 0; j < 6; ++j) x.values[i * 6 + j] = j == 2 ? std::ldexp(values[j], -40) : values[j];
  }
  const auto wanted = col_var(x);
  for (const Layout layout : {Layout::row_major, Layout::column_major}) {
    const auto X = tensor<float, typename On::Space>(x, layout);
    const auto stack = X.clone(Order::row_major).reshape(m / 3, 3, 6).permute(0, 2, 1);
    const auto [across, layered, total] = On::run(program, X, stack, X.slice(all, 3));
    for (int j = 0; j < 6; ++j) {
      const auto expected = static_cast<float>(wanted.values[j]);
      EXPECT_NEAR(across.host_read()(0, j), expected, 3e-7F * expected) << j;
      EXPECT_NEAR(layered.host_read()(j), expected, 3e-7F * expected) << j;
    }
    EXPECT_FLOAT_EQ(total.item(), static_cast<float>(wanted.values[3]));
    const std::string bytes = "reads " + std::to_string((m + 63) / 64 * 6 * 4) + " bytes";
    EXPECT_THAT(On::explain(program, X, stack, X.slice(all, 3)), testing::HasSubstr(bytes));
  }
}

}  // namespace weft::test
