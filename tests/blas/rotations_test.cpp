// rotg and rotmg, on the host and in tensors.
#include <blas/sample.hpp>

#include <array>
#include <cmath>

namespace weft::test {
namespace {

struct Givens {
  Wide r, z, c, s;
};

template <class T>
Givens givens(Wide f, Wide g, bool in_tensors) {
  T a = narrow<T>(f), b = narrow<T>(g), s = T(7);
  RealOf<T> c = 7;
  if (!in_tensors) {
    blas::rotg(a, b, c, s);
    return {wide(a), wide(b), wide(c), wide(s)};
  }
  const auto ta = in_tensor(a), tb = in_tensor(b), ts = in_tensor(s);
  const auto tc = in_tensor(c);
  blas::rotg(ta, tb, tc, ts);
  return {wide(ta.item()), wide(tb.item()), wide(tc.item()), wide(ts.item())};
}

/// From the definition, whose squares are in the range of long double.
Givens defined_givens(Wide a, Wide b, bool complex) {
  if (b == Wide()) return {a, 0, 1, 0};
  const long double norm = std::hypot(std::abs(a), std::abs(b));
  const bool a_leads = std::abs(a) > std::abs(b);
  const Wide lead = complex || a_leads ? a : b, phase = lead == Wide() ? 1 : lead / std::abs(lead);
  const Wide c = a / (phase * norm), s = phase * std::conj(b) / norm;
  return {phase * norm, complex ? b : a_leads ? s : c != Wide() ? 1.0L / c : 1, c, s};
}

template <class T>
class Rotg : public testing::Test {};
TYPED_TEST_SUITE(Rotg, BlasTypes, );

TYPED_TEST(Rotg, MatchesItsDefinitionAtEveryScale) {
  using T = TypeParam;
  using Limits = std::numeric_limits<RealOf<T>>;
  const long double root = std::sqrt(Limits::max());
  const long double scales[] = {0, 8 * Limits::denorm_min(), Limits::min(), 1 / root, 1, root, Limits::max() / 8};
  const std::vector<Wide> directions = eighths(2 * std::size(scales) * std::size(scales), 5, BlasComplex<T>);
  auto direction = directions.begin();
  for (const long double a_scale : scales) {
    for (const long double b_scale : scales) {
      const Wide a = wide(narrow<T>(*direction++ * a_scale)), b = wide(narrow<T>(*direction++ * b_scale));
      const Givens expected = defined_givens(a, b, BlasComplex<T>);
      const auto close = [](Wide x, Wide y) {
        return std::abs(x - y) <= 4 * Limits::epsilon() * std::abs(y) + 2 * Limits::denorm_min();
      };
      for (const bool in_tensors : {false, true}) {
        const Givens got = givens<T>(a, b, in_tensors);
        // 1 / c is no use as z once c underflows.
        const bool z_counts = BlasComplex<T> || a == Wide() || std::abs(expected.c) >= Limits::min();
        EXPECT_TRUE(close(got.r, expected.r) && close(got.c, expected.c) && close(got.s, expected.s) &&
                    (!z_counts || close(got.z, expected.z)))
            << a << ", " << b << " gave r " << got.r << ", z " << got.z << ", c " << got.c << ", s " << got.s;
      }
    }
  }
}

TEST(Rotg, DegenerateAndHugeInputs) {
  for (const bool in_tensors : {false, true}) {
    const auto r_c_s = [](const Givens& g) { return std::vector{g.r, g.c, g.s}; };
    EXPECT_TRUE(same_values(r_c_s(givens<double>(0, 0, in_tensors)), {0, 1, 0}));
    EXPECT_TRUE(same_values(r_c_s(givens<ComplexDouble>(2, 0, in_tensors)), {2, 1, 0}));
    EXPECT_DOUBLE_EQ(narrow<double>(givens<double>(1e308, 1e308, in_tensors).r), 1.4142135623730951e308);
    const Givens overflowing = givens<double>(1.7e308, 1.7e308, in_tensors);
    EXPECT_EQ(overflowing.r, infinite);
    EXPECT_DOUBLE_EQ(narrow<double>(overflowing.c), std::sqrt(0.5));
    EXPECT_TRUE(std::isnan(givens<double>(not_a_number, 1, in_tensors).c.real()));
    EXPECT_TRUE(std::isnan(givens<ComplexDouble>(1, {0, not_a_number}, in_tensors).c.real()));
  }
}

constexpr float unwritten = 77;

/// d1, d2, x1, and the five of param.
template <class T>
std::array<T, 8> modified_givens(long double d1, long double d2, long double x1, long double y1, bool in_tensors) {
  std::array<T, 8> v{T(d1), T(d2), T(x1), unwritten, unwritten, unwritten, unwritten, unwritten};
  if (!in_tensors) {
    blas::rotmg(v[0], v[1], v[2], T(y1), std::span(v).template last<5>());
    return v;
  }
  const Tensor<T, 1> t(Buffer<T>("t", v));
  blas::rotmg(t.slice(0), t.slice(1), t.slice(2), in_tensor(T(y1)), t.slice(Range{3, 8}));
  std::copy_n(t.host_read().data(), 8, v.begin());
  return v;
}

template <class T>
class Rotmg : public testing::Test {};
TYPED_TEST_SUITE(Rotmg, RealTypes, );

TYPED_TEST(Rotmg, KnownCases) {
  using T = TypeParam;
  using Values = std::array<T, 8>;
  constexpr T u = unwritten;
  for (const bool in_tensors : {false, true}) {
    const auto of = [&](auto... inputs) { return modified_givens<T>(static_cast<long double>(inputs)..., in_tensors); };
    EXPECT_EQ(of(0x1p30, 0x1p30, 2, 1), (Values{T(51.2), T(51.2), 10240, -1, 4096, -2048, 2048, 4096}));
    EXPECT_EQ(of(5, 10, 4, 1), (Values{T(5 / 1.125), T(10 / 1.125), 4.5, 0, u, -0.25, 0.5, u}));
    EXPECT_EQ(of(10, 5, 1, 4), (Values{T(5 / 1.125), T(10 / 1.125), 4.5, 1, 0.5, u, u, 0.25}));
    EXPECT_EQ(of(2, 3, 4, 0), (Values{2, 3, 4, -2, u, u, u, u}));
    EXPECT_EQ(of(0, 3, 4, 2), (Values{3, 0, 2, 1, 0, u, u, 2}));
    EXPECT_EQ(of(-1, 3, 4, 2), (Values{0, 0, 0, -1, 0, 0, 0, 0}));
    EXPECT_EQ(of(1, -1, 1, 2), (Values{0, 0, 0, -1, 0, 0, 0, 0}));

    // Rescaling these would never end.
    EXPECT_EQ(of(infinite, 1, 2, 1), (Values{T(infinite), 1, 2, 0, u, -0.5, 0, u}));
    EXPECT_EQ(of(1, infinite, 2, 1), (Values{T(infinite), 1, 1, 1, 0, u, u, 2}));
    // Here d1 x1^2 + d2 y1^2 cancels, so rounding decides between no rotation and one with huge weights.
    EXPECT_THAT(of(1, -0.0025854639471416256, 3, 59),
                testing::Each(testing::Truly([](T v) { return std::isfinite(v); })));
  }
}

TEST(RotmgInDouble, RescalesBeforeTheComponentCanOverflow) {
  double d1 = 0x1p-30, d2 = 0x1p-30, x1 = 0x1.8p1023;
  std::array<double, 5> param{};
  blas::rotmg(d1, d2, x1, 0x1.8p1023, param);
  EXPECT_EQ(x1, 0x1.8p1012);
}

TYPED_TEST(Rotmg, ZeroesTheSecondComponentAndKeepsTheWeightedForm) {
  using T = TypeParam;
  std::mt19937 random(6);
  const auto draw = [&](int range) {
    return wide(T(std::exp2(std::uniform_real_distribution<double>(-range, range)(random)))).real();
  };
  for (int round = 0; round < 300; ++round) {
    // Weights that need up to two rescalings, and components whose squares are often out of range.
    const long double scale = draw(std::numeric_limits<T>::max_exponent - 70);
    const long double d1 = draw(55), d2 = draw(55), x = T(scale * draw(8)), y = T(-scale * draw(8));
    SCOPED_TRACE(testing::Message() << d1 << ", " << d2 << ", " << x << ", " << y);
    const std::array<T, 8> v = modified_givens<T>(d1, d2, x, y, round % 2 == 0);
    const long double flag = v[3], e1 = v[0], e2 = v[1];
    const long double h11 = flag == 0 ? 1 : v[4], h21 = flag == 1 ? -1 : v[5];
    const long double h12 = flag == 1 ? 1 : v[6], h22 = flag == 0 ? 1 : v[7];
    const auto sum_is = [](long double a, long double b, long double sum) {
      return std::abs(a + b - sum) <= 8 * std::numeric_limits<T>::epsilon() * (std::abs(a) + std::abs(b));
    };
    ASSERT_TRUE(sum_is(h11 * x, h12 * y, v[2]) && sum_is(h21 * x, h22 * y, 0));
    ASSERT_TRUE(sum_is(e1 * h11 * h11, e2 * h21 * h21, d1) && sum_is(e1 * h12 * h12, e2 * h22 * h22, d2));
    ASSERT_TRUE(sum_is(e1 * h11 * h12, e2 * h21 * h22, 0));
    ASSERT_TRUE(std::min(e1, e2) >= 0x1p-24L && std::max(e1, e2) <= 0x1p24L);
  }
}

}  // namespace
}  // namespace weft::test
