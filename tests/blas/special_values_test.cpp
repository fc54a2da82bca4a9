// Extreme magnitudes, NaN, infinities, zeros and ties, on short and long vectors so that every route meets them.
#include <blas/sample.hpp>

#include <cmath>
#include <functional>

namespace weft::test {
namespace {

/// Calls `check(padded, stride)` for each route. `padded(values)` is `values` followed by as many `rest` as that needs.
using Padded = std::function<std::vector<Wide>(std::vector<Wide>, Wide rest)>;
void on_every_route(const std::function<void(const Padded&, Index)>& check) {
  for (const Index length : {Index{0}, Index{67}, long_length}) {
    for (const Index stride : {1, 2}) {
      SCOPED_TRACE(testing::Message() << "length " << length << ", stride " << stride);
      const auto padded = [=](std::vector<Wide> values, Wide rest) {
        values.resize(std::max<std::size_t>(values.size(), length), rest);
        return values;
      };
      check(padded, stride);
    }
  }
}

template <class T>
class SpecialValues : public testing::Test {
 protected:
  using Limits = std::numeric_limits<RealOf<T>>;
};
TYPED_TEST_SUITE(SpecialValues, BlasTypes, );

TYPED_TEST(SpecialValues, Nrm2IsRightAtEveryMagnitude) {
  using Limits = typename TestFixture::Limits;
  // From the least subnormal number up, so that 3, 4 and 12 fall on both sides of every threshold.
  for (int exponent = Limits::min_exponent - Limits::digits; exponent <= Limits::max_exponent - 4; ++exponent) {
    const long double unit = std::ldexp(1.0L, exponent);
    const Wide first = BlasComplex<TypeParam> ? Wide(3, -4) : Wide(5);
    const Sample<TypeParam> x({first * unit, 0, -12 * unit, 0}, 1 + (exponent & 1));
    ASSERT_LE(std::abs(blas::nrm2(x.view()) / unit - 13), 13 * 2 * Limits::epsilon()) << "2^" << exponent;
  }
}

TYPED_TEST(SpecialValues, Nrm2NeitherOverflowsNorUnderflows) {
  using Limits = typename TestFixture::Limits;
  on_every_route([](const Padded& padded, Index stride) {
    const auto nrm2 = [&](const std::vector<Wide>& values) {
      return blas::nrm2(Sample<TypeParam>(padded(values, 0), stride).view());
    };
    const long double far = sizeof(RealOf<TypeParam>) == 4 ? 1e25L : 1e200L;
    for (const long double unit : {far, 1 / far}) {
      EXPECT_LE(std::abs(nrm2({3 * unit, 4 * unit}) / unit - 5), 5 * 2 * Limits::epsilon()) << unit;
    }
    EXPECT_EQ(nrm2({Limits::denorm_min(), 1, Limits::max() / 2}), Limits::max() / 2);
    EXPECT_EQ(nrm2({Limits::max(), Limits::max()}), infinite);
    EXPECT_EQ(nrm2({1, -infinite, infinite}), infinite);
    EXPECT_EQ(nrm2({0, 0}), 0);
    EXPECT_TRUE(std::isnan(nrm2({1, not_a_number, 3})));
    EXPECT_TRUE(std::isnan(nrm2({infinite, not_a_number})));
  });
}

TYPED_TEST(SpecialValues, TheFirstOfEqualsAndTheFirstNanWin) {
  on_every_route([](const Padded& padded, Index stride) {
    const auto extremes = [&](const std::vector<Wide>& values, Wide rest) {
      const Sample<TypeParam> x(padded(values, rest), stride);
      return std::pair<int, int>(blas::iamax(x.view()), blas::iamin(x.view()));
    };
    EXPECT_EQ(extremes({1, 6, 2, -6, 6}, -6), std::pair(1, 0));
    EXPECT_EQ(extremes({4, not_a_number, 7}, 8), std::pair(1, 1));
    EXPECT_EQ(extremes({0, infinite, -not_a_number, not_a_number}, not_a_number), std::pair(2, 2));
    EXPECT_EQ(extremes({infinite, -infinite}, infinite), std::pair(0, 0));
    EXPECT_EQ(extremes({0, -0.0L}, 0), std::pair(0, 0));
    EXPECT_EQ(extremes({3, -infinite, 0, infinite}, 0), std::pair(1, 2));
  });
  std::vector<Wide> late(long_length, infinite);
  late[long_length - 9] = late[long_length - 1] = not_a_number;
  EXPECT_EQ(blas::iamax(Sample<TypeParam>(late).view()), long_length - 9);
}

TYPED_TEST(SpecialValues, ZeroMultipliesInScalAndDropsItsTermElsewhere) {
  using T = TypeParam;
  const auto check = [](const auto& zero) {
    on_every_route([&](const Padded& padded, Index stride) {
      const auto odd = padded({not_a_number, infinite, 5}, 5), plain = padded({1, 2, 3}, 4);
      Sample<T> x(odd, stride), y(plain, stride);
      blas::axpy(zero, x.view(), y.view());
      EXPECT_TRUE(y.agrees());
      blas::axpby(zero, x.view(), 2, y.view());
      EXPECT_TRUE(y.holds(padded({2, 4, 6}, 8)));

      Sample<T> z(odd, stride), w(odd, stride);
      blas::axpby(0.5, y.view(), zero, z.view());
      EXPECT_TRUE(z.holds(plain));
      blas::axpby(zero, x.view(), zero, w.view());
      EXPECT_TRUE(w.holds(padded({0, 0, 0}, 0)));

      blas::scal(zero, x.view());
      EXPECT_TRUE(x.holds(padded({not_a_number, not_a_number, 0}, 0)));
    });
  };
  check(0);
  check(in_tensor(T(0)));
}

template <class T>
class ComplexValues : public testing::Test {};
TYPED_TEST_SUITE(ComplexValues, ComplexTypes, );

TYPED_TEST(ComplexValues, MagnitudeIsTheSumOfTheParts) {
  using T = TypeParam;
  on_every_route([](const Padded& padded, Index stride) {
    const auto at = [&](const std::vector<Wide>& values) { return Sample<T>(padded(values, 0), stride); };
    EXPECT_EQ(blas::asum(at({{3, 4}, {-5, 12}}).view()), 24);
    EXPECT_EQ(blas::iamax(at({{3, 3}, 5}).view()), 0);
    EXPECT_EQ(blas::iamax(at({infinite, {1, not_a_number}}).view()), 1);

    // These sums overflow, and are still told apart.
    const long double most = std::numeric_limits<RealOf<T>>::max();
    EXPECT_EQ(blas::iamax(at({most, {most, most / 2}, {most, -most}, {most / 4, most}}).view()), 2);
    EXPECT_EQ(blas::iamax(at({{most, most}, {0, infinite}}).view()), 1);
    EXPECT_EQ(blas::iamin(Sample<T>(padded({infinite, {most, most}, {most, most / 2}}, infinite), stride).view()), 2);
  });
}

TYPED_TEST(ComplexValues, AxpyKeepsTheOtherPartOfAnInfiniteY) {
  on_every_route([&](const Padded& padded, Index stride) {
    Sample<TypeParam> x(padded({1}, 1), stride), y(padded({infinite}, 0), stride);
    blas::axpy(TypeParam(0, 1), x.view(), y.view());
    EXPECT_TRUE(y.holds(padded({{infinite, 1}}, {0, 1})));
  });
}

TYPED_TEST(ComplexValues, ARealScalarMakesNoNanOfInfinity) {
  using T = TypeParam;
  const auto check = [](const auto& two) {
    on_every_route([&](const Padded& padded, Index stride) {
      Sample<T> x(padded({infinite}, 1), stride), y(padded({{1, 1}}, 1), stride);
      blas::scal(two, x.view());
      EXPECT_TRUE(x.holds(padded({infinite}, 2)));
      blas::axpy(two, x.view(), y.view());
      EXPECT_TRUE(y.holds(padded({{infinite, 1}}, 5)));
    });
  };
  check(2);
  check(T(2, 0));
  check(in_tensor(T(2, 0)));
}

TYPED_TEST(ComplexValues, RotConjugatesTheSine) {
  on_every_route([](const Padded& padded, Index stride) {
    Sample<TypeParam> x(padded({1}, 1), stride), y(padded({0}, 0), stride);
    blas::rot(x.view(), y.view(), 0, TypeParam(0, 1));
    EXPECT_TRUE(x.holds(padded({0}, 0)));
    EXPECT_TRUE(y.holds(padded({{0, 1}}, {0, 1})));
  });
}

TEST(SpecialValues, FloatsAreSummedInDouble) {
  on_every_route([](const Padded& padded, Index stride) {
    const Sample<float> x(padded({0x1p24L, 1, 1}, 0), stride), ones(padded({1, 1, 1}, 1), stride);
    EXPECT_EQ(blas::dsdot(x.view(), ones.view()), 16777218);
    EXPECT_EQ(blas::dot(x.view(), ones.view()), 16777218);
    EXPECT_EQ(blas::asum(x.view()), 16777218);
  });
}

TEST(SpecialValues, LongFloatSumsDoNotStall) {
  constexpr Index n = 100'000'000;
  const Kokkos::View<float*> ones(Kokkos::view_alloc("ones", Kokkos::WithoutInitializing), n);
  Kokkos::deep_copy(ones, 1.0F);
  EXPECT_EQ(blas::dot(ones, ones), 1e8F);
  EXPECT_EQ(blas::asum(ones), 1e8F);
  EXPECT_EQ(blas::nrm2(ones), 1e4F);
  EXPECT_EQ(blas::asum(PointerView<float>(ones.data(), n / 3, 3)), static_cast<float>(Index{n / 3}));
}

TEST(SpecialValues, DoublesKeepTheirPrecision) {
  on_every_route([](const Padded& padded, Index stride) {
    constexpr double fine = 1 + 0x1p-40;
    Sample<double> x(padded({fine, 1e200}, 0), stride), y(padded({1, 0}, 0), stride);
    EXPECT_EQ(blas::dot(x.view(), y.view()), fine);
    blas::scal(fine, y.view());
    EXPECT_EQ(blas::asum(y.view()), fine);
    blas::axpy(1, x.view(), y.view());
    EXPECT_TRUE(y.holds(padded({2 * fine, 1e200}, 0)));
    EXPECT_EQ(blas::asum(y.view()), 1e200);
  });
}

TEST(SpecialValues, Nrm2TakesNegativeAndZeroStrides) {
  const Buffer<double> values("values", {5, 12, 2});
  const double* const data = values.device_read().data();
  EXPECT_EQ(blas::nrm2(PointerView<const double>(data + 1, 2, -1)), 13);
  EXPECT_EQ(blas::nrm2(PointerView<const double>(data + 2, 9, 0)), 6);
}

}  // namespace
}  // namespace weft::test
