// Passes that compute so much that they are compiled without unrolling.
#pragma once

#include <ops/harness.hpp>

namespace weft::test {

constexpr auto long_formula(auto x, auto y) {
  auto z = x * y;
  for (int i = 1; i <= 10; ++i) z = log(z * z + 0.5 * i) * sigmoid(x) - exp(y / i);
  return z;
}

template <class On>
void check_long_passes() {
  constexpr auto elementwise = [](auto x, auto y) { return long_formula(x, y); };
  constexpr auto with_rows = [](auto x, auto y) {
    auto z = long_formula(x, y);
    return std::tuple{z - row_mean(z), col_sum(z)};
  };
  using Matrix = Tensor<float, 2, typename On::Space>;
  static_assert(
      detail::Planned<typename detail::TraceFor<decltype(elementwise), Matrix, Matrix>::Source, true>::passes[0]
          .is_long);
  for (const Index n : {3, 67, 5001}) {
    const auto x = matrix(n < 100 ? 19 : 2, n, 1), y = matrix(n < 100 ? 19 : 2, n, 2);
    for (const Layout layout : {Layout::misaligned, Layout::column_major}) {
      expect_right<float, On>(layout, elementwise, x, y);
      expect_right<double, On>(layout, with_rows, x, y);
    }
  }
}

}  // namespace weft::test
