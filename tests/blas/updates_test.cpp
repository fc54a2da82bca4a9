// The routines that write vectors, against plain loops.
#include <blas/sample.hpp>

#include <array>
#include <functional>

namespace weft::test {
namespace {

template <class T>
class Updates : public testing::Test {
 protected:
  using Routine = std::function<void(PointerView<T>, PointerView<T>)>;
  using Loop = std::function<void(Wide&, Wide&)>;

  // For a real T they lose their imaginary parts.
  const T alpha = narrow<T>({-1.5, 0.5});
  const T beta = narrow<T>({0.5, -1});
  const RealOf<T> real = 1.25;

  /// If `compounds`, a long loop over one element would round, so an output at stride 0 gets only a short one.
  static void compare(const Routine& routine, const Loop& loop, bool compounds = true) {
    for (const Placement& p : placements(sizeof(T))) {
      if (compounds && p.size > 5 && (p.x_stride == 0 || p.y_stride == 0)) continue;
      Sample<T> x(p.size, p.x_stride, p.offset, 1), y(p.size, p.y_stride, p.offset, 2);
      routine(x.view(), y.view());
      for (Index i = 0; i < p.size; ++i) loop(x[i], y[i]);
      ASSERT_TRUE(x.agrees()) << p;
      ASSERT_TRUE(y.agrees()) << p;
    }
  }

  static Loop transform(Wide h11, Wide h12, Wide h21, Wide h22) {
    return [=](Wide& x, Wide& y) { std::tie(x, y) = std::pair(h11 * x + h12 * y, h21 * x + h22 * y); };
  }
};
TYPED_TEST_SUITE(Updates, BlasTypes, );

TYPED_TEST(Updates, Copy) {
  this->compare([](auto x, auto y) { blas::copy(x, y); }, [](Wide& x, Wide& y) { y = x; }, false);
}

TYPED_TEST(Updates, Swap) {
  this->compare([](auto x, auto y) { blas::swap(x, y); }, [](Wide& x, Wide& y) { std::swap(x, y); }, false);
}

TYPED_TEST(Updates, Scal) {
  const auto by = [](Wide a) { return [=](Wide&, Wide& y) { y *= a; }; };
  this->compare([&](auto, auto y) { blas::scal(this->alpha, y); }, by(wide(this->alpha)));
  this->compare([&](auto, auto y) { blas::scal(in_tensor(this->alpha), y); }, by(wide(this->alpha)));
  if constexpr (BlasComplex<TypeParam>) {
    this->compare([&](auto, auto y) { blas::scal(this->real, y); }, by(this->real));
    this->compare([&](auto, auto y) { blas::scal(in_tensor(this->real), y); }, by(this->real));
  }
}

TYPED_TEST(Updates, Axpy) {
  const auto by = [](Wide a) { return [=](Wide& x, Wide& y) { y += a * x; }; };
  this->compare([&](auto x, auto y) { blas::axpy(this->alpha, x, y); }, by(wide(this->alpha)), false);
  this->compare([&](auto x, auto y) { blas::axpy(in_tensor(this->alpha), x, y); }, by(wide(this->alpha)), false);
  if constexpr (BlasComplex<TypeParam>) this->compare([&](auto x, auto y) { blas::axpy(-1, x, y); }, by(-1), false);
}

TYPED_TEST(Updates, Axpby) {
  const auto by = [](Wide a, Wide b) { return [=](Wide& x, Wide& y) { y = a * x + b * y; }; };
  const TypeParam a = this->alpha, b = this->beta;
  this->compare([&](auto x, auto y) { blas::axpby(a, x, b, y); }, by(wide(a), wide(b)));
  this->compare([&](auto x, auto y) { blas::axpby(in_tensor(this->real), x, in_tensor(b), y); },
                by(this->real, wide(b)));
  this->compare([&](auto x, auto y) { blas::axpby(-1, x, 2, y); }, by(-1, 2));
}

TYPED_TEST(Updates, Rot) {
  const RealOf<TypeParam> c = 0.5;
  const auto by = [&](Wide s) { return this->transform(c, s, -std::conj(s), c); };
  this->compare([&](auto x, auto y) { blas::rot(x, y, c, this->alpha); }, by(wide(this->alpha)));
  this->compare([&](auto x, auto y) { blas::rot(x, y, in_tensor(c), in_tensor(this->alpha)); }, by(wide(this->alpha)));
  if constexpr (BlasComplex<TypeParam>) this->compare([&](auto x, auto y) { blas::rot(x, y, c, -1.5); }, by(-1.5));
}

template <class T>
class RealUpdates : public Updates<T> {};
TYPED_TEST_SUITE(RealUpdates, RealTypes, );

TYPED_TEST(RealUpdates, RotmReadsOnlyWhatItsFlagNames) {
  using T = TypeParam;
  constexpr T junk = std::numeric_limits<T>::quiet_NaN();
  const auto check = [&](const std::array<T, 5>& param, const auto& loop) {
    this->compare([&](auto x, auto y) { blas::rotm(x, y, param); }, loop);
    const Sample<T> strided(std::vector<Wide>(param.begin(), param.end()), -2);
    this->compare([&](auto x, auto y) { blas::rotm(x, y, strided.view()); }, loop);
  };
  check({-1, 2, -0.5, 1.5, -1}, this->transform(2, 1.5, -0.5, -1));
  check({0, junk, -0.5, 1.5, junk}, this->transform(1, 1.5, -0.5, 1));
  check({1, 2, junk, junk, 0.5}, this->transform(2, 1, -1, 0.5));
  check({-2, junk, junk, junk, junk}, this->transform(1, 0, 0, 1));
}

TYPED_TEST(Updates, RoundOnlyAsTheirTypeDoes) {
  using T = TypeParam;
  const T a = narrow<T>({0.3L, -0.7L}), b = narrow<T>({1.1L, 0.9L});
  const RealOf<T> c = narrow<RealOf<T>>(0.6L);
  for (const Placement& p : {Placement{101, 1, 1, 4}, {long_length, 1, 1, 4}, {long_length, 2, 3, 4}}) {
    Sample<T> x(p.size, p.x_stride, p.offset, 1), y(p.size, p.y_stride, p.offset, 2);
    blas::scal(a, x.view());
    blas::axpy(b, x.view(), y.view());
    blas::axpby(a, y.view(), b, x.view());
    blas::rot(x.view(), y.view(), c, a);
    // Four steps of at most four roundings each, on values below 32.
    const long double tolerance = 16 * 32 * std::numeric_limits<RealOf<T>>::epsilon();
    for (Index i = 0; i < p.size; i += 50) {
      x[i] *= wide(a);
      y[i] += wide(b) * x[i];
      x[i] = wide(a) * y[i] + wide(b) * x[i];
      this->transform(c, wide(a), -std::conj(wide(a)), c)(x[i], y[i]);
      ASSERT_LE(std::abs(x.actual(i) - x[i]) + std::abs(y.actual(i) - y[i]), tolerance) << p << ", element " << i;
    }
  }
}

}  // namespace
}  // namespace weft::test
