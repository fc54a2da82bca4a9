// Ties, kinks and extreme inputs, where differences tell nothing.
#include <derivatives/differences.hpp>
#include <derivatives/interpreter.hpp>

#include <cmath>
#include <limits>

namespace weft::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using Numbers = std::vector<double>;

constexpr double infinity = std::numeric_limits<double>::infinity();

auto host_vector(const Numbers& values) {
  return tensor_with<Kokkos::HostSpace>(std::array{std::ssize(values)}, values);
}

template <class F>
struct Summed {
  constexpr auto operator()(auto... x) const { return sum(F{}(x...)); }
};

/// The gradient of the sum of F by its first argument.
template <class F, class... More>
Numbers slope(F, const Numbers& x, const More&... more) {
  return point_of(Interpreted::run(grad(Summed<F>{}), host_vector(x), more...))[0];
}

auto is_about(double value) { return DoubleNear(value, 1e-13 * std::abs(value)); }

// The expected values are those of JAX 0.7.
TEST(Kinks, FollowJax) {
  EXPECT_THAT(slope([](auto x) { return abs(x); }, {-2, -0.0, 0}), ElementsAre(-1, 1, 1));
  EXPECT_THAT(slope([](auto x) { return maximum(x, 1) + 10 * minimum(x, 2); }, {0, 1, 2, 3}),
              ElementsAre(10, 10.5, 6, 1));
  EXPECT_THAT(slope([](auto x, auto high) { return clamp(x, 1, high); }, {1, 2, 1, 1}, host_vector({2, 2, 1, 0})),
              ElementsAre(0.5, 0.5, 0.25, 0));
  EXPECT_THAT(slope([](auto x) { return max(x); }, {3, 1, 3, 3, 3}), ElementsAre(0.25, 0, 0.25, 0.25, 0.25));
  EXPECT_THAT(slope([](auto x, auto y) { return pow(x, y) + pow(y, x) + hypot(x, 0); }, {0, 2}, host_vector({1, 0})),
              ElementsAre(1.5, 1));
  EXPECT_THAT(slope([](auto x, auto xp, auto fp) { return interp(x, xp, fp); }, {-1, 0, 1, 2, 3},
                    host_vector({0, 1, 2}), host_vector({0, 3, 8})),
              ElementsAre(0, 3, 5, 5, 0));
}

TEST(Kinks, DifferFromJaxAsDocumented) {
  EXPECT_THAT(slope([](auto x, auto y) { return pow(x, y) + pow(y, x); }, {0}, host_vector({0})), ElementsAre(0));
  EXPECT_THAT(slope([](auto x) { return columns(cummax(x), 2, 3); }, {1, 1, 1}), ElementsAre(0.25, 0.25, 0.5));
}

TEST(Kinks, ANaNThatIsTheMaximumGoesToAll) {
  EXPECT_THAT(slope([](auto x) { return max(x); }, {1, std::nan(""), 3}), testing::Each(testing::IsNan()));
}

TEST(Kinks, EqualExtremesShareAlikeOnSeveralAxes) {
  const auto x = tensor_with<Kokkos::HostSpace>(std::array<Index, 3>{2, 2, 2}, {1, 0, 5, 0, 0, 1, 0, 0});
  constexpr auto f = [](auto a) { return 3 * sum(max(cumsum(a), Axes{0, 2})); };
  EXPECT_THAT(point_of(Interpreted::run(grad(f), x))[0], ElementsAre(2, 1, 3, 1.5, 1, 1, 0, 0));
}

TEST(Choices, AddNoNaNFromWhatTheyDrop) {
  constexpr auto root = [](auto x) { return where(x > 0, sqrt(x), 0); };
  EXPECT_THAT(slope(root, {-1, 0, 4}), ElementsAre(0, 0, 0.25));
  EXPECT_THAT(slope(grad(Summed<decltype(root)>{}), {-1, 0, 4}), ElementsAre(0, 0, -1.0 / 32));
  const auto x = host_vector({-1, 0, 4}), ones = host_vector({1, 1, 1});
  EXPECT_THAT(point_of(Interpreted::run([](auto a, auto v) { return jvp(decltype(root){})(a, along(v)); }, x, ones))[0],
              ElementsAre(0, 0, 0.25));
  EXPECT_THAT(slope([](auto a) { return sqrt(maximum(a, 0)); }, {-1, 4}), ElementsAre(0, 0.25));
  EXPECT_THAT(slope([](auto a) { return where(a > 0, a * log(a) / sqrt(a), 2 * a); }, {-1, 0, 1}),
              ElementsAre(2, 2, 1));
  EXPECT_THAT(slope([](auto a) { return columns(log(a), 1, 2); }, {0, 2}), ElementsAre(0, 0.5));
}

TEST(Choices, AddNoNaNThroughRecurrences) {
  constexpr auto smoothed = [](auto x) {
    return scan([](auto carry, auto a, auto root) { return 0.5 * (carry + where(a > 0, root, 0)); }, 0.0, Axis{0}, x,
                sqrt(x));
  };
  EXPECT_THAT(slope(smoothed, {-1, 4, 1}), ElementsAre(0, 0.1875, 0.25));
  EXPECT_THAT(slope([](auto x) { return cummax(sqrt(x)); }, {4, 0, 16}), ElementsAre(0.5, 0, 0.125));
  constexpr auto where_wet = [](auto r, auto d) { return where(d > 0, solve_tridiagonal(0.0, d, 0.0, r), 0); };
  EXPECT_THAT(slope(where_wet, {1, 1}, tensor_with<Kokkos::HostSpace>(std::array<Index, 2>{2, 2}, {0, 0, 2, 4})),
              ElementsAre(0.5, 0.25));
}

TEST(Choices, AFillHasNoTangent) {
  constexpr auto change = [](auto x, auto v) {
    return jvp([](auto a) { return sqrt(hstack(shift(a, 1, Axis{0}, 0.0), 0.0)); })(x, along(v));
  };
  EXPECT_THAT(point_of(Interpreted::run(change, host_vector({4, 1}), host_vector({1, 1})))[0], ElementsAre(0, 0.25, 0));
}

TEST(StopGradient, TellsStepsApart) {
  constexpr auto f = [](auto x) {
    return scan([](auto carry, auto a) { return carry * a; }, 1.0, Axis{0}, x) -
           scan([](auto carry, auto a) { return stop_gradient(carry) * a; }, 1.0, Axis{0}, x);
  };
  EXPECT_THAT(slope(f, {1, 2, 3}), ElementsAre(8, 3, 0));
}

TEST(StopGradient, HoldsOnlyItsOwnUseStill) {
  constexpr auto f = [](auto x) { return exp(x) * stop_gradient(exp(x)) + roll(stop_gradient(x), 1, Axis{0}) * x; };
  EXPECT_THAT(slope(f, {0, 1}), ElementsAre(2, is_about(std::exp(2))));
}

TEST(Nesting, KeepsEachVariableApart) {
  // d/dx of x * (d/dy of x + y at y = x) is 1. Taking y for x would give 2.
  constexpr auto f = [](auto x) { return x * grad<1>([](auto a, auto b) { return sum(a + b); })(x, x); };
  EXPECT_THAT(slope(f, {3}), ElementsAre(1));
}

TEST(ExtremeInputs, KeepTheirDigits) {
  EXPECT_THAT(slope([](auto x) { return sigmoid(x); }, {-800, -50, 50, 800}),
              ElementsAre(0, is_about(std::exp(-50)), is_about(std::exp(-50)), 0));
  EXPECT_THAT(slope([](auto x) { return logaddexp(x, 1e300); }, {-infinity, 1e300, 1.1e300}), ElementsAre(0, 0.5, 1));
  constexpr auto log_of_sum = [](auto x) { return logsumexp(x); };
  EXPECT_THAT(slope(log_of_sum, {1e308, -1e308, 1e308, -infinity}), ElementsAre(0.5, 0, 0.5, 0));
  EXPECT_THAT(slope(log_of_sum, {-1000, -1100}), ElementsAre(1, is_about(std::exp(-100))));
  EXPECT_THAT(slope([](auto x) { return softmax(x) * col_index(x); }, {1e4, -infinity, 1e4}),
              ElementsAre(-0.5, 0, 0.5));
}

TEST(ExtremeInputs, KeepTheSpreadAboutALargeMean) {
  EXPECT_THAT(slope([](auto x) { return layer_norm(x, 1e-4) * col_index(x); }, {1e308, 1e308, 1e308}),
              ElementsAre(is_about(-100), 0, is_about(100)));
  const Numbers close{0x1p52, 0x1p52 + 1, 0x1p52 + 1};
  const auto slopes = ElementsAre(is_about(-4.0 / 9), is_about(2.0 / 9), is_about(2.0 / 9));
  EXPECT_THAT(slope([](auto x) { return var(x); }, close), slopes);
  EXPECT_THAT(slope([](auto x, auto zero) { return row_var(per_col(x) + zero); }, close,
                    tensor_with<Kokkos::HostSpace>(std::array<Index, 2>{1, 1}, {0})),
              slopes);
  EXPECT_THAT(slope([](auto x) { return var(x); }, {1e308, 1e308}), ElementsAre(0, 0));
}

// Scaling x by s scales the gradient of a norm by 1 / s.
TEST(ExtremeInputs, OnlyScaleTheGradientsOfNorms) {
  constexpr auto f = [](auto x) { return (layer_norm(x, 0.0) + rms_norm(x, 0.0) + normalize(x)) * sin(col_index(x)); };
  const Numbers plain = slope(f, {1, -2, 4});
  for (const double s : {1e-300, 1e300}) {
    EXPECT_THAT(slope(f, {s, -2 * s, 4 * s}),
                ElementsAre(is_about(plain[0] / s), is_about(plain[1] / s), is_about(plain[2] / s)));
  }
}

}  // namespace
}  // namespace weft::test
