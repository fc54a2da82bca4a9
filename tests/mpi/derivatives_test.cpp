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

TEST(DistributedDerivatives, GatherForAnExtentOfOneAlongTheRows) {
  const auto program =
      either(grad<1>([](auto x, auto b) { return sum(x * b * b); }), [](auto x, auto b) { return col_sum(2 * x * b); });
  expect_right_on_ranks(program, Cut(matrix(4, 3, 1)), matrix(1, 3, 2));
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
