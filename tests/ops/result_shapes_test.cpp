// The eleven shapes that a result of a row program can have, for m rows of n, a side width k and c joined columns.
#include <ops/patterns.hpp>

namespace weft::test {
namespace {

TEST(ResultShape, MByN) { expect_pattern<float>(proportions, X); }

TEST(ResultShape, MByK) {
  expect_pattern([](auto x, auto w) { return -2 * matmul(x, w) + transpose(row_sum(transpose(w) * transpose(w))); }, X,
                 W);
}

TEST(ResultShape, MByC) {
  constexpr auto program = [](auto x, auto v) {
    auto r = hstack(per_row(matmul(x, v)), 7);
    return r - row_max(r);
  };
  expect_pattern(program, X, V);
}

TEST(ResultShape, Scalar) {
  expect_pattern([](auto x) { return sum(row_min(x)); }, X);
}
TEST(ResultShape, M) {
  expect_pattern([](auto x, auto u, auto v) { return u - matmul(x, v); }, X, U, V);
}
TEST(ResultShape, OneByN) {
  expect_pattern<float>([](auto x) { return col_sum(proportions(x)); }, X);
}

TEST(ResultShape, N) {
  expect_pattern([](auto x, auto u, auto v) { return matmul(transpose(x), u * matmul(x, v)); }, X, U, V);
}

TEST(ResultShape, KByN) {
  expect_pattern([](auto x, auto p) { return matmul(transpose(p), x); }, X, P);
}
TEST(ResultShape, NByK) {
  expect_pattern<float>([](auto x, auto w) { return matmul(transpose(x), matmul(x, w)); }, X, W);
}
TEST(ResultShape, OneByK) {
  expect_pattern([](auto x, auto w) { return col_sum(exp(matmul(x, w))); }, X, W);
}

TEST(ResultShape, OneByC) {
  expect_pattern([](auto x, auto v) { return col_sum(hstack(per_row(matmul(x, v)), row_sum(x), 1)); }, X, V);
}

// Programs from real algorithms. The norms are in ready_made_test.cpp, and the rest in schedule_cases.hpp.

TEST(Algorithm, SoftmaxGradient) {
  constexpr auto program = [](auto x, auto y) {
    auto s = proportions(exp(x - row_max(x)));
    return s * y - s * row_sum(s * y);
  };
  expect_pattern(program, X, Y);
}

TEST(Algorithm, CrossEntropy) {
  constexpr auto program = [](auto x, auto y) {
    auto l = x - row_max(x);
    return std::tuple{proportions(exp(l)), sum(log(row_sum(exp(l)))) - sum(y * l)};
  };
  expect_pattern(program, X, Y);
}

TEST(Algorithm, LeastSquares) {
  constexpr auto program = [](auto x, auto u, auto v) {
    auto r = matmul(x, v) - u;
    return std::tuple{matmul(transpose(x), r), sum(r * r)};
  };
  expect_pattern(program, X, U, V);
}

TEST(Algorithm, LogisticHessianProduct) {
  expect_pattern([](auto x, auto u, auto v) { return matmul(transpose(x), u * (1 - u) * matmul(x, v)); }, X, U, V);
}

}  // namespace
}  // namespace weft::test
