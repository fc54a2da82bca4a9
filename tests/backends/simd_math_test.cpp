// The maths functions of a CPU, called directly, against the standard library in long double.
#include <weft/backends/simd_math/functions.hpp>

#ifndef WEFT_GPU_COMPILER
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cfenv>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <string>
#include <vector>

namespace weft::detail::simd_math {
namespace {

using Exact = long double;

template <class T>
constexpr int width = simd_bytes / sizeof(T);
template <class T>
using Register = Pack<T, width<T>>;

/// A function of one operand ignores its second.
template <class T>
struct Case {
  std::string name;
  Register<T> (*of)(Register<T>, Register<T>);
  Exact (*exact)(Exact, Exact);
  T (*standard)(T, T);
  double ulps;
  bool is_binary;

  T alone(T x, T y = 0) const { return of(broadcast<width<T>>(x), broadcast<width<T>>(y))[0]; }
};

template <class T>
T sign_of(T x) {
  return std::isnan(x) ? x : x == 0 ? 0 : std::copysign(T{1}, x);
}

template <class T>
T log_of_sum(T a, T b) {
  if (a == b) return a + std::numbers::ln2_v<T>;
  return std::isunordered(a, b) ? a + b : std::max(a, b) + std::log1p(std::exp(-std::fabs(a - b)));
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_CASE(name, ulps, is_binary, value, reference)                                    \
  Case<T> {                                                                                   \
    name, [](Register<T> x, [[maybe_unused]] Register<T> y) -> Register<T> { return value; }, \
        [](Exact x, [[maybe_unused]] Exact y) { return reference; },                          \
        [](T x, [[maybe_unused]] T y) { return reference; }, ulps, is_binary                  \
  }
#define WEFT_UNARY(F, name) WEFT_CASE(#name, 4, false, of_packs<F>(x), std::name(x))
#define WEFT_ROUNDING(side, name) \
  WEFT_CASE(#name, 0, false, Register<T>{{math::rounded<math::Towards::side>(x.raw)}}, std::name(x))
// NOLINTEND(bugprone-macro-parentheses)

template <class T>
std::vector<Case<T>> cases() {
  return {
      WEFT_ROUNDING(nearest, rint),
      WEFT_ROUNDING(below, floor),
      WEFT_ROUNDING(above, ceil),
      WEFT_ROUNDING(zero, trunc),
      WEFT_CASE("sign", 0, false, Register<T>{{math::sign(x.raw)}}, sign_of(x)),
      WEFT_CASE("copysign", 0, true, Register<T>{{math::copysign(x.raw, y.raw)}}, std::copysign(x, y)),
      WEFT_CASE("exp", 2, false, Register<T>{{math::exp(x.raw)}}, std::exp(x)),
      WEFT_UNARY(Expm1, expm1),
      WEFT_UNARY(Exp2, exp2),
      WEFT_UNARY(Sinh, sinh),
      WEFT_UNARY(Cosh, cosh),
      WEFT_UNARY(Tanh, tanh),
      WEFT_UNARY(Log, log),
      WEFT_UNARY(Log2, log2),
      WEFT_UNARY(Log10, log10),
      WEFT_UNARY(Log1p, log1p),
      WEFT_UNARY(Asinh, asinh),
      WEFT_UNARY(Acosh, acosh),
      WEFT_UNARY(Atanh, atanh),
      WEFT_CASE("logaddexp", 4, true, of_packs<LogAddExp>(x, y), log_of_sum(x, y)),
      WEFT_CASE("pow", 1.5, true, of_packs<Pow>(x, y), std::pow(x, y)),
      WEFT_UNARY(CubeRoot, cbrt),
      WEFT_CASE("hypot", 4, true, of_packs<Hypotenuse>(x, y), std::hypot(x, y)),
      WEFT_UNARY(Erf, erf),
      WEFT_UNARY(Erfc, erfc),
      WEFT_UNARY(Sin, sin),
      WEFT_UNARY(Cos, cos),
      WEFT_UNARY(Tan, tan),
      WEFT_UNARY(Asin, asin),
      WEFT_UNARY(Acos, acos),
      WEFT_UNARY(Atan, atan),
      WEFT_CASE("atan2", 4, true, of_packs<Atan2>(x, y), std::atan2(x, y)),
      WEFT_CASE("lgamma", 4, false, of_packs<LogGamma>(x), std::lgamma(x)),
  };
}

#undef WEFT_ROUNDING
#undef WEFT_UNARY
#undef WEFT_CASE

template <class T>
Case<T> named(const std::string& name) {
  const auto all = cases<T>();
  return *std::ranges::find(all, name, &Case<T>::name);
}

template <class T>
auto bits_of(T x) {
  return with_bits_of<typename math::BitsIn<T>::type>(x);
}

/// Zeros, infinities and NaN, the ends of the range, and where some function changes its way.
template <class T>
std::vector<T> landmarks() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> all = {0, Limits::denorm_min(), Limits::min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()};
  const double log_of_max = std::log(Limits::max()), log_of_least = -std::log(Limits::denorm_min());
  for (const double x :
       {0.25,  0.34657359, 0.41421356,   0.5,    0.70710678, 0.78539816, 1.,     1.41421356, 1.5,    2.,      2.5,
        3.,    4.,         6.,           10.,    20.,        27.,        88.,    128.,       150.,   709.,    1024.,
        1075., log_of_max, log_of_least, 0x1p17, 0x1p23,     0x1p40,     0x1p52, 0x1p60,     0x1p64, 0x1p100, 0x1p120})
    all.push_back(static_cast<T>(x));
  for (std::size_t i = 0, count = all.size(); i < count; ++i) all.push_back(-all[i]);
  return all;
}

/// Pairs of operands, in random order, that fill whole registers.
template <class T>
std::vector<std::array<T, 2>> operands(bool is_binary) {
  using Limits = std::numeric_limits<T>;
  std::mt19937_64 random(1);
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  const auto sized = [&](double low, double high) {
    return static_cast<T>((random() % 2 == 0 ? 1 : -1) * std::exp2(between(low, high)));
  };
  const auto any = [&] { return sized(Limits::min_exponent - Limits::digits, Limits::max_exponent - 0.001); };
  const std::vector<T> marks = landmarks<T>();
  std::vector<std::array<T, 2>> all;
  for (const T x : marks) {
    for (const T y : is_binary ? marks : std::vector<T>{0}) all.push_back({x, y});
    for (const T end : {Limits::lowest(), Limits::max()}) all.push_back({std::nextafter(x, end), sized(-2, 2)});
  }
  for (int i = 0; i < 2000; ++i) {
    all.push_back({any(), any()});
    all.push_back({sized(-8, 11), sized(-8, 11)});
    all.push_back({sized(-2, 2), std::rint(sized(0, 6))});
    all.push_back({marks[random() % marks.size()] * (1 + sized(-Limits::digits, -1)), sized(-2, 2)});
    all.push_back({static_cast<T>(std::rint(sized(0, 44)) * std::numbers::pi_v<Exact> / 2), sized(-2, 2)});
    // Powers over the whole range, which multiply the error of a logarithm most.
    const T base = 1 + sized(-12, -1);
    all.push_back({base, static_cast<T>(between(-1.2, 1.1) * Limits::max_exponent / std::log2(base))});
  }
  std::ranges::shuffle(all, random);
  all.resize((all.size() / width<T> + 1) * width<T>, {1, 1});
  return all;
}

template <class T>
Exact ulp_of(Exact x) {
  using Limits = std::numeric_limits<T>;
  return std::ldexp(Exact{Limits::epsilon()}, std::max(std::ilogb(x), Limits::min_exponent - 1));
}

/// In ulp. Signs, zeros, infinities and NaN must be just right.
template <class T>
Exact error_of(T got, Exact exact) {
  if (std::isnan(exact) || std::isnan(got)) return std::isnan(exact) && std::isnan(got) ? 0 : INFINITY;
  if (bits_of(got) == bits_of(static_cast<T>(exact))) return 0;
  if (exact == 0 || std::isinf(exact) || std::signbit(got) != std::signbit(exact)) return INFINITY;
  return std::abs(got - exact) / ulp_of<T>(exact);
}

/// Which of the flags that programs trap are set. It clears them.
int take_flags() {
  const int flags = std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  if (flags != 0) std::feclearexcept(flags);
  return flags;
}

template <class T>
void check(const Case<T>& f, const std::vector<std::array<T, 2>>& all) {
  for (std::size_t first = 0; first < all.size(); first += width<T>) {
    Register<T> xs{}, ys{};
    for (int i = 0; i < width<T>; ++i) xs.set(i, all[first + i][0]), ys.set(i, all[first + i][1]);
    take_flags();
    const Register<T> results = f.of(xs, ys);
    const int raised = take_flags();
    int allowed = 0;
    for (int i = 0; i < width<T>; ++i) {
      const T x = xs[i], y = ys[i], got = results[i];
      const auto what = [&] { return testing::Message() << f.name << " of " << x << ", " << y << " is " << got; };
      take_flags();
      const T alone = f.alone(x, y);
      const int own = take_flags();
      f.standard(x, y);
      const int wanted = take_flags();
      allowed |= wanted;
      // The standard way to logaddexp overflows in the difference of huge operands.
      ASSERT_EQ(own, f.name == "logaddexp" ? 0 : wanted) << what();
      ASSERT_EQ(bits_of(got), bits_of(alone)) << what();
      const Exact exact = f.exact(x, y);
      if (const Exact most = std::max(x, y); f.name == "logaddexp" && std::isfinite(exact) && most < 0) {
        ASSERT_LE(std::abs(got - exact), f.ulps * ulp_of<T>(std::max(-most, exact - most))) << what();
      } else {
        ASSERT_LE(error_of(got, exact), f.ulps) << what() << ", not " << exact;
      }
    }
    ASSERT_EQ(raised & ~allowed, 0) << f.name << " beside " << xs[0];
  }
}

template <class T>
class SimdMath : public testing::Test {};
using RealTypes = testing::Types<float, double>;
TYPED_TEST_SUITE(SimdMath, RealTypes);

TYPED_TEST(SimdMath, HasTheValuesAndFlagsOfTheStandardLibraryWhateverTheNeighbours) {
  const auto singles = operands<TypeParam>(false), pairs = operands<TypeParam>(true);
  for (const auto& f : cases<TypeParam>()) check(f, f.is_binary ? pairs : singles);
}

TYPED_TEST(SimdMath, GivesTheSameBitsAloneInPacksOfAnySizeAndInStep) {
  using T = TypeParam;
  constexpr int n = width<T>;
  for (int first = -3; first < 3000; first += 2 * n) {  // Only the first registers have unusual elements.
    T xs[2 * n];
    for (int i = 0; i < 2 * n; ++i) xs[i] = static_cast<T>(first + i) / 777;
    decltype(Register<T>::raw) in_step[] = {load_pack<n>(xs).raw, load_pack<n>(xs + n).raw};
    InStep<Log>::each(in_step);
    Pack<T, 2 * n> wide;
    for (int i = 0; i < 2 * n; ++i) wide.set(i, xs[i]);
    const auto of_wide = of_packs<Log>(wide);
    for (int i = 0; i < 2 * n; ++i) {
      const auto alone = bits_of(of_packs<Log>(load_pack<1>(xs + i))[0]);
      ASSERT_EQ(bits_of(of_packs<Log>(load_pack<2>(xs + i - i % 2))[i % 2]), alone) << xs[i];
      ASSERT_EQ(bits_of(of_wide[i]), alone) << xs[i];
      ASSERT_EQ(bits_of<T>(in_step[i / n][i % n]), alone) << xs[i];
    }
  }
}

TYPED_TEST(SimdMath, IsExactWhereUsersCountOnIt) {
  using T = TypeParam;
  const auto pow = named<T>("pow"), cbrt = named<T>("cbrt"), hypot = named<T>("hypot");
  const auto exp2 = named<T>("exp2"), log2 = named<T>("log2"), log10 = named<T>("log10");
  for (int k = std::numeric_limits<T>::min_exponent - 20; k < std::numeric_limits<T>::max_exponent; ++k) {
    const T power = std::ldexp(T{1}, k), exponent = static_cast<T>(k);
    ASSERT_EQ(exp2.alone(exponent), power);
    ASSERT_EQ(pow.alone(2, exponent), power);
    ASSERT_EQ(log2.alone(power), exponent);
  }
  for (int k = -37; k <= 38; ++k) ASSERT_EQ(log10.alone(static_cast<T>(std::pow(10.0L, k))), static_cast<T>(k));
  for (T x = 1; x <= 255; ++x) {
    T power = 1;
    for (T k = 0; power < 1 / std::numeric_limits<T>::epsilon() && k < 60; ++k, power *= -x) {
      if (std::abs(power) < 1 / std::numeric_limits<T>::epsilon()) {
        ASSERT_EQ(pow.alone(-x, k), power) << x;
      }
    }
    ASSERT_EQ(pow.alone(x * x, 0.5), x);
    ASSERT_EQ(cbrt.alone(x * x * x), x);
    ASSERT_EQ(hypot.alone(3 * x, 4 * x), 5 * x);
  }
  for (const char* name : {"cos", "cosh", "erfc"}) EXPECT_EQ(named<T>(name).alone(0), 1) << name;
  for (const char* name : {"tanh", "erf"}) EXPECT_EQ(named<T>(name).alone(25), 1) << name;
  EXPECT_EQ(named<T>("atan2").alone(0, -1), std::numbers::pi_v<T>);
  EXPECT_EQ(named<T>("acos").alone(-1), std::numbers::pi_v<T>);
  EXPECT_EQ(named<T>("asin").alone(1), std::numbers::pi_v<T> / 2);
  EXPECT_EQ(named<T>("atan").alone(1), std::numbers::pi_v<T> / 4);
}

}  // namespace
}  // namespace weft::detail::simd_math
#endif
