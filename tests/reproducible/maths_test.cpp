// The portable maths functions against long double, on numbers of any bits.
#include <reproducible/outcomes.hpp>

#include <bit>
#include <cmath>
#include <limits>
#include <random>

namespace weft::test::same_bits {
namespace {

using Exact = long double;

/// Any bits, moderate numbers, whole ones and special ones.
template <class T>
std::vector<T> operands(unsigned seed) {
  using Limits = std::numeric_limits<T>;
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  const T special[] = {0, 1, 2, 3, 0.5, Limits::infinity(), Limits::quiet_NaN(), Limits::denorm_min(), Limits::max()};
  std::mt19937_64 random(seed);
  std::vector<T> values;
  for (const auto moderate : ragged(15'000, seed, 10).values) {
    const T sign = random() % 2 == 0 ? 1 : -1;
    values.insert(values.end(), {std::bit_cast<T>(static_cast<Bits>(random())), static_cast<T>(moderate),
                                 sign * special[random() % std::size(special)],
                                 static_cast<T>(static_cast<int>(random() % 400) - 200),
                                 std::bit_cast<T>(static_cast<Bits>(random()) >> 12)});
  }
  std::ranges::shuffle(values, random);
  return values;
}

template <class T>
bool is_within_4_ulp(T actual, Exact exact) {
  const auto nearest = static_cast<T>(exact);
  if (std::isnan(nearest) || std::isnan(actual)) return std::isnan(nearest) && std::isnan(actual);
  if (std::signbit(actual) != std::signbit(nearest)) return false;
  if (std::isinf(nearest)) return actual == nearest;
  return std::fabs(actual - exact) <=
         4 * Exact{std::fabs(nearest) - std::nextafter(std::fabs(nearest), nearest == 0 ? T{-1} : T{0})};
}

template <class T, class F>
void check(const char* name, Exact (*exact)(Exact, Exact)) {
  const std::vector<T> x = operands<T>(1), y = operands<T>(2);
  const auto results = Default::run(detail::Reproducing<F>(), Buffer<T>("x", x), Buffer<T>("y", y));
  for (std::size_t i = 0; const T actual : to_vector(results)) {
    ASSERT_TRUE(is_within_4_ulp(actual, exact(x[i], y[i])))
        << name << " of " << std::hexfloat << x[i] << " and " << y[i] << " is " << actual << ", not "
        << exact(x[i], y[i]);
    ++i;
  }
}

Exact log_of_sum(Exact a, Exact b) { return std::fmax(a, b) + std::log1p(a == b ? 1 : std::exp(-std::fabs(a - b))); }

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define WEFT_CHECK(expression, exact)                                               \
  {                                                                                 \
    constexpr auto f = [](auto x, [[maybe_unused]] auto y) { return expression; };  \
    const auto reference = [](Exact x, [[maybe_unused]] Exact y) { return exact; }; \
    check<float, decltype(f)>(#expression, reference);                              \
    check<double, decltype(f)>(#expression, reference);                             \
  }

TEST(PortableMaths, AreAccurateAndRightAtSpecialValues) {
  WEFT_CHECK(exp(x), std::exp(x))
  WEFT_CHECK(exp2(x), std::exp2(x))
  WEFT_CHECK(expm1(x), std::expm1(x))
  WEFT_CHECK(log(x), std::log(x))
  WEFT_CHECK(log1p(x), std::log1p(x))
  WEFT_CHECK(tanh(x), std::tanh(x))
  WEFT_CHECK(sigmoid(x), 1 / (1 + std::exp(-x)))
  WEFT_CHECK(sin(x), std::sin(x))
  WEFT_CHECK(cos(x), std::cos(x))
  WEFT_CHECK(pow(x, y), std::pow(x, y))
  WEFT_CHECK(hypot(x, y), std::hypot(x, y))
  WEFT_CHECK(logaddexp(abs(x), y), log_of_sum(std::fabs(x), y))
}

#undef WEFT_CHECK

}  // namespace
}  // namespace weft::test::same_bits
