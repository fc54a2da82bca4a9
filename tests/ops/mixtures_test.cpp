// Mixtures of the vocabulary, of the kinds that Apache SystemDS fuses.
#include <ops/patterns.hpp>

namespace weft::test {
namespace {

TEST(Mixture, WeightsFromAColumn) {
  constexpr auto program = [](auto x, auto u, auto v, auto p) {
    auto xv = matmul(x, v);
    return std::tuple{matmul(transpose(x), u + 2 - u * xv),
                      matmul(transpose(x), per_row(u) + 2 - columns(p, 0, 1) * per_row(xv))};
  };
  expect_pattern(program, X, U, V, P);
}

TEST(Mixture, CountsOfMasks) {
  expect_pattern(
      [](auto x) {
        return std::tuple{col_sum(proportions(x) > 0.7), col_sum(proportions(x <= row_min(x)))};
      },
      signed_X);
}

TEST(Mixture, ProportionsOfMasks) {
  expect_pattern<float>(
      [](auto x, auto v) {
        return std::tuple{proportions(x >= v), where(x > 0, proportions(x), 0)};
      },
      X, V);
}

TEST(Mixture, SeveralMatrices) {
  constexpr auto program = [](auto x, auto y, auto z) {
    return std::tuple{row_sum(x) + row_sum(y), x / row_sum(minimum(minimum(x, y), z))};
  };
  expect_pattern(program, X, Y, Z);
}

TEST(Mixture, AChainOfRoundings) {
  expect_pattern(
      [](auto x, auto y) { return col_sum(maximum(7, floor(round(abs(minimum(sign(x + y), row_sum(x))))))); }, signed_X,
      Y);
}

TEST(Mixture, APositionAsANumber) {
  expect_pattern([](auto x) { return proportions(x - row_argmax(x)); }, X);
}

TEST(Mixture, TheFirstFewColumns) {
  expect_pattern([](auto x, auto p, auto q) { return matmul(transpose(x), columns(p, 0, 2) - columns(q, 0, 2)); }, X, P,
                 Y);
}

TEST(Mixture, FunctionsOfProportions) {
  constexpr auto program = [](auto x) {
    auto n = proportions(x);
    return std::tuple{1 / (1 - n), n * (1 - n), sigmoid(n)};
  };
  expect_pattern(program, X);
}

TEST(Mixture, SharedOperands) {
  expect_pattern([](auto x) { return ((x + 7) + (x - 7) + exp(x)) / (row_min(x) + 0.5); }, X);
}
TEST(Mixture, TheFirstMinimumByAScan) {
  expect_pattern([](auto x) { return 1 + row_sum(cumsum(x <= row_min(x)) == 0); }, X);
}
TEST(Mixture, AColumnBesideItsRow) {
  expect_pattern([](auto x) { return columns(x, 0, 1) - row_sum(x); }, X);
}
TEST(Mixture, OverTheCountOfNonzeros) {
  expect_pattern([](auto x) { return x / row_sum(x != 0); }, X);
}
TEST(Mixture, ThreeSideBySide) {
  expect_pattern([](auto x, auto y, auto z) { return hstack(proportions(x), y, z); }, X, Y, Z);
}

TEST(Mixture, LogicAndBits) {
  using reference::cast;
  constexpr auto program = [](auto x) {
    return std::tuple{logical_xor(floor(2 * x), row_sum(x) > 0),
                      cast<std::int32_t>(64 * x) & cast<std::int32_t>(8 * row_sum(x))};
  };
  expect_pattern(program, signed_X);
}

TEST(Mixture, Indices) {
  expect_pattern([](auto x) { return x * row_sum(x / (row_index(x) + 1) + col_index(x)); }, X);
}

TEST(Mixture, ThreeReductionsInARow) {
  constexpr auto program = [](auto x) {
    auto u = x / row_sum(x - 0.5);
    return sum(u / row_sum(abs(u / 2)));
  };
  expect_pattern(program, X);
}

TEST(Mixture, AVarianceInATotal) {
  expect_pattern([](auto x) { return sum(x + row_var(x)); }, X);
}

}  // namespace
}  // namespace weft::test
