#include <mpi/ranks.hpp>

namespace weft::test {
namespace {

/// On the ranks, `Program` is traced. As the reference, the gradients are written out.
template <class Program, class ByHand>
struct Either {
  template <class... X>
  constexpr auto operator()(const X&... x) const {
    return std::conditional_t<(detail::Traced<X> && ...), Program, ByHand>{}(x...);
  }
};

template <class Program, class ByHand>
Either<Program, ByHand> either(Program, ByHand) {
  return {};
}

TEST(DistributedDerivatives, SumTheGradientsOfReplicatedArguments) {
  const auto loss = [](auto X, auto y, auto w) { return mean(exp(matmul(X, w) - y)); };
  const auto program = either(value_and_grad<1, 2>(loss), [](auto X, auto y, auto w) {
    const auto terms = exp(matmul(X, w) - y) / 41;
    return std::tuple{sum(terms), 0 - terms, matmul(transpose(X), terms)};
  });
  // One counts the rows, for the mean.
  EXPECT_EQ(expect_right_on_ranks(program, Cut(matrix(41, 7, 1)), Cut(vector(41, 2)), vector(7, 3)), 2);
  expect_right_on_ranks(program, Cut(thinned(matrix(41, 7, 1), 0.3)), Cut(vector(41, 2)), vector(7, 3));
}

TEST(DistributedDerivatives, OfAMatrixOfWeightsTakeOneCollective) {
  const auto program = either(grad<2>([](auto X, auto Y, auto W) { return sum(exp(matmul(X, W)) * Y); }),
                              [](auto X, auto Y, auto W) { return matmul(transpose(X), exp(matmul(X, W)) * Y); });
  EXPECT_EQ(expect_right_on_ranks(program, Cut(matrix(41, 7, 1)), Cut(matrix(41, 3, 2)), matrix(7, 3, 3)), 1);
}

TEST(DistributedDerivatives, GatherForAnExtentOfOneAlongTheRows) {
  const auto program =
      either(grad<1>([](auto x, auto b) { return sum(x * b * b); }), [](auto x, auto b) { return col_sum(2 * x * b); });
  expect_right_on_ranks(program, Cut(matrix(4, 3, 1)), matrix(1, 3, 2));
  const auto block = block_of<double>(Cut(matrix(4, 3, 1)), cuts_of(4)[0], Layout::row_major);
  EXPECT_THAT(fuse(program).explain(block, tensor<double>(matrix(1, 3, 2))), testing::HasSubstr("gathers the rows"));
}

TEST(DistributedDerivatives, GoOnFromTheGradientOfAnExtentOfOne) {
  const auto step =
      either([](auto x, auto b) { return b - grad<1>([](auto p, auto q) { return sum(p * q * q); })(x, b); },
             [](auto x, auto b) { return b - (b.cols() == 1 ? row_sum(2 * x * b) : col_sum(2 * x * b)); });
  expect_right_on_ranks(step, Cut(matrix(5, 3, 1)), Cut(matrix(5, 1, 2)));
  expect_right_on_ranks(step, Cut(matrix(5, 3, 1)), matrix(1, 3, 2));
}

/// The result of `program` on the ranks' blocks of two matrices has their rows of its result on all.
void expect_as_on_one_process(auto program, const Values<2>& a, const Values<2>& b) {
  const reference::Array expected = values_of(program(tensor<double>(a), tensor<double>(b)));
  for (const Range cut : cuts_of(a.rows())) {
    const auto own =
        program(block_of<double>(Cut(a), cut, Layout::row_major), block_of<double>(Cut(b), cut, Layout::row_major));
    EXPECT_TRUE(all_close(values_of(own.local()), rows_in(expected, cut), tolerance<double>));
  }
}

TEST(DistributedDerivatives, SumAnExtentOfOneBetweenHalos) {
  constexpr auto loss = [](auto u, auto k) { return sum(k * shift(u * u, 1, Axis{0}, 0.5)); };
  constexpr auto step = fuse([](auto u, auto k) { return roll(grad(decltype(loss){})(u, k), 1, Axis{0}); });
  expect_as_on_one_process(step, matrix(7, 1, 1), matrix(7, 3, 2));
  const auto block = block_of<double>(Cut(matrix(7, 3, 1)), cuts_of(7)[0], Layout::row_major);
  EXPECT_THAT(step.explain(block, block), testing::HasSubstr("halos"));
}

TEST(DistributedDerivatives, ShareATieAndRunBackAcrossTheRanks) {
  constexpr auto f = [](auto x) { return cumsum(x, Axis{0}) * col_max(x) + shift(x, 1, Axis{0}, edge); };
  const auto x = matrix_of(5, 2, {3, 0, 1, 2, 3, 1, 0, 2, 3, 2});
  expect_as_on_one_process(fuse([](auto a, auto u) { return vjp(decltype(f){})(a, along(u)); }), x, matrix(5, 2, 2));
  expect_as_on_one_process(fuse([](auto a, auto v) { return jvp(decltype(f){})(a, along(v)); }), x, matrix(5, 2, 2));
}

TEST(DistributedDerivatives, OfStencilsAreThoseOfOneProcess) {
  constexpr auto force = grad([](auto u) {
    const auto rise = roll(u, -1, Axis{0}) - u;
    return sum(rise * rise * u);
  });
  const auto u = matrix(11, 3, 1);
  const reference::Array expected = values_of(force(tensor<double>(u)));
  for (const Range cut : cuts_of(11)) {
    const auto block = block_of<double>(Cut(u), cut, Layout::row_major);
    EXPECT_TRUE(all_close(values_of(force(block).local()), rows_in(expected, cut), tolerance<double>));
    EXPECT_THAT(force.explain(block), testing::HasSubstr("halos"));
  }
}

}  // namespace
}  // namespace weft::test
