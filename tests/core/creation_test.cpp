// The expected values and texts are those of NumPy 2.4.
#include <weft/core/conversion.hpp>
#include <weft/core/creation.hpp>
#include <weft/core/error.hpp>
#include <weft/core/print.hpp>
#include <weft/core/random.hpp>

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <sstream>
#include <string>
#include <vector>

namespace weft {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

using RealLimits = std::numeric_limits<double>;

TEST(Creation, ZerosFullAndLists) {
  EXPECT_THAT(to_vector(full({2, std::size_t{1}}, 7.5)), ElementsAre(7.5, 7.5));
  EXPECT_THAT(to_vector(zeros<double>({1, 2})), ElementsAre(0, 0));
  EXPECT_EQ(empty<Half>({2, 3}, Order::column_major).stride(1), 2);
  EXPECT_THROW(zeros<int>({2, -1}), ShapeError);

  const Tensor<int, 3> T("T", {{{1, 2, 3}}, {{4, 5, 6}}});
  EXPECT_THAT((std::array{T.extent(0), T.extent(1), T.extent(2)}), ElementsAre(2, 1, 3));
  EXPECT_THAT(to_vector(T), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(
      [] {
        (Tensor<int, 2>("A", {{1, 2}, {3}}));
      },
      ThrowsMessage<ShapeError>(HasSubstr("\"A\" is given a list of 1 items where axis 1 needs 2")));
  EXPECT_THROW((Tensor<int, 0>("s", {1, 2})), ShapeError);
}

TEST(Creation, ArangeAndLinspace) {
  using Longs = std::numeric_limits<Index>;
  EXPECT_THAT(to_vector(arange<std::uint8_t>(255, 249, -2)), ElementsAre(255, 253, 251));
  EXPECT_THAT(to_vector(arange<Index>(Longs::min(), Longs::max(), Longs::max())),
              ElementsAre(Longs::min(), -1, Longs::max() - 1));
  EXPECT_THAT(to_vector(arange<double>(0.1, 0.5, 0.1)), ElementsAre(0.1, 0.2, 0x1.3333333333334p-2, 0.4));
  EXPECT_EQ(arange<float>(0, 0.3, 0.1).size(), 3);
  EXPECT_EQ(arange<int>(-3).size(), 0);
  EXPECT_THROW(arange<int>(0, 3, 0), RangeError);
  EXPECT_THROW(arange<std::int8_t>(129), RangeError);
  EXPECT_THROW(arange<double>(RealLimits::quiet_NaN()), RangeError);

  EXPECT_THAT(to_vector(linspace(-1, 0.7, 4)), ElementsAre(-1, -0x1.bbbbbbbbbbbbcp-2, 0x1.111111111111p-3, 0.7));
  EXPECT_THAT(to_vector(linspace<float>(2, 3, 1)), ElementsAre(2));
  EXPECT_THROW(linspace(0, 1, -1), ShapeError);
}

/// The largest distance between the sample's distribution function and `cdf`, times the root of the sample's size.
/// A true sample exceeds 1.95 once in a thousand seeds.
double kolmogorov_statistic(std::vector<double> sample, double (*cdf)(double)) {
  std::sort(sample.begin(), sample.end());
  const auto n = static_cast<double>(sample.size());
  double distance = 0;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    distance = std::max(distance, std::abs(cdf(sample[i]) - static_cast<double>(i) / n));
  }
  return distance * std::sqrt(n);
}

TEST(Random, FollowsItsDistributions) {
  EXPECT_LT(kolmogorov_statistic(to_vector(random_uniform({50'001}, 1, -1, 3)), [](double x) { return (x + 1) / 4; }),
            1.95);
  EXPECT_LT(kolmogorov_statistic(to_vector<double>(random_normal<float>({251, 199}, 2, 5, 3)),
                                 [](double x) { return std::erfc((5 - x) / 3 / std::sqrt(2.0)) / 2; }),
            1.95);
  EXPECT_THAT(to_vector(random_uniform<float>({99}, 3, 1, std::nextafter(1.0F, 2.0F))), Each(1));
  EXPECT_THROW(random_uniform({1}, 1, 2, 2), RangeError);
  EXPECT_THROW(random_normal({1}, 1, 0, -1), RangeError);
}

TEST(Random, StartsFromPhiloxsKnownAnswer) {
  const auto unit = [](std::uint64_t bits) { return std::ldexp(static_cast<double>(bits >> 11), -53); };
  const double first = unit(0x6627E8D5E169C58D);
  const double second = unit(0xBC57AC4C9B00DBD8);
  EXPECT_EQ(to_vector(random_uniform({1}, 0))[0], first);
  EXPECT_DOUBLE_EQ(to_vector(random_normal({1}, 0))[0],
                   std::sqrt(-2 * std::log(1 - first)) * std::sin(second * std::acos(0.0)));
}

// The digests come from weft itself. They pin the bits, for every back end, compiler and later version.
TEST(Random, GivesTheSameBitsEverywhere) {
  const auto digest = [](const auto& tensor) {
    std::uint64_t sum = 0;
    for (const double value : to_vector<double>(tensor)) sum = sum * 1'000'003 + std::bit_cast<std::uint64_t>(value);
    return sum;
  };
  const std::uint64_t seed = 0x123456789ABCDEF;
  EXPECT_EQ(digest(random_uniform({101, 103}, seed, -0.3, 0.9)), 15174869494306932657U);
  EXPECT_EQ(digest(random_normal({10'403}, seed, 0.1, 1.7)), 4290445456477726873U);
  EXPECT_EQ(digest(random_normal<double, Kokkos::HostSpace>({103, 101}, seed, 0.1, 1.7)), 4290445456477726873U);
}

template <class A>
std::string printed(const A& array) {
  std::ostringstream out;
  out << array;
  return out.str();
}

TEST(Print, LinesNumbersUp) {
  EXPECT_EQ(printed(Tensor<std::int16_t, 2>("A", {{1, -20}, {300, 4}})), "[[  1 -20]\n [300   4]]");
  EXPECT_EQ(printed(Buffer<bool>("b", {true, false})), "[ True False]");
  EXPECT_EQ(printed(Buffer<double>("b", {0.5, -12.0, RealLimits::quiet_NaN(), -RealLimits::infinity()})),
            "[  0.5 -12.    nan  -inf]");
  EXPECT_EQ(printed(Buffer<double>("b", {1.0 / 3, 2.0})), "[0.33333333 2.        ]");
  EXPECT_EQ(printed(Buffer<double>("b", {1e-5, 1.5, 1e100})), "[1.0e-005 1.5e+000 1.0e+100]");
  EXPECT_EQ(printed(Buffer<float>("b", {0.1F, 2.5e6F})), "[1.0e-01 2.5e+06]");
  EXPECT_EQ(printed(Tensor<Half, 1>("b", {0.1, 7})), "[0.1 7. ]");
  EXPECT_EQ(printed(Buffer<std::complex<double>>("b", {{1, 2.5}, {-3.25, -1}})), "[ 1.  +2.5j -3.25-1.j ]");
}

TEST(Print, NestsWrapsAndSummarises) {
  EXPECT_EQ(printed(Tensor<int, 2>("A", 2, 0)), "[]");
  EXPECT_EQ(printed(arange<int>(8).reshape(2, 2, 2)), "[[[0 1]\n  [2 3]]\n\n [[4 5]\n  [6 7]]]");
  EXPECT_EQ(printed(arange<double>(0, 45, 1.5)),
            "[ 0.   1.5  3.   4.5  6.   7.5  9.  10.5 12.  13.5 15.  16.5 18.  19.5\n"
            " 21.  22.5 24.  25.5 27.  28.5 30.  31.5 33.  34.5 36.  37.5 39.  40.5\n"
            " 42.  43.5]");
  const auto large = arange<int>(3000).reshape(30, 100);
  EXPECT_EQ(printed(large),
            "[[   0    1    2 ...   97   98   99]\n [ 100  101  102 ...  197  198  199]\n"
            " [ 200  201  202 ...  297  298  299]\n ...\n [2700 2701 2702 ... 2797 2798 2799]\n"
            " [2800 2801 2802 ... 2897 2898 2899]\n [2900 2901 2902 ... 2997 2998 2999]]");
  EXPECT_LE(large.transfers().bytes_to_host, 36 * 4);
}

TEST(Print, ShowsRankZeroAsAScalar) {
  EXPECT_EQ(printed(Tensor<double, 0>("s", {2})), "2.0");
  EXPECT_EQ(printed(Tensor<double, 0>("s", {1e20})), "1e+20");
  EXPECT_EQ(printed(Tensor<float, 0>("s", {0.1F})), "0.1");
  EXPECT_EQ(printed(Tensor<bool, 0>("s", {true})), "True");
  EXPECT_EQ(printed(full({1}, std::complex<double>(1, -2)).slice(0)), "(1-2j)");
}

}  // namespace
}  // namespace weft
