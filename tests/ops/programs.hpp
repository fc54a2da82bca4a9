// Programs that several tests share, so that each is compiled once for each file. They are plain lambdas, which the
// reference can run too.
#pragma once

#include <tuple>

namespace weft::test::programs {

inline constexpr auto softmax = [](auto x) {
  auto e = exp(x - row_max(x));
  return e / row_sum(e);
};

inline constexpr auto normalise = [](auto x) { return (x - row_mean(x)) * rsqrt(row_var(x) + 1e-5); };

inline constexpr auto layer_norm = [](auto x, auto gain, auto bias) { return normalise(x) * gain + bias; };

inline constexpr auto svm = [](auto x, auto y, auto v) {
  auto h = maximum(1 - y * matmul(x, v), 0);
  return std::tuple{matmul(transpose(x), h * y), sum(h * h)};
};

inline constexpr auto multinomial_hessian = [](auto x, auto p, auto v) {
  auto q = p * matmul(x, v);
  return matmul(transpose(x), q - p * row_sum(q));
};

}  // namespace weft::test::programs
