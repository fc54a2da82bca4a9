// Programs that between them use every step on sparse rows. Each machine's test file instantiates them.
#pragma once

#include <ops/harness.hpp>
#include <ops/programs.hpp>

#include <cmath>

namespace weft::test {

/// Rows of every length that the schedule tells apart: empty, short, a few times its lanes, and past `long_row`.
inline Sparse uneven_rows(Index rows, Index cols, unsigned seed) {
  const auto dense = matrix(rows, cols, seed);
  const auto chance = matrix(rows, cols, seed + 1, 0, 1);
  const reference::Array lengths = row_index(dense);
  const auto density = apply(lengths, static_cast<double>(cols), [](auto i, auto n) {
    constexpr reference::Real by_row[] = {3, 0, 40, 1e9, 1, 200, 0};
    return i > 50 ? 5 / n : by_row[static_cast<int>(i) % 7] / n;
  });
  return Sparse(where(density > chance, dense, 0));
}

/// The partial results of rows so wide do not fit on chip.
inline constexpr Index beyond_chip = has_gpu ? 3400 : 130;

template <class On, class Check>
void for_sparse_shapes(Check check) {
  for (const auto& [m, n] : {std::pair<Index, Index>{1, 1}, {9, 1}, {1, 9}, {23, 70}, {5, 0}, {8, beyond_chip}})
    check(uneven_rows(m, n, 1), m, n);
  if (std::is_same_v<On, Host> || has_gpu) {
    check(uneven_rows(4001, 30, 2), 4001, 30);
    check(uneven_rows(20, 3000, 2), 20, 3000);
  }
  if (std::is_same_v<On, Gpu> && has_gpu)
    check(Sparse(transpose(uneven_rows(beyond_chip, 2100, 3))), 2100, beyond_chip);  // long columns
}

template <class On>
void check_sparse_products() {
  expect_right<double, On>(programs::svm, uneven_rows(8, 3400, 1), vector(8, 2), vector(3400, 3));  // a long row
  // Few columns and a wide side matrix, whose partial results just fit on chip.
  const Index depth = has_gpu ? 1600 : 64;
  expect_right<float, On>(programs::multinomial_hessian, uneven_rows(3, 2, 1), matrix(3, depth, 2),
                          matrix(2, depth, 3));
  for_sparse_shapes<On>([](const Sparse& x, Index m, Index n) {
    expect_right<double, On>(programs::svm, x, vector(m, 2), vector(n, 3));
    for (const Index k : {3, 18})
      expect_right<float, On>(k == 3 ? Layout::strided : Layout::row_major, programs::multinomial_hessian, x,
                              matrix(m, k, 4), matrix(n, k, 5));
  });
}

/// Fills that are constant, that differ by row and by column, and that are NaN where a row or a column is empty.
template <class On>
void check_sparse_reductions() {
  constexpr auto program = [](auto x) {
    auto shares = abs(x) / row_sum(abs(x));
    return std::tuple{row_min(x),      row_prod(1.001 + x / 64),     row_var(x), col_max(x), col_mean(exp(x)),
                      col_sum(shares), row_sum(x / col_sum(abs(x))), sum(x * x), min(x),     mean(x + 1),
                      col_var(x)};
  };
  for_sparse_shapes<On>([&](const Sparse& x, Index, Index n) {
    if (n > 0) expect_right<double, On>(program, x);
  });
  // The empty row spoils every column, and the row that sums to zero only those that it does not store.
  constexpr auto proportions = [](auto x, auto p) {
    auto shares = x / row_sum(x);
    return std::tuple{col_sum(shares), matmul(transpose(p), shares), matmul(shares, transpose(x * 0 + 1))};
  };
  for (const Index n : {Index{3}, beyond_chip}) {
    const auto padded = [&](const Values<2>& x) { return Sparse(hstack(x, matrix(3, n - 3, 1) * 0)); };
    expect_right<double, On>(proportions, padded(matrix_of(3, 3, {1, -1, 0, 0, 2, 2, 4, 0, 0})), matrix(3, 2, 2, 1, 2));
    expect_right<double, On>(proportions, padded(matrix_of(3, 3, {1, 3, 0, 0, 0, 0, 4, 0, 0})), matrix(3, 2, 2, 1, 2));
    expect_right<double, On>(proportions, padded(matrix_of(3, 3, {1, 3, 0, 0, 2, 2, 4, 0, 0})), matrix(3, 2, 2, 1, 2));
  }
}

/// Expanded rows, single elements, the transpose, and a second sparse matrix beside the first or as a side matrix.
template <class On>
void check_sparse_mixtures() {
  constexpr auto program = [](auto x, auto y, auto d, auto v) {
    return std::tuple{programs::softmax(x + y),
                      row_sum(x * y),
                      col_sum(x * d),
                      columns(x * 2, 0, 1),
                      take_along_row(y, row_argmax(x)),
                      matmul(x, v),
                      matmul(d, v),
                      matmul(transpose(x), y),
                      matmul(transpose(d), x),
                      matmul(x, transpose(y)),
                      transpose(x) + transpose(d) * 2,
                      matmul(exp(y), 3 * v)};
  };
  for (const auto& [m, n] :
       {std::pair<Index, Index>{1, 1}, {7, 5}, {9, has_gpu || std::is_same_v<On, Host> ? 700 : 37}}) {
    expect_right<float, On>(program, uneven_rows(m, n, 1), thinned(matrix(m, n, 3), 0.4), matrix(m, n, 4),
                            thinned(matrix(n, 6, 5), 0.3));
  }
}

/// A sparse matrix of one row or one column broadcasts like any other.
template <class On>
void check_sparse_broadcasting() {
  constexpr auto program = [](auto x, auto d, auto s) {
    return std::tuple{row_sum(x * d), col_max(x * d), row_sum(x), col_sum(x * d / s), x + d};
  };
  for (const auto& [m, n] : {std::pair<Index, Index>{6, 1}, {1, 40}, {1, 1}, {6, 40}, {1, beyond_chip}}) {
    expect_right<double, On>(program, thinned(matrix(m, n, 1), 0.6), matrix(6, n == 1 ? 40 : n, 2), 0.5);
  }
  constexpr auto by_row = [](auto x, auto s) { return col_sum(x / per_row(s)); };
  const auto x = thinned(matrix(6, 5, 1), 0.9);
  expect_right<double, On>(by_row, x, Values<1>({{1}, {0}}));
  expect_right<double, On>(by_row, Sparse(matrix_of(1, 3, {1, 0, 2})), Values<1>({{4}, {1, 0, 2, 4}}));
}

template <class On>
void check_what_is_not_stored() {
  using Matrix = CsrMatrix<double, std::int32_t, typename On::Space>;
  constexpr auto program = [](auto x, auto v, auto w) {
    return std::tuple{row_prod(x),
                      row_min(x),
                      matmul(x, v),
                      matmul(x, w),
                      matmul(v, transpose(x)),
                      matmul(transpose(w), transpose(x))};
  };
  const auto x = Matrix::from_triplets("X", 2, 2, {0, 0, 1}, {0, 1, 1}, {2, 3, 4});
  const double inf = INFINITY;
  const Tensor<double, 2, typename On::Space> w("W", {{inf, 0}, {1, 2}});
  const auto [product, least, by_vector, by_matrix, from_left, as_side] = On::run(program, x, w.slice(all, 0), w);
  using testing::ElementsAre;
  EXPECT_THAT(to_vector(product), ElementsAre(6, 0));
  EXPECT_THAT(to_vector(least), ElementsAre(2, 0));
  EXPECT_THAT(to_vector(by_vector), ElementsAre(inf, 4));
  EXPECT_THAT(to_vector(from_left), ElementsAre(inf, 4));
  EXPECT_THAT(to_vector(by_matrix), ElementsAre(inf, 6, 4, 8));
  EXPECT_THAT(to_vector(as_side), ElementsAre(inf, 4, 6, 8));
}

/// What is not stored, times anything, is 0, whichever way the product is read. A zero that is stored gives NaN.
template <class On>
void check_unstored_times_infinity() {
  using Matrix = CsrMatrix<double, std::int32_t, typename On::Space>;
  constexpr auto program = [](auto x, auto y, auto v) {
    auto p = x * per_col(v);
    return std::tuple{p,
                      row_sum(p),
                      row_sum(x * exp(per_col(v))),
                      col_max(per_col(v) * abs(x)),
                      columns(p, 1, 2),
                      x / 2 * per_col(v),
                      x * y * per_col(v),
                      row_sum(y * p)};
  };
  const double inf = INFINITY;
  const auto x = Matrix::from_triplets("X", 3, 2, {0, 1, 2}, {0, 1, 1}, {1, 2, 0});
  const auto y = Matrix::from_triplets("Y", 3, 2, {0, 0, 2}, {0, 1, 0}, {3, inf, inf});
  const auto [product, sums, of_exp, greatest, picked, halved, of_both, nested] =
      On::run(program, x, y, Tensor<double, 1, typename On::Space>("v", {1, inf}));
  using testing::ElementsAre, testing::IsNan;
  EXPECT_THAT(to_vector(product), ElementsAre(1, 0, 0, inf, 0, IsNan()));
  EXPECT_THAT(to_vector(sums), ElementsAre(1, inf, IsNan()));
  EXPECT_THAT(to_vector(of_exp), ElementsAre(testing::DoubleEq(std::exp(1.0)), inf, IsNan()));
  EXPECT_THAT(to_vector(greatest), ElementsAre(1, IsNan()));
  EXPECT_THAT(to_vector(picked), ElementsAre(0, inf, IsNan()));
  EXPECT_THAT(to_vector(halved), ElementsAre(0.5, 0, 0, inf, 0, IsNan()));
  EXPECT_THAT(to_vector(of_both), ElementsAre(3, 0, 0, 0, 0, 0));
  EXPECT_THAT(to_vector(nested), ElementsAre(3, 0, 0));
}

/// So it is in values that have the pattern of no one argument.
template <class On>
void check_masks_of_computed_values() {
  using Matrix = CsrMatrix<double, std::int32_t, typename On::Space>;
  constexpr auto program = [](auto x, auto y, auto v) {
    auto picked = columns(x, 0, 2);
    return std::tuple{picked * per_col(v),
                      matmul(picked, v),
                      matmul(hstack(x, 1), hstack(v, 1)),
                      (x + y) * per_col(v),
                      row_sum(y * abs(picked)),
                      take_along_row(x, col_index(x)) * per_col(v),
                      x / (col_index(x) + 1) * per_col(v)};
  };
  const double inf = INFINITY;
  const auto x = Matrix::from_triplets("X", 3, 2, {0, 1, 2}, {0, 1, 1}, {1, 2, 0});
  const auto y = Matrix::from_triplets("Y", 3, 2, {0, 1}, {0, 0}, {3, inf});
  const auto [scaled, picked, joined, added, by_entries, taken, divided] =
      On::run(program, x, y, Tensor<double, 1, typename On::Space>("v", {1, inf}));
  using testing::ElementsAre, testing::IsNan;
  for (const auto& same : {scaled, taken, divided}) EXPECT_THAT(to_vector(same), ElementsAre(1, 0, 0, inf, 0, IsNan()));
  EXPECT_THAT(to_vector(picked), ElementsAre(1, inf, IsNan()));
  EXPECT_THAT(to_vector(joined), ElementsAre(2, inf, IsNan()));
  EXPECT_THAT(to_vector(added), ElementsAre(4, 0, inf, inf, 0, IsNan()));
  EXPECT_THAT(to_vector(by_entries), ElementsAre(3, 0, 0));
}

/// And in either factor of a matrix product.
template <class On>
void check_masks_in_matrix_products() {
  using Matrix = CsrMatrix<float, std::int32_t, typename On::Space>;
  constexpr auto program = [](auto x, auto y, auto w) {
    return std::tuple{matmul(columns(x, 0, 2), w), matmul(transpose(w), transpose(x * 2)), matmul(x * y, w),
                      matmul(transpose(y), x * 2), matmul(transpose(x + y), x + x * y)};
  };
  const float inf = INFINITY;
  const auto x = Matrix::from_triplets("X", 3, 2, {0, 1, 1, 2}, {0, 0, 1, 1}, {1, 1, -2, 0});
  const auto y = Matrix::from_triplets("Y", 3, 2, {0, 1}, {1, 0}, {inf, 3});
  const auto [on_left, on_right, of_two, across, on_both] =
      On::run(program, x, y, Tensor<float, 2, typename On::Space>("W", {{5, inf, 1}, {inf, inf, 2}}));
  using testing::ElementsAre, testing::IsNan;
  EXPECT_THAT(to_vector(on_left), ElementsAre(5, inf, 1, -inf, IsNan(), -3, IsNan(), IsNan(), 0));
  EXPECT_THAT(to_vector(on_right), ElementsAre(10, -inf, IsNan(), inf, IsNan(), IsNan(), 2, -6, 0));
  EXPECT_THAT(to_vector(of_two), ElementsAre(0, 0, 0, 15, inf, 3, 0, 0, 0));
  EXPECT_THAT(to_vector(across), ElementsAre(6, -12, inf, 0));
  EXPECT_THAT(to_vector(on_both), ElementsAre(17, -8, inf, 4));
}

}  // namespace weft::test
