// Valid data raises none of the floating-point exceptions that simulation codes trap.
#include <blas/sample.hpp>
#include <support/float_flags.hpp>

#include <array>
#include <cmath>

namespace weft::test {
namespace {

template <class T>
class Traps : public testing::Test {};
TYPED_TEST_SUITE(Traps, BlasTypes, );

// Lengths leave parts of packs over. Each magnitude is one at which the reference BLAS raises nothing.
TYPED_TEST(Traps, NoneFromVectors) {
  using T = TypeParam;
  using R = RealOf<T>;
  const long double large = std::numeric_limits<R>::max() / 0x1p20L, root = std::sqrt(large) / 4;
  for (const Index n : {Index{0}, Index{1}, Index{5}, Index{37}, long_length}) {
    for (const Index stride : {1, -2}) {
      for (const long double size : {0.0L, 1 / large, 1.0L, root, large}) {
        const Sample<T> x_sample(std::vector<Wide>(n, {size, -size}), stride), y_sample(std::vector<Wide>(n, size));
        const auto x = x_sample.view(), y = y_sample.view();
        const T alpha = narrow<T>({0.5, 0.25});
        const auto calls = [&] {
          blas::nrm2(x), blas::asum(x), blas::iamax(x), blas::iamin(x);
          if (size <= root) blas::dot(x, y), blas::dotc(x, y);
          blas::axpy(alpha, x, y), blas::axpby(alpha, x, 0, y), blas::axpby(alpha, x, alpha, y), blas::scal(alpha, x);
          blas::rot(x, y, 0.5, alpha), blas::swap(x, y), blas::copy(x, y);
          if constexpr (!BlasComplex<T>) blas::rotm(x, y, std::array<T, 5>{0, 0, 0.5, -0.5, 0});
          if constexpr (std::is_same_v<T, float>) blas::dsdot(x, y);
        };
        EXPECT_EQ(flags_raised_by(calls), "") << "n " << n << ", stride " << stride << ", size " << size;
      }
    }
  }
}

TYPED_TEST(Traps, NoneFromMakingRotations) {
  using T = TypeParam;
  using R = RealOf<T>;
  const long double large = std::sqrt(static_cast<long double>(std::numeric_limits<R>::max())) / 4;
  for (const long double first : {0.0L, 1 / large, -3.0L, large}) {
    for (const long double second : {0.0L, 1 / large, 4.0L, large}) {
      const auto calls = [&] {
        T a = narrow<T>(first), b = narrow<T>(second), s;
        R c;
        blas::rotg(a, b, c, s);
        if constexpr (!BlasComplex<T>) {
          T d1 = 1, d2 = 2, x1 = narrow<T>(first);
          std::array<T, 5> param{};
          blas::rotmg(d1, d2, x1, narrow<T>(second), param);
        }
      };
      EXPECT_EQ(flags_raised_by(calls), "") << first << " and " << second;
    }
  }
}

}  // namespace
}  // namespace weft::test
