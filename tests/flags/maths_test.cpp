// The results of programs that a user's flags have compiled, against the standard library in long double.
#include "programs.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

namespace weft::test {
namespace {

using Real = long double;
using testing::Each;
using testing::ElementsAre;
using testing::IsNan;

template <class T>
bool within_ulps(T got, Real exact, Real ulps) {
  return got == static_cast<T>(exact) || (std::isnan(got) && std::isnan(exact)) ||
         std::abs(got - exact) <= ulps * std::exp2(std::logb(exact)) * std::numeric_limits<T>::epsilon();
}

template <class T>
void check_elementwise() {
  const std::vector<T> special = {0, 0.5, 1, static_cast<T>(2.6), -3, 80, -80, 1e30F, INFINITY, -INFINITY, NAN};
  std::vector<T> a, b;
  for (const T first : special) {
    a.insert(a.end(), special.size(), first);
    b.insert(b.end(), special.begin(), special.end());
  }
  for (int i = -500; i <= 500; ++i) {
    a.push_back(static_cast<T>(i) / 167);
    b.push_back(static_cast<T>(i % 17) / 3);
  }
  const auto results = elementwise_results(a, b);
  const auto check = [&](const char* name, Real ulps, const std::function<Real(Real, Real)>& exact) {
    for (std::size_t i = 0; i < a.size(); ++i) {
      const T got = results.at(name).at(i);
      const Real wanted = exact(a[i], b[i]);
      ASSERT_TRUE(std::isinf(wanted) ? got == wanted : within_ulps(got, wanted, ulps))
          << name << " of " << a[i] << " and " << b[i] << " is " << got << ", not " << wanted;
    }
  };
  check("exp", 4, [](Real x, Real) { return std::exp(x); });
  check("sigmoid", 4, [](Real x, Real) { return 1 / (1 + std::exp(-x)); });
  check("rsqrt", 2, [](Real x, Real) { return 1 / std::sqrt(x); });
  check("divide", 0, [](Real x, Real y) { return static_cast<T>(x) / static_cast<T>(y); });
  check("absorb", 0, [](Real x, Real) { return static_cast<T>(x) + T{0x1p60} - T{0x1p60}; });
  check("cancel", 0, [](Real x, Real y) { return std::isfinite(x) && std::isfinite(y) ? 0 : NAN; });
  check("maximum", 0, [](Real x, Real y) { return std::isnan(y) ? y : std::max(x, y); });
  check("isnan", 0, [](Real x, Real) { return std::isnan(x) ? 0 : x; });
  check("isnan_of_log", 0, [](Real x, Real y) { return x >= 0 ? y : 1; });
  check("less", 0, [](Real x, Real y) { return std::isunordered(x, y) ? 7 : std::min(x, y); });
  check("equal", 0, [](Real x, Real y) { return !std::isnan(x) && x != y ? x : 7; });
  check("sign", 0, [](Real x, Real) { return x > 0 ? 1 : x < 0 ? -1 : x; });
  check("cast", 0, [](Real x, Real) { return x >= 3 ? x : 7; });
  check("tanh", 4, [](Real x, Real) { return std::tanh(x); });
  check("log", 4, [](Real x, Real) { return std::log(x); });
  check("pow", 4, [](Real x, Real y) { return std::pow(x, y); });
  check("sin", 4, [](Real x, Real) { return std::sin(x); });
  check("floor", 0, [](Real x, Real) { return std::floor(x); });
}

TEST(Flags, Elementwise) {
  check_elementwise<float>();
  check_elementwise<double>();
}

// Short rows go through a CPU side by side, and long ones one at a time.
TEST(Flags, Rows) {
  for (const int n : {4, 1000}) {
    std::vector<float> x;
    const auto add_row = [&](float even, float odd) {
      for (int j = 0; j < n; ++j) x.push_back(j % 2 == 0 ? even : odd);
    };
    add_row(15000.3F, 15000.3F);
    add_row(3e19F, -4e19F);
    add_row(1, NAN);
    add_row(-INFINITY, -INFINITY);
    add_row(-30, -30);
    x.back() = 0;
    const auto results = row_results(x, n);
    EXPECT_THAT(results.at("max"), ElementsAre(15000.3F, 3e19F, IsNan(), -INFINITY, 0));
    EXPECT_THAT(results.at("min"), ElementsAre(15000.3F, -4e19F, IsNan(), -INFINITY, -30));
    const auto& total = results.at("logsumexp");
    EXPECT_THAT(std::vector(total.begin() + 1, total.end() - 1), ElementsAre(3e19F, IsNan(), -INFINITY));
    EXPECT_TRUE(within_ulps(total.back(), (n - 1) * std::exp(-30.0L), 40)) << total.back();
    const auto &layer = results.at("layer_norm"), &rms = results.at("rms_norm");
    EXPECT_THAT(std::vector(layer.begin(), layer.begin() + n), Each(0));
    EXPECT_NEAR(layer.at(n), 1, 1e-5);
    EXPECT_NEAR(rms.at(n + 1), -1.1313708, 1e-5);
  }
}

TEST(Flags, Complex) {
  using Z = std::complex<double>;
  const auto results = complex_results({Z(-4, -0.0), Z(INFINITY, INFINITY), Z(1, NAN), Z(3e300, 4e300)});
  EXPECT_EQ(results.at("sqrt")[0], Z(0, -2));
  EXPECT_EQ(results.at("tanh")[1], Z(1, 0));
  EXPECT_EQ(results.at("isnan")[2], Z(0));
  EXPECT_LT(std::abs(results.at("reciprocal")[3] * 1e300 - Z(0.12, -0.16)), 1e-15);
}

}  // namespace
}  // namespace weft::test
