#include <derivatives/differences.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace weft::test {
namespace {

// A central difference is off by about the square of its step, and by the rounding error over the step.
constexpr double step = 1e-6, allowed = 2e-7;

Point moved(Point x, const Point& direction, double distance) {
  for (std::size_t a = 0; a < x.size(); ++a) {
    for (std::size_t i = 0; i < x[a].size(); ++i) x[a][i] += distance * direction[a][i];
  }
  return x;
}

Point difference(const Mapping& f, const Point& at, const Point& direction) {
  Point rise = moved(f(moved(at, direction, step)), f(moved(at, direction, -step)), -1);
  for (auto& values : rise) {
    for (double& value : values) value /= 2 * step;
  }
  return rise;
}

double dot(const Point& a, const Point& b) {
  double sum = 0;
  for (std::size_t r = 0; r < a.size(); ++r) sum = std::inner_product(a[r].begin(), a[r].end(), b[r].begin(), sum);
  return sum;
}

void expect_near(const Point& actual, const Point& expected, const char* what) {
  for (std::size_t a = 0; a < expected.size(); ++a) {
    double largest = 1;
    for (const double value : expected[a]) largest = std::max(largest, std::abs(value));
    EXPECT_THAT(actual[a], testing::Pointwise(testing::DoubleNear(allowed * largest), expected[a])) << what << a;
  }
}

}  // namespace

std::vector<double> uniform(Index count, unsigned seed, double low, double high) {
  std::mt19937 bits(seed);
  std::vector<double> values(count);
  for (double& value : values) value = low + (high - low) * std::ldexp(static_cast<double>(bits()), -32);
  return values;
}

void expect_tangents(const Mapping& f, const Point& at, const Point& direction, const Point& tangents) {
  expect_near(tangents, difference(f, at, direction), "the tangent of result ");
}

void expect_gradients(const Mapping& f, const Point& at, const Point& cotangents, const Point& gradients) {
  Point unit = moved(at, at, -1), expected = unit;
  for (std::size_t a = 0; a < at.size(); ++a) {
    for (std::size_t i = 0; i < at[a].size(); ++i) {
      unit[a][i] = 1;
      expected[a][i] = dot(difference(f, at, unit), cotangents);
      unit[a][i] = 0;
    }
  }
  expect_near(gradients, expected, "the gradient by argument ");
}

}  // namespace weft::test
