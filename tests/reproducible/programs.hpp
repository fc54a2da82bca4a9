// Programs that have every kind of step between them.
#pragma once

#include <reproducible/outcomes.hpp>

#include <complex>
#include <tuple>

namespace weft::test::same_bits {
namespace {

using std::tuple;

inline constexpr auto maths = [](auto x, auto y) {
  return tuple{x * y + x / y - sqrt(abs(x)) * rsqrt(abs(y)),
               exp(x) + sigmoid(y),
               log(x) * log1p(y),
               pow(x, y),
               tanh(x) - expm1(y),
               sin(x) * cos(y),
               copysign(1, x - x) * clamp(x, -0.0, maximum(y, 0))};
};

inline constexpr auto sums = [](auto x) { return tuple{row_sum(x), col_mean(x), sum(x), row_max(x), col_min(x)}; };
inline constexpr auto moments = [](auto x) { return tuple{col_var(x), layer_norm(x), weft::cast<Half>(softmax(x))}; };
inline constexpr auto weighted_product = [](auto X, auto v, auto w) { return matmul(transpose(X), w * matmul(X, v)); };
inline constexpr auto products = [](auto X, auto W) {
  const auto Z = matmul(X, W);
  return tuple{Z, matmul(transpose(X), Z)};
};
inline constexpr auto on_entries = [](auto X, auto W) {
  return tuple_cat(products(X, W), tuple{col_mean(X + 1), row_min(X)});
};

inline constexpr auto scans = [](auto x, auto y) {
  constexpr auto decay = [](auto carry, auto a) { return carry * exp(-abs(a)) + a; };
  return tuple{cumsum(x), cumsum(x, Axis{0}), cummax(x), row_prod(1 + y / 64), scan(decay, 0.0, Axis{1}, y)};
};

inline constexpr auto on_grid = [](auto u, auto w) {
  const auto residual = roll(u, 1, Axis{0}) + shift(u, -1, Axis{1}, 0) - 2 * u;
  return tuple{u + 0.1 * residual, sum(residual * residual), segment_sum(w * w, weft::cast<int>(4 * w), 3)};
};

inline constexpr auto in_layers = [](auto x, auto c) { return sum(expand_dims(x, Axis{1}) * per_row(c), Axes{0, 2}); };

inline constexpr auto gradient = [](auto X, auto v, auto w) {
  return value_and_grad<1>([](auto a, auto b, auto y) { return mean(logaddexp(0, y * matmul(a, b))); })(X, v, w);
};

inline constexpr auto in_complex = [](auto x, auto y) {
  const auto z = x + std::complex<double>(0, 1) * y;
  return tuple{row_sum(z * z / (z + 2)), row_prod(1 + z / 64)};
};

template <class On>
Outcomes outcomes_on(const Setting& setting) {
  const auto [m, n, layout, spread] = setting;
  const auto as = [&, layout = layout]<class T>(T, const auto& values) {
    return tensor<T, typename On::Space>(values, layout);
  };
  const Values<2> wide = ragged(m, n, 1, spread), mild = ragged(m, n, 2, 2), special = with_special_values(mild);
  const Values<1> v = ragged(n, 3, 2), w = ragged(m, 4, 1);
  const Values<2> W = ragged(n, 3, 5, 9);
  Outcomes all;
  for (const Values<2>& x : {wide, special}) {
    note<On>(all, "maths", maths, as(0.0, x), as(0.0, mild));
    note<On>(all, "maths of floats", maths, as(0.0F, x), as(0.0F, mild));
    note<On>(all, "sums", sums, as(0.0, x));
    note<On>(all, "moments", moments, as(0.0F, x));
    note<On>(all, "weighted product", weighted_product, as(0.0F, x), as(0.0F, v), as(0.0F, w));
    note<On>(all, "products", products, as(0.0, x), as(0.0, W));
    note<On>(all, "sparse rows", on_entries, as(0.0, thinned(x, 0.3)), as(0.0, W));
    note<On>(all, "scans", scans, as(0.0, x), as(0.0, mild));
    note<On>(all, "grid", on_grid, as(0.0, x), as(0.0, w));
    note<On>(all, "layers", in_layers, as(0.0, x), as(0.0, ragged(3, 6, 1)));
    note<On>(all, "gradient", gradient, as(0.0, x), as(0.0, v), as(0.0, w));
    note<On>(all, "complex", in_complex, as(0.0, x), as(0.0, mild));
  }
  return all;
}

}  // namespace
}  // namespace weft::test::same_bits
