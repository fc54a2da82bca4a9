#include <blas/sample.hpp>
#include <support/streams.hpp>

#include <weft/weft.hpp>

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <limits>
#include <thread>

namespace {

namespace blas = weft::blas;
using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;
using weft::Index;
using weft::test::Sample;

constexpr std::array<Index, 6> sizes{0, 1, 2, 7, 257, 4099};
constexpr std::array<Index, 5> strides{1, 3, 0, -1, -2};

template <class T>
class Level1 : public testing::Test {
 protected:
  static constexpr T nan = std::numeric_limits<T>::quiet_NaN();
  static constexpr T infinity = std::numeric_limits<T>::infinity();
  static constexpr T epsilon = std::numeric_limits<T>::epsilon();
};
using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(Level1, Reals, );

template <class T>
weft::Tensor<T, 1> tensor_of(const std::vector<T>& values) {
  weft::Tensor<T, 1> tensor("values", values.size());
  std::copy(values.begin(), values.end(), tensor.host_overwrite().data());
  return tensor;
}

template <class T>
std::vector<T> values_of(const weft::Tensor<T, 1>& tensor) {
  const T* const data = tensor.template host_read<Kokkos::LayoutRight>().data();
  return {data, data + tensor.size()};
}

TYPED_TEST(Level1, DotAndAxpyMatchALoopAtEveryStride) {
  using T = TypeParam;
  const weft::Tensor<T, 0> s("s");
  for (const Index n : sizes) {
    for (const Index x_stride : strides) {
      for (const Index y_stride : strides) {
        SCOPED_TRACE(testing::Message() << "n " << n << ", strides " << x_stride << " and " << y_stride);
        Sample<T> x(n, x_stride, 1);
        Sample<T> y(n, y_stride, 2);
        long double sum = 0;
        for (Index i = 0; i < n; ++i) sum += x[i] * y[i];
        EXPECT_EQ(blas::dot(x.view(), y.view()), static_cast<T>(sum));
        s.host_overwrite()() = this->nan;
        blas::dot(weft::into(s), x.view(), y.view());
        EXPECT_EQ(s.item(), static_cast<T>(sum));

        blas::axpy(-1.5, x.view(), y.view());
        for (Index i = 0; i < n; ++i) y[i] -= T(1.5) * x[i];
        EXPECT_EQ(y.actual(), y.expected());
        EXPECT_EQ(x.actual(), x.expected());
      }
    }
  }
}

TYPED_TEST(Level1, Nrm2AndScalMatchALoopAtEveryStride) {
  using T = TypeParam;
  for (const Index n : sizes) {
    for (const Index stride : strides) {
      SCOPED_TRACE(testing::Message() << "n " << n << ", stride " << stride);
      Sample<T> x(n, stride);
      long double squares = 0;
      for (Index i = 0; i < n; ++i) squares += x[i] * x[i];
      const auto norm = static_cast<T>(std::sqrt(squares));
      EXPECT_NEAR(blas::nrm2(x.view()), norm, 8 * this->epsilon * norm);

      for (const T alpha : {T(-1), T(1), T(1.0078125), T(0)}) {
        blas::scal(alpha, x.view());
        for (Index i = 0; i < n; ++i) x[i] *= alpha;
        EXPECT_EQ(x.actual(), x.expected()) << "alpha " << alpha;
      }
    }
  }
}

TYPED_TEST(Level1, Nrm2IsRightAtEveryMagnitude) {
  using T = TypeParam;
  using Limits = std::numeric_limits<T>;
  for (const Index stride : {1, 2}) {
    // From the least subnormal number up, so that 5 and 12 fall on both sides of every threshold.
    for (int exponent = Limits::min_exponent - Limits::digits; exponent <= Limits::max_exponent - 4; ++exponent) {
      const T unit = std::ldexp(T(1), exponent);
      Sample<T> x({5 * unit, 0, -12 * unit}, stride);
      ASSERT_NEAR(blas::nrm2(x.view()) / unit, 13, 13 * 4 * this->epsilon) << "2^" << exponent << ", stride " << stride;
    }
    const auto nrm2 = [&](const std::vector<T>& values) { return blas::nrm2(Sample<T>(values, stride).view()); };
    EXPECT_FLOAT_EQ(static_cast<float>(nrm2({T(3e25), T(4e25)})), 5e25F);
    EXPECT_FLOAT_EQ(static_cast<float>(nrm2({T(3e-25), T(4e-25)})), 5e-25F);
    EXPECT_NEAR(nrm2({Limits::denorm_min(), 1, Limits::max()}) / Limits::max(), 1, 4 * this->epsilon);
    EXPECT_EQ(nrm2({Limits::max(), Limits::max()}), this->infinity);
    EXPECT_EQ(nrm2({1, -this->infinity, this->infinity}), this->infinity);
    EXPECT_EQ(nrm2({0, 0}), 0);
    EXPECT_TRUE(std::isnan(nrm2({1, this->nan, 3})));
    EXPECT_TRUE(std::isnan(nrm2({this->infinity, this->nan})));
  }
}

TYPED_TEST(Level1, ZeroAlphaMultipliesInScalAndSkipsInAxpy) {
  using T = TypeParam;
  const auto check = [&](const auto& zero) {
    for (const Index stride : {1, 2}) {
      Sample<T> x({this->nan, this->infinity, 5}, stride);
      Sample<T> y(3, stride);
      blas::axpy(zero, x.view(), y.view());
      EXPECT_EQ(y.actual(), y.expected());
      blas::scal(zero, x.view());
      EXPECT_TRUE(std::isnan(x.actual(0)));
      EXPECT_TRUE(std::isnan(x.actual(1)));
      EXPECT_EQ(x.actual(2), 0);
    }
  };
  check(0);
  check(weft::Tensor<T, 0>("zero"));
}

TYPED_TEST(Level1, AlphaMayComeFromThePreviousKernel) {
  using T = TypeParam;
  const auto exec = weft::test::new_instance();
  const auto x = tensor_of<T>({1, 2, 3});
  const auto y = tensor_of<T>({1, 0, 1});
  const weft::Tensor<T, 0> alpha("alpha");
  weft::test::keep_busy(exec);
  blas::dot(exec, weft::into(alpha), x, y);
  blas::axpy(exec, alpha, x, y);
  blas::scal(exec, alpha, x);
  EXPECT_EQ(alpha.transfers().bytes_to_host, 0);
  EXPECT_EQ(y.transfers().bytes_to_host, 0);
  EXPECT_EQ(values_of(y), (std::vector<T>{5, 8, 13}));
  EXPECT_EQ(values_of(x), (std::vector<T>{4, 8, 12}));
}

TYPED_TEST(Level1, InputsThatOverlapTheOutputAreReadFirst) {
  using T = TypeParam;
  const auto x = tensor_of<T>({2, 3, 4, 5});
  blas::axpy(1, x.slice(weft::Range{0, 3}), x.slice(weft::Range{1, 4}));
  EXPECT_EQ(values_of(x), (std::vector<T>{2, 5, 7, 9}));
  blas::scal(x.slice(0), x);
  EXPECT_EQ(values_of(x), (std::vector<T>{4, 10, 14, 18}));
  blas::axpy(x.slice(0), x, x);
  EXPECT_EQ(values_of(x), (std::vector<T>{20, 50, 70, 90}));
  blas::dot(weft::into(x.slice(1)), x, x);
  EXPECT_EQ(values_of(x), (std::vector<T>{20, 15900, 70, 90}));
}

TYPED_TEST(Level1, RepeatedCallsGiveTheSameBits) {
  using T = TypeParam;
  std::mt19937 random(3);
  std::vector<T> values(100'003);
  for (T& value : values) value = std::normal_distribution<T>()(random);
  Sample<T> x(values);
  for (const Index stride : {1, -1}) {
    Sample<T> y(values, stride);
    const T dot = blas::dot(x.view(), y.view());
    const T norm = blas::nrm2(y.view());
    for (int run = 0; run < 10; ++run) {
      EXPECT_EQ(blas::dot(x.view(), y.view()), dot);
      EXPECT_EQ(blas::nrm2(y.view()), norm);
    }
  }
}

TEST(Level1, LongFloatSumsDoNotStall) {
  constexpr Index n = 100'000'000;
  const Kokkos::View<float*> ones(Kokkos::view_alloc("ones", Kokkos::WithoutInitializing), n);
  Kokkos::deep_copy(ones, 1.0F);
  const weft::Tensor<float, 0> s("s");
  blas::dot(weft::into(s), ones, ones);
  EXPECT_EQ(s.item(), 1e8F);
  EXPECT_EQ(blas::dot(ones, ones), 1e8F);
  EXPECT_EQ(blas::dot(ones, weft::PointerView<const float>(ones.data(), n, 0)), 1e8F);
  EXPECT_NEAR(blas::nrm2(ones), 1e4F, 1e-2F);
}

TEST(Level1, DoublesKeepTheirPrecision) {
  constexpr double fine = 1 + 0x1p-40;
  for (const Index stride : {1, -1}) {
    Sample<double> x(std::vector{fine, 1e200});
    Sample<double> y(std::vector{1.0, 0.0}, stride);
    EXPECT_EQ(blas::dot(x.view(), y.view()), fine);
    blas::scal(fine, y.view());
    blas::axpy(1, x.view(), y.view());
    EXPECT_EQ(y.actual(0), 2 * fine);
    EXPECT_EQ(y.actual(1), 1e200);
  }
}

TEST(Level1, TakesEveryKindOfVector) {
  const weft::Tensor<double, 2> matrix("matrix", 3, 2);
  const auto m = matrix.host_write();
  for (int i = 0; i < 3; ++i) m(i, 1) = i + 1;
  const weft::Tensor<const double, 1> column = matrix.slice(weft::all, 1);
  const weft::Buffer<double> buffer("buffer", 3);
  const Kokkos::View<double**, Kokkos::LayoutLeft> view("view", 2, 3);
  const auto row = Kokkos::subview(view, 1, Kokkos::ALL);

  blas::axpy(2, column, buffer);
  blas::axpy(3, buffer, row);
  EXPECT_EQ(buffer.host_read()[2], 6);
  EXPECT_EQ(blas::dot(row, column), 84);
  EXPECT_EQ(blas::nrm2(Kokkos::subview(view, 0, Kokkos::ALL)), 0);

  std::array<double, 2> host{5, 12};
  EXPECT_DOUBLE_EQ(blas::nrm2(weft::PointerView<double, Kokkos::HostSpace>(&host[1], 2, -1)), 13);
}

TEST(Level1, UnequalLengthsAreRefusedBeforeAnyWrite) {
  const weft::Tensor<double, 1> p("p", 4);
  const auto y = tensor_of<double>({1, 2, 3});
  const auto refusal = [](const char* routine) {
    return ThrowsMessage<weft::ShapeError>(
        AllOf(testing::StartsWith(routine), HasSubstr("'p' has length 4"), HasSubstr("'values' has length 3")));
  };
  EXPECT_THAT([&] { blas::dot(p, y); }, refusal("weft::blas::dot"));
  EXPECT_THAT([&] { blas::dot(weft::into(y.slice(0)), p, y); }, refusal("weft::blas::dot"));
  EXPECT_THAT([&] { blas::axpy(0, p, y); }, refusal("weft::blas::axpy"));
  EXPECT_THAT([&] { blas::axpy(1, y, p); }, refusal("weft::blas::axpy"));
  EXPECT_EQ(values_of(y), (std::vector<double>{1, 2, 3}));
  EXPECT_EQ(values_of(p), std::vector<double>(4));
}

TEST(Level1, ThreadsMayCallAtOnce) {
  using weft::test::Exec;
  constexpr Index n = 1024;
  // Each round takes y from c to 1.5 c and back, so a step out of order, or another thread's sum, shows.
  const auto work = [](const Exec& exec, double c) {
    const auto x = tensor_of(std::vector<double>(n, c));
    const auto y = tensor_of(std::vector<double>(n, c));
    for (int round = 0; round < 200; ++round) {
      blas::axpy(exec, 4, x, y);
      blas::scal(exec, 0.5, y);
      blas::axpy(exec, -1, x, y);
      ASSERT_EQ(blas::dot(exec, x, y), 1.5 * c * c * n);
      ASSERT_NEAR(blas::nrm2(exec, y), 48 * c, 1e-12);
      blas::axpy(exec, -0.5, x, y);
    }
  };
  for (const bool share_instance : {true, false}) {
    const std::jthread first(work, share_instance ? Exec() : weft::test::new_instance(), 1.0);
    const std::jthread second(work, share_instance ? Exec() : weft::test::new_instance(), 2.0);
  }
}

}  // namespace
