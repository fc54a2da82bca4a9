// Programs that between them use every step of every schedule, at widths on both sides of each kernel's limits.
// Each machine's test file instantiates them.
#pragma once

#include <ops/harness.hpp>
#include <ops/programs.hpp>

#include <vector>

namespace weft::test {

/// Simulated lanes are slow, so they get few rows; still more than one team's worth where rows are short.
template <class On>
Index rows_for(Index width) {
  if (std::is_same_v<On, Gpu> && !has_gpu) return width <= 16 ? 131 : width <= 256 ? 9 : 3;
  return std::clamp<Index>(100000 / width, 3, 3001);
}

inline const std::vector<Index> narrow_widths = {1,   2,   3,   4,   5,   8,   9,   31,  32,   33,  64,
                                                 100, 128, 129, 256, 257, 260, 512, 516, 1000, 1001};
inline const std::vector<Index> wide_widths = {2048,  2050,  4096,  4100,  8192,  8193,
                                               16384, 16385, 16388, 32768, 32772, 50257};

template <class T, class On>
void check_softmax() {
  for (const auto& widths : {narrow_widths, wide_widths}) {
    for (const Index n : widths) expect_right<T, On>(programs::softmax, matrix(rows_for<On>(n), n, 1, -5, 5));
  }
}

template <class T, class On>
void check_layer_norm() {
  for (const Layout layout : layouts) {
    for (const Index n : {3, 8, 100, 1030, 20000}) {
      expect_right<T, On>(layout, programs::layer_norm, matrix(rows_for<On>(n), n, 2), vector(n, 3), vector(n, 4));
    }
  }
}

template <class T, class On>
void check_svm() {
  for (const Index n : {1, 2, 7, 10, 64, 65, 256, 1000, 1001, 2048, 2050, 4096, 4098, 9000}) {
    const Index m = rows_for<On>(n);
    expect_right<T, On>(programs::svm, matrix(m, n, 5), vector(m, 6), vector(n, 7, -0.1, 0.1));
  }
  for (const Layout layout : layouts)
    expect_right<T, On>(layout, programs::svm, matrix(37, 20, 5), vector(37, 6), vector(20, 7));
  // More rows than the fixed grid has groups.
  expect_right<T, On>(programs::svm, matrix(has_gpu ? 300007 : 2003, 6, 5), vector(has_gpu ? 300007 : 2003, 6),
                      vector(6, 7));
}

template <class T, class On>
void check_hessian() {
  for (const Index k : {1, 3, 4, 5, 8, 9, 16, 17}) {
    for (const Index n : {1, 6, 65, 100, 600}) {
      const Index m = rows_for<On>(n * k);
      expect_right<T, On>(programs::multinomial_hessian, matrix(m, n, 8), matrix(m, k, 9), matrix(n, k, 10));
    }
  }
  // Enough rows for each group of a GPU to take several.
  const Index many = has_gpu ? 100003 : 1001;
  for (const Index k : {3, 8})
    expect_right<T, On>(programs::multinomial_hessian, matrix(many, 6, 8), matrix(many, k, 9), matrix(6, k, 10));
  // On both sides of where GEMM takes over.
  for (const Index m : {15, 16}) {
    for (const Index n : {4, 5, 128, 129})
      expect_right<T, On>(programs::multinomial_hessian, matrix(m, n, 8), matrix(m, 9, 9), matrix(n, 9, 10));
  }
  for (const Layout layout : layouts) {
    expect_right<T, On>(layout, programs::multinomial_hessian, matrix(41, 36, 8), matrix(41, 3, 9), matrix(36, 3, 10));
  }
}

/// Wide, narrow and single values, each of them stored, totalled and reduced across rows, in one pass.
template <class T, class On>
void check_every_sink() {
  constexpr auto program = [](auto x, auto c, auto scale) {
    auto d = transpose(row_sum(c * c)) - scale * matmul(log(x), transpose(c));
    auto nearest = col_index(d) == row_argmin(d);
    return std::tuple{matmul(transpose(nearest), x), col_sum(nearest), sum(row_min(d)), d, max(d), col_min(x),
                      mean(x * row_index(x)),        row_max(d),       x > row_mean(x)};
  };
  for (const auto& [n, k] : {std::pair{6, 3}, {33, 7}, {200, 4}, {70, 20}, {8203, 3}}) {
    expect_right<T, On>(program, matrix(rows_for<On>(n * k), n, 11, 0.5, 2), matrix(k, n, 12), 2.0);
  }
}

/// Passes that are recut: on vectors, and element-wise on matrices of any layout.
template <class T, class On>
void check_folded() {
  constexpr auto update = [](auto x, auto r, auto p, auto alpha) {
    auto next = r - alpha * p;
    return std::tuple{x + alpha * p, next, sum(next * next)};
  };
  for (const Layout layout : {Layout::row_major, Layout::misaligned, Layout::strided}) {
    for (const Index n : {1, 6, 512, 513, 1028, 9001}) {
      expect_right<T, On>(layout, update, vector(n, 13), vector(n, 14), vector(n, 15), 0.25);
    }
  }
  for (const Layout layout : layouts) {
    expect_right<T, On>(layout, update, matrix(301, 18, 13), matrix(301, 18, 14), matrix(301, 18, 15), 0.25);
  }
}

/// An extent that is 1 only at run time broadcasts, but a reduction keeps its own operand's extents.
template <class T, class On>
void check_run_time_broadcasting() {
  constexpr auto program = [](auto a, auto b, auto w) {
    auto e = exp(w);
    return std::tuple{a * e, sum(e), row_sum(b * e) + row_mean(e), col_mean(e), e + col_index(w)};
  };
  expect_right<T, On>(program, matrix(5, 40, 1), matrix(5, 40, 2), matrix(5, 40, 3));
  expect_right<T, On>(program, matrix(5, 40, 1), matrix(5, 70, 2), matrix(5, 1, 3));
  expect_right<T, On>(program, matrix(5, 40, 1), matrix(9, 40, 2), matrix(1, 40, 3));
  expect_right<T, On>(program, matrix(0, 3, 1), matrix(4, 0, 2), matrix(1, 1, 3));
  expect_right<T, On>(program, matrix(1, 40, 1), matrix(5, 1, 2), matrix(5, 40, 3));
}

}  // namespace weft::test
