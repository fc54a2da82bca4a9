// Programs on sparse rows, derived by their dense arguments.
#include <derivatives/differences.hpp>

namespace weft::test {
namespace {

using testing::HasSubstr;

TEST(SparseRows, GiveTheGradientOfAProduct) {
  constexpr auto derived = value_and_grad<1>([](auto X, auto W) { return sum(exp(matmul(X, W))); });
  const Sparse x = thinned(matrix(41, 9, 1), 0.2);
  const auto w = matrix(9, 3, 2);
  const auto X = tensor<double, Default::Space>(x, Layout::row_major);
  const auto [loss, gradient] = derived(X, tensor<double>(w));
  EXPECT_TRUE(all_close(loss, sum(exp(matmul(x, w)))));
  EXPECT_TRUE(all_close(gradient, matmul(transpose(x), exp(matmul(x, w)))));
  EXPECT_THAT(derived.explain(X, tensor<double>(w)), HasSubstr("sparse way: visits only"));
}

TEST(SparseRows, StaySparseThroughABroadcast) {
  constexpr auto derived = grad<1>([](auto X, auto w) { return sum(exp(row_sum(X * w))); });
  const Sparse x = thinned(matrix(41, 9, 1), 0.2);
  const auto w = vector(9, 2);
  const auto X = tensor<double, Default::Space>(x, Layout::row_major);
  EXPECT_TRUE(all_close(derived(X, tensor<double>(w)), matmul(transpose(x), exp(matmul(x, w)))));
  EXPECT_THAT(derived.explain(X, tensor<double>(w)), HasSubstr("sparse way: visits only"));
}

}  // namespace
}  // namespace weft::test
