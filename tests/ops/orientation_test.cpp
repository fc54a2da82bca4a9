// Transpositions, the roles of vectors, and every form of matmul. The planner has no special case for any of them.
// These run on the host, whose one kernel a pass keeps the many passes quick to compile; the plans are a GPU's too.
#include <ops/harness.hpp>

namespace weft::test {
namespace {

TEST(Orientation, AVectorTakesItsRoleFromEachUse) {
  constexpr auto program = [](auto x, auto y) {
    return std::tuple{y * matmul(x, y), x * y, x * per_row(y), per_row(y) - per_col(y), x * matmul(x, y)};
  };
  expect_right<double, Host>(program, matrix(13, 13, 1), vector(13, 2));
}

TEST(Orientation, Transpositions) {
  constexpr auto program = [](auto x) {
    return std::tuple{x + transpose(x),           transpose(x),
                      row_sum(transpose(x)),      col_max(transpose(exp(x))),
                      x - transpose(row_mean(x)), col_index(transpose(x)) + 100 * row_index(transpose(x)) * x};
  };
  expect_right<double, Host>(program, matrix(11, 11, 1));
  expect_right<double, Host>(Layout::column_major, program, matrix(11, 11, 1));
}

TEST(Orientation, MatmulWithVectors) {
  constexpr auto program = [](auto x, auto y, auto v) {
    return std::tuple{matmul(y, x),
                      matmul(v, v),
                      matmul(v, transpose(x)),
                      matmul(x, per_row(v)),
                      matmul(transpose(row_sum(x)), x),
                      matmul(per_row(y), per_col(v)),
                      matmul(x, matmul(y, x))};
  };
  expect_right<double, Host>(program, matrix(19, 7, 1), vector(19, 2), vector(7, 3));
}

TEST(Orientation, MatmulWithMatrices) {
  constexpr auto program = [](auto x, auto v, auto p) {
    return std::tuple{matmul(transpose(p), x), matmul(transpose(v), transpose(x)), matmul(x, exp(v)),
                      matmul(x, matmul(transpose(x), p))};
  };
  expect_right<double, Host>(program, matrix(19, 7, 1), matrix(7, 3, 2), matrix(19, 3, 3));
  expect_right<double, Host>(program, matrix(1, 1, 1), matrix(1, 1, 2), matrix(1, 1, 3));
  expect_right<double, Host>(program, matrix(0, 7, 1), matrix(7, 3, 2), matrix(0, 3, 3));
  expect_right<double, Host>(program, matrix(5, 0, 1), matrix(0, 3, 2), matrix(5, 3, 3));
  expect_right<double, Host>(program, matrix(5, 7, 1), matrix(7, 0, 2), matrix(5, 0, 3));
}

TEST(Orientation, ProductsWhoseWidthsCannotBeToldApart) {
  constexpr auto program = [](auto x, auto v) {
    return std::tuple{matmul(transpose(x), x), x - matmul(matmul(x, v), transpose(v))};
  };
  expect_right<double, Gpu>(program, matrix(6, 37, 1), matrix(37, 3, 2));
  expect_right<double, Host>(program, matrix(6, 37, 1), matrix(37, 3, 2));
}

TEST(Orientation, ReductionsOfReductionsAndOfVectors) {
  constexpr auto program = [](auto x, auto v) {
    auto total = sum(x);
    return std::tuple{total,      total,          col_sum(row_max(x)), row_sum(col_min(x)), row_sum(row_sum(x)), var(x),
                      col_var(x), v - row_max(v), col_mean(v),         row_argmax(v),       row_prod(x)};
  };
  expect_right<double, Host>(program, matrix(23, 6, 1), vector(31, 2));
}

TEST(Orientation, EachRowReductionAlsoRunsAcrossRowsAndOverAVector) {
  constexpr auto all = [](auto x) { return row_sum(x) + row_prod(x) + row_mean(x) + row_min(x) * row_max(x); };
  constexpr auto program = [](auto x, auto v) { return std::tuple{decltype(all){}(transpose(x)), decltype(all){}(v)}; };
  expect_right<double, Host>(program, matrix(5, 6, 1, 1, 2), vector(7, 2, 1, 2));
}

}  // namespace
}  // namespace weft::test
