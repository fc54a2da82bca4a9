// Programs that trap on a zero, where a schedule has padding or idle steps. expect_right() sets the traps, so all other
// cases on the host's cores run under them too.
#include <ops/harness.hpp>

namespace weft::test {
namespace {

TEST(TrapsDeathTest, AreSetByTheHarnessAndSprungByInvalidData) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [] {
    const auto x = tensor<double, Host::Space>(matrix(2, 5, 1, -2, -1));
    const Traps traps;
    Host::run([](auto a) { return log(a); }, x);
  };
  EXPECT_DEATH(run(), "");
}

TEST(Traps, PaddingRaisesNoFlag) {
  constexpr auto program = [](auto a, auto b) {
    auto q = log(a) / b;
    return std::tuple{q, row_sum(1 / b), col_sum(rsqrt(a)), sum(q), 1 / (col_index(a) - row_max(col_index(a)) - 1)};
  };
  constexpr auto elementwise = [](auto a, auto b) { return log(a) / b; };
  for (const Layout layout : layouts) {
    for (const auto& [m, n] : {std::pair{1, 5}, {5, 1}, {3, 3}, {19, 7}, {4, 101}, {301, 131}}) {
      expect_right<double, Host>(layout, elementwise, matrix(m, n, 1, 1, 2), matrix(m, n, 2, 1, 2));
      expect_right<float, Host>(layout, program, matrix(m, n, 1, 1, 2), matrix(m, n, 2, 1, 2));
    }
  }
}

TEST(Traps, RowsThatAnOperandLacksRaiseNoFlag) {
  constexpr auto program = [](auto a, auto b, auto w) {
    return std::tuple{log(row_sum(a * w)), 1 / row_sum(b * w), row_sum(w)};
  };
  expect_right<double, Host>(program, matrix(2, 40, 1, 1, 2), matrix(3001, 40, 2, 1, 2), matrix(1, 40, 3, 1, 2));
}

TEST(Traps, StepsThatWaitForAGemmRaiseNoFlag) {
  constexpr auto program = [](auto x, auto v) {
    auto p = matmul(log(x), v);
    return matmul(transpose(x), log(p) / row_sum(p) + log(row_max(p)));
  };
  expect_right<double, Host>(program, matrix(45, 203, 1, 2, 3), matrix(203, 19, 2, 1, 2));
}

// NumPy has no warning for any of these.
TEST(Traps, NanAndInfinityPassQuietly) {
  constexpr auto program = [](auto x) {
    return std::tuple{exp(x),  sigmoid(x), abs(x), sign(x),    maximum(x, 0), x > 0,
                      x <= 1., row_max(x), min(x), col_min(x), row_argmax(x), cummax(x)};
  };
  constexpr auto without_scan = [](auto x) { return std::tuple{row_max(exp(x)), row_sum(x >= 0)}; };
  for (const Index n : {3, 75}) {
    auto x = matrix(9, n, 1);
    x.values[1] = nan, x.values[n] = inf, x.values[3 * n - 1] = -inf;
    const auto X = tensor<float, Host::Space>(x);
    const auto [all_steps, abreast] = [&] {
      const Traps traps;
      return std::pair{Host::run(program, X), Host::run(without_scan, X)};
    }();
    EXPECT_TRUE(all_close(std::get<0>(all_steps), exp(x)));
    EXPECT_TRUE(all_close(std::get<0>(abreast), row_max(exp(x))));
  }
}

}  // namespace
}  // namespace weft::test
