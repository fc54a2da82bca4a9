// The routines that give one value, against plain loops.
#include <blas/sample.hpp>

#include <cmath>

namespace weft::test {
namespace {

long double taxicab(const Wide& x) { return std::abs(x.real()) + std::abs(x.imag()); }

/// A tensor whose value no routine gives, so that one which fails to write it shows.
template <class T>
Tensor<T, 0> unset() {
  return in_tensor(T(-12345));
}

template <class T>
class Reductions : public testing::Test {
 protected:
  static constexpr long double epsilon = std::numeric_limits<RealOf<T>>::epsilon();
};
TYPED_TEST_SUITE(Reductions, BlasTypes, );

TYPED_TEST(Reductions, DotAndDotc) {
  using T = TypeParam;
  for (const Placement& p : placements(sizeof(T))) {
    Sample<T> x(p.size, p.x_stride, p.offset, 1), y(p.size, p.y_stride, p.offset, 2);
    Wide plain, conjugated;
    for (Index i = 0; i < p.size; ++i) {
      plain += x[i] * y[i];
      conjugated += std::conj(x[i]) * y[i];
    }
    const auto s = unset<T>(), t = unset<T>();
    blas::dot(into(s), x.view(), y.view());
    blas::dotc(into(t), x.view(), y.view());
    const Wide u = wide(narrow<T>(plain)), c = wide(narrow<T>(conjugated));
    ASSERT_TRUE(same_values(
        {wide(blas::dot(x.view(), y.view())), wide(s.item()), wide(blas::dotc(x.view(), y.view())), wide(t.item())},
        {u, u, c, c}))
        << p;
  }
}

TEST(Reductions, ComplexProductsCancelBeforeTheyAddUp) {
  std::vector<ComplexDouble> values(64, {0x1p510, 0x1p510});
  for (std::size_t i = 0; i < values.size(); i += 2) values[i] = ComplexDouble(0x1p510, -0x1p510);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] *= i % 32 < 16 ? ComplexDouble(1) : ComplexDouble(0, 1);
  const Buffer<ComplexDouble> x("x", values);
  EXPECT_EQ(blas::dot(x, x), ComplexDouble(0));
}

TEST(Reductions, ChunksGrowOnceThereAreEnough) {
  constexpr Index n = (Index{32} << 20) / 8 + 6;  // Just over 1,024 chunks of the least size.
  std::vector<double> values(n);
  std::minstd_rand random(1);
  for (double& value : values) value = static_cast<double>(random() % 65) / 8 - 4;
  values[n - 3] = 5;
  long double sum = 0, squares = 0, crossed = 0;
  for (Index i = 0; i < n; ++i) {
    sum += std::abs(values[i]);
    squares += values[i] * values[i];
    crossed += values[i] * values[i ^ 1];
  }
  const Buffer<double> x("x", values);
  const auto z = x.device_read().reinterpret<const ComplexDouble>();
  EXPECT_EQ(blas::asum(x), sum);
  EXPECT_EQ(blas::dot(x, x), squares);
  EXPECT_DOUBLE_EQ(blas::nrm2(z), static_cast<double>(std::sqrt(squares)));
  EXPECT_EQ(blas::dot(z, z).imag(), crossed);
  EXPECT_EQ(blas::iamax(x), n - 3);
}

TEST(Reductions, DsdotAndSdsdot) {
  for (const Placement& p : placements(sizeof(float))) {
    Sample<float> x(p.size, p.x_stride, p.offset, 1), y(p.size, p.y_stride, p.offset, 2);
    if (p.size > 0 && p.x_stride != 0 && p.y_stride != 0) x[0] = y[0] = 4097;  // Their product does not fit a float.
    x.upload();
    y.upload();
    Wide sum;
    for (Index i = 0; i < p.size; ++i) sum += x[i] * y[i];
    const auto d = unset<double>();
    const auto b = in_tensor(-0x1p24F);
    blas::dsdot(into(d), x.view(), y.view());
    blas::sdsdot(into(b), b, x.view(), y.view());
    const Wide rest = narrow<float>(sum - 0x1p24L);
    ASSERT_TRUE(
        same_values({blas::dsdot(x.view(), y.view()), d.item(), blas::sdsdot(-0x1p24F, x.view(), y.view()), b.item()},
                    {sum, sum, rest, rest}))
        << p;
  }
}

TYPED_TEST(Reductions, AsumAndNrm2) {
  using R = RealOf<TypeParam>;
  for (const Placement& p : placements(sizeof(TypeParam))) {
    Sample<TypeParam> x(p.size, p.x_stride, p.offset);
    long double sum = 0, squares = 0;
    for (Index i = 0; i < p.size; ++i) {
      sum += taxicab(x[i]);
      squares += x[i].real() * x[i].real() + x[i].imag() * x[i].imag();
    }
    const auto s = unset<R>(), t = unset<R>();
    blas::asum(into(s), x.view());
    blas::nrm2(into(t), x.view());
    ASSERT_TRUE(same_values({blas::asum(x.view()), s.item()}, {sum, sum})) << p;
    for (const R norm : {blas::nrm2(x.view()), t.item()}) {
      ASSERT_LE(std::abs(norm - std::sqrt(squares)), 4 * this->epsilon * std::sqrt(squares)) << p;
    }
  }
}

TYPED_TEST(Reductions, IamaxAndIamin) {
  std::minstd_rand random(3);
  for (const Placement& p : placements(sizeof(TypeParam))) {
    Sample<TypeParam> x(p.size, p.x_stride, p.offset);
    // The first round has many equals, early on. The second has each extreme twice, anywhere, and the third at the end.
    for (int round = 0; round < (p.size > 0 ? 3 : 1); ++round) {
      if (round == 1) {
        for (Index i = 0; i < p.size; ++i) x[i] += 5.0L;
        for (const long double extreme : {20.0L, 0.5L, -20.0L, -0.5L})
          x[static_cast<Index>(random()) % p.size] = extreme;
      }
      if (round == 2) x[p.size - 1] = p.offset == 4 ? 30 : 0;
      x.upload();
      Index greatest = p.size > 0 ? 0 : -1, least = greatest;
      for (Index i = 0; i < p.size; ++i) {
        if (taxicab(x[i]) > taxicab(x[greatest])) greatest = i;
        if (taxicab(x[i]) < taxicab(x[least])) least = i;
      }
      const auto s = unset<Index>(), t = unset<Index>();
      blas::iamax(into(s), x.view());
      blas::iamin(into(t), x.view());
      ASSERT_EQ((std::vector{blas::iamax(x.view()), s.item(), blas::iamin(x.view()), t.item()}),
                (std::vector{greatest, greatest, least, least}))
          << p;
    }
  }
}

TYPED_TEST(Reductions, RandomSumsAreAccurateAndRepeatable) {
  using T = TypeParam;
  std::mt19937 random(4);
  std::vector<Wide> values(long_length);
  for (Wide& value : values) value = {std::normal_distribution()(random), std::normal_distribution()(random)};
  for (const Index stride : {1, 2}) {
    Sample<T> x(values, stride);
    long double sum = 0, squares = 0;
    for (Index i = 0; i < long_length; ++i) {
      sum += taxicab(x[i]);
      squares += std::norm(x[i]);
    }
    const auto results = [&] {
      return std::vector<Wide>{wide(blas::dotc(x.view(), x.view())), blas::asum(x.view()), blas::nrm2(x.view())};
    };
    // One rounding to the type, after a sum in double whose errors grow as the root of its length.
    const long double tolerance = 2 * this->epsilon + std::sqrt(long_length) * 0x1p-52L;
    const std::vector<Wide> first = results(), expected{squares, sum, std::sqrt(squares)};
    for (int k = 0; k < 3; ++k) EXPECT_LE(std::abs(first[k] / expected[k] - 1.0L), tolerance) << "result " << k;
    for (int run = 0; run < 5; ++run) EXPECT_TRUE(same_values(results(), first));
  }
}

}  // namespace
}  // namespace weft::test
