// Neighbours, recurrences, gathers and scatters, against plain loops. The random programs mix them with all else.
#pragma once

#include <ops/harness.hpp>

#include <algorithm>

namespace weft::test {

template <class Element>
Values<2> tabulated(Index rows, Index cols, Element element) {
  std::vector<reference::Real> values;
  for (Index e = 0; e < rows * cols; ++e) values.push_back(element(e / cols, e % cols));
  return matrix_of(rows, cols, values);
}

/// Fluxes, and then their divergence.
inline constexpr auto smoothing = [](auto u, auto far) {
  auto flux = u * (roll(u, -1, Axis{1}) - u);
  auto next = flux - roll(flux, 1, Axis{1}) + shift(u, far, Axis{0}, 7.0) + shift(u, -far, Axis{1}, edge);
  return std::tuple{next, sum(next * next)};
};

template <class On>
void check_stencils(std::initializer_list<std::pair<Index, Index>> shapes) {
  for (const auto& [m, n] : shapes) {
    for (const Index far : {Index{1}, Index{-11}, std::numeric_limits<Index>::max()}) {
      const auto u = matrix(m, n, 1);
      const auto flux = [&, n = n](Index i, Index j) { return u(i, j) * (u(i, (j + 1) % n) - u(i, j)); };
      const auto wanted = tabulated(m, n, [&, m = m, n = n](Index i, Index j) {
        return flux(i, j) - flux(i, (j + n - 1) % n) + (i >= far && i - far < m ? u(i - far, j) : 7) +
               u(i, std::clamp<Index>(j + std::min(far, n), 0, n - 1));
      });
      for (const Layout layout : layouts) {
        const auto U = tensor<double, typename On::Space>(u, layout);
        const std::string plan = On::explain(smoothing, U, far);
        EXPECT_THAT(plan, testing::StartsWith("1 pass"));
        const auto [next, norm] = On::run(smoothing, U, far);
        EXPECT_TRUE(all_close(next, wanted)) << plan;
        EXPECT_TRUE(all_close(norm, sum(wanted * wanted))) << plan;
        On::run(smoothing, into(U, norm), U, far);
        EXPECT_TRUE(all_close(U, wanted)) << "in place, " << plan;
      }
    }
  }
}

/// The solution must give the right side back, whatever lies in the corners.
template <class On>
void check_tridiagonal(std::initializer_list<std::pair<Index, Index>> shapes) {
  constexpr auto solve = [](auto l, auto d, auto u, auto r) { return solve_tridiagonal(l, d, u, r); };
  for (const auto& [m, n] : shapes) {
    const auto a = matrix(m, n, 1), b = matrix(m, n, 2, 3, 4), c = matrix(m, n, 3), r = matrix(m, n, 4);
    const Values<2> lower(where(col_index(a) == 0, nan, a)), upper(where(col_index(c) == n - 1, inf, c));
    for (const Layout layout : {Layout::row_major, Layout::column_major, Layout::strided}) {
      const auto make = [&](const Values<2>& values) { return tensor<double, typename On::Space>(values, layout); };
      const auto X = make(r);
      EXPECT_THAT(On::explain(solve, into(X), make(lower), make(b), make(upper), X), testing::StartsWith("1 pass"));
      On::run(solve, into(X), make(lower), make(b), make(upper), X);
      const reference::Array x = values_of(X);
      const auto product = tabulated(m, n, [&, n = n](Index i, Index k) {
        return (k > 0 ? a(i, k) * x(i, k - 1) : 0) + b(i, k) * x(i, k) + (k < n - 1 ? c(i, k) * x(i, k + 1) : 0);
      });
      EXPECT_TRUE(all_close(product, r, 1e-14)) << m << " by " << n << ", layout " << static_cast<int>(layout);
    }
  }
}

template <class On>
void check_scans_down_columns(std::initializer_list<std::pair<Index, Index>> shapes) {
  constexpr auto plain = [](auto x) { return cumsum(x); };
  constexpr auto scaled = [](auto x) { return std::tuple{cumsum(x * x) / row_sum(x * x), sum(cummax(x))}; };
  for (const auto& [m, n] : shapes) {
    expect_right<float, On>(Layout::column_major, plain, matrix(m, n, 1));
    expect_right<double, On>(Layout::column_major, scaled, matrix(m, n, 1));
  }
}

/// The terms of each bin have a size of their own, and their order does not change a bit.
template <class On>
void check_scatter(Index count, std::initializer_list<Index> all_bins) {
  using Space = typename On::Space;
  constexpr auto program = [](auto w, auto ids, auto n) {
    return std::tuple{segment_sum(w, ids, n), bincount(ids, n)};
  };
  for (const Index bins : all_bins) {
    const auto noise = vector(count, 1), places = vector(count, 2, -2, static_cast<double>(bins) + 2);
    const auto id_of = [&](Index i) {  // A third of them ascend.
      return static_cast<int>(i % 3000 < 1000 ? i * bins / count : static_cast<Index>(std::floor(places(0, i))));
    };
    std::vector<double> weights;
    std::vector<int> ids;
    std::vector<long double> sums(bins), sizes(bins);
    std::vector<Index> counts(bins);
    for (Index i = 0; i < count; ++i) {
      const int id = ids.emplace_back(id_of(i));
      const double w = weights.emplace_back(std::ldexp(static_cast<double>(noise(0, i)) / 3, id * 331 % 2000 - 1000));
      if (id >= 0 && id < bins) sums[id] += w, sizes[id] += std::abs(w), ++counts[id];
    }
    const Tensor<double, 1, Space> W(Buffer<double, Space>("w", weights));
    const Tensor<int, 1, Space> I(Buffer<int, Space>("ids", ids));
    const auto [got, counted] = On::run(program, W, I, bins);
    EXPECT_EQ(to_vector(counted), counts);
    const std::vector<double> values = to_vector(got);
    for (Index b = 0; b < bins; ++b) ASSERT_LE(std::abs(values[b] - sums[b]), 0x1p-52L * sizes[b]) << "in bin " << b;
    const Range back{count - 1, -1, -1};
    EXPECT_EQ(to_vector(std::get<0>(On::run(program, W.slice(back), I.slice(back), bins))), values);
  }
}

/// Sums over lists of neighbours, whose last bundle of rows is cut short.
template <class On>
void check_neighbour_sums(Index atoms) {
  constexpr auto program = [](auto x, auto noise) {
    const auto list = weft::cast<int>(noise * (weft::extent(x, 0) + 9)) - 4;
    const auto apart = take(x, list, Axis{0}, OutOfRange::clip) - per_row(x);
    return std::tuple{row_mean(apart) * row_max(apart * col_index(apart)), sum(apart * apart), sum(row_min(apart))};
  };
  for (const Index near : {1, 7, 30}) {
    const auto x = vector(atoms, 1);
    const auto noise = matrix(atoms, near, 2, 0, 1);
    const auto apart = tabulated(atoms, near, [&](Index i, Index k) {
      const auto j = static_cast<Index>(static_cast<double>(noise(i, k)) * static_cast<double>(atoms + 9)) - 4;
      return x(0, std::clamp<Index>(j, 0, atoms - 1)) - x(0, i);
    });
    for (const Layout layout : {Layout::column_major, Layout::strided}) {
      if (layout == Layout::strided && near > 8) continue;
      const auto X = tensor<double, typename On::Space>(x, Layout::strided);
      const auto list = tensor<double, typename On::Space>(noise, layout);
      EXPECT_THAT(On::explain(program, X, list), testing::HasSubstr("one sweep"));
      const auto [each, squares, least] = On::run(program, X, list);
      EXPECT_TRUE(all_close(each, row_mean(apart) * row_max(apart * col_index(apart))));
      EXPECT_TRUE(all_close(squares, sum(apart * apart)));
      EXPECT_TRUE(all_close(least, sum(row_min(apart))));
    }
  }
}

/// Products of `count` matrices of m by 5 and 5 by 3, in either order of the axes.
template <class On>
void check_stacked_products(std::initializer_list<std::pair<Index, Index>> sizes) {
  constexpr auto program = [](auto a, auto b) { return matmul(a, b); };
  for (const auto& [count, m] : sizes) {
    const auto a = matrix(count * m, 5, 1), b = matrix(count * 5, 3, 2);
    const auto wanted = tabulated(count * m, 3, [&, m = m](Index row, Index j) {
      reference::Real sum = 0;
      for (Index k = 0; k < 5; ++k) sum += a(row, k) * b(row / m * 5 + k, j);
      return sum;
    });
    for (const Order order : {Order::row_major, Order::column_major}) {
      const auto A = tensor<float, typename On::Space>(a).reshape(count, m, 5).clone(order);
      const auto B = tensor<float, typename On::Space>(b).reshape(count, 5, 3).clone(order);
      EXPECT_THAT(On::explain(program, A, B), testing::HasSubstr("one sweep"));
      EXPECT_TRUE(all_close(On::run(program, A, B).clone(Order::row_major).reshape(count * m, 3), wanted));
    }
  }
}

template <class Space>
struct TableAndScale {
  Kokkos::View<const double*, Space> table;
  double scale;

  KOKKOS_FUNCTION Kokkos::Array<double, 2> operator()(double x, int row) const { return {scale * x, table(row) - x}; }
};

template <class On>
void check_functor_with_state() {
  using Space = typename On::Space;
  constexpr auto program = [](auto f, auto x, auto g) {
    auto [a, b] = weft::map(f, x, weft::cast<int>(row_index(x)));
    return std::tuple{a - row_sum(b), std::get<0>(weft::map(g, roll(b, 1, Axis{0}), weft::cast<int>(0 * x)))};
  };
  for (const Index n : {3, 700}) {
    const auto x = matrix(9, n, 1);
    const auto t = vector(9, 2);
    const Kokkos::View<double*, Space> table("table", 9);
    assign(table, tensor<double, Space>(t));
    const auto [first, second] =
        On::run(program, TableAndScale<Space>{table, 3}, tensor<double, Space>(x), TableAndScale<Space>{table, -2});
    const reference::Array b = per_row(t) - x;
    EXPECT_TRUE(all_close(first, 3 * x - row_sum(b)));
    EXPECT_TRUE(all_close(second, tabulated(9, n, [&](Index i, Index j) { return -2 * b((i + 8) % 9, j); })));
  }
}

}  // namespace weft::test
