// Binned sums, by themselves and in programs, against exact arithmetic.
#include <reproducible/exact_sum.hpp>
#include <reproducible/outcomes.hpp>

#include <algorithm>
#include <bit>
#include <complex>
#include <limits>
#include <random>
#include <span>

namespace weft::test::same_bits {
namespace {

using Terms = std::vector<double>;
using Record = detail::BinnedSum<false>;
using State = detail::Binned<double>;
using Limits = std::numeric_limits<double>;

std::uint64_t bits_in(double x) { return std::bit_cast<std::uint64_t>(x); }

/// Cut at random places, and merged again.
State state_of(std::span<const double> terms, std::mt19937_64& random) {
  if (terms.size() > 1 && random() % 3 != 0) {
    const std::size_t cut = random() % terms.size();
    return Record::merge(state_of(terms.first(cut), random),
                         state_of(terms.subspan(cut, 1), random) + state_of(terms.subspan(cut + 1), random));
  }
  State state;
  for (const double term : terms) state = Record::accumulate(state, term);
  return state;
}

Terms terms_of(Index count, unsigned seed, int spread, int exponent = 0) {
  Terms terms;
  for (const auto value : ragged(count, seed, spread).values)
    terms.push_back(std::ldexp(static_cast<double>(value), exponent));
  return terms;
}

double summed(const Terms& terms) {
  return reproducible([](auto x) { return sum(x); })(Buffer<double>("terms", terms)).item();
}

TEST(BinnedSums, AreTheSameInAnyOrderAndWithinTheirBound) {
  std::mt19937_64 random(1);
  for (unsigned trial = 0; trial < 120; ++trial) {
    const int spread = std::array{0, 3, 30, 90}[trial % 4], exponent = static_cast<int>(random() % 1900) - 1000;
    Terms terms = terms_of(trial % 10 == 0 ? 70'000 : 1 + static_cast<Index>(random() % 300), trial, spread, exponent);
    for (double& term : terms) term = trial % 3 == 0 ? std::fabs(term) : term;
    // Most of the sum then cancels.
    for (std::size_t i = 0, half = terms.size() / 2; trial % 3 == 1 && i + 2 < half; ++i) terms[i] = -terms[half + i];
    const double sum = summed(terms);
    EXPECT_TRUE(is_within_bound(sum, terms)) << "trial " << trial;
    for (int order = 0; order < 4; ++order) {
      order < 3 ? void(std::ranges::shuffle(terms, random))
                : void(std::ranges::sort(
                      terms, {}, [](double x) { return std::fabs(x); }));
      EXPECT_EQ(bits_in(Record::finish(state_of(terms, random), 1)), bits_in(sum)) << "trial " << trial;
    }
  }
}

TEST(BinnedSums, AreRightAtTheEndsOfTheRange) {
  constexpr double most = Limits::max(), least = Limits::denorm_min(), infinity = Limits::infinity();
  EXPECT_EQ(summed({most, most, -most}), most);
  EXPECT_EQ(summed({most, 0x1p969}), most);
  EXPECT_EQ(summed({most, 0x1p970}), infinity);
  EXPECT_EQ(summed({-most, -most}), -infinity);
  EXPECT_EQ(summed({least, Limits::min(), 2 * least, -Limits::min()}), 3 * least);
  EXPECT_EQ(summed({0x1p70, 1, -0x1p70}), 1);
  EXPECT_EQ(summed({-most, infinity, -most, 1}), infinity);
  for (const Terms& zeros : {Terms{}, Terms{-0.0, -0.0}, Terms{-1, 1}}) EXPECT_EQ(bits_in(summed(zeros)), 0U);
  for (const Terms& terms : {Terms{infinity, 1, -infinity}, Terms{-Limits::quiet_NaN(), most}})
    EXPECT_EQ(bits_in(summed(terms)), std::uint64_t{INT64_MAX});
  EXPECT_EQ(reproducible([](auto x) { return mean(x); })(Buffer<double>("x", Terms{most, most})).item(), most);
}

TEST(BinnedSums, TakeMoreTermsThanAnIntCounts) {
  // Each term is as large as a level allows.
  const double term = std::nextafter(0x1p24, 0);
  State state = Record::accumulate(State(), term);
  for (int doubling = 0; doubling < 50; ++doubling) state = state + state;
  EXPECT_EQ(Record::finish(state, 1), 0x1p50 * term);

  const Index side = (1 << 16) + 64;
  const auto ones = full({side}, 1.0);
  constexpr auto all_pairs = reproducible([](auto a, auto x) { return sum(per_row(a) * (x * per_col(a))); });
  EXPECT_EQ(all_pairs(ones, term).item(), static_cast<double>(side * side) * term);
}

TEST(ReproduciblePrograms, SumEachRowColumnAndPrefixWithinTheBound) {
  const Index m = 45, n = 70;
  const Values<2> x = ragged(m, n, 7, 50);
  const auto [rows, cols, running] = reproducible([](auto a) {
    return std::tuple{row_sum(a), col_sum(a), cumsum(a)};
  })(tensor<double>(x));
  const auto line = [&](Index first, Index step, Index count) {
    Terms terms;
    for (Index i = 0; i < count; ++i) terms.push_back(static_cast<double>(x.values[first + i * step]));
    return terms;
  };
  for (Index i = 0; const double sum : to_vector(rows)) EXPECT_TRUE(is_within_bound(sum, line(n * i++, 1, n)));
  for (Index j = 0; const double sum : to_vector(cols)) EXPECT_TRUE(is_within_bound(sum, line(j++, n, m)));
  for (Index j = 0; const double sum : to_vector(running.slice(3, all)))
    EXPECT_TRUE(is_within_bound(sum, line(3 * n, 1, ++j)));
}

TEST(ReproduciblePrograms, GiveARowTheSameBitsInAnyCall) {
  const auto X = tensor<float>(ragged(960, 128, 8, 3), Layout::column_major);
  constexpr auto normed = reproducible(fuse("normed", [](auto x) { return x / row_sum(x); }));
  const auto whole = normed(X);
  for (Index first = 0; first < 960; first += 4) {
    const Range rows{first, first + 4};
    ASSERT_EQ(bytes_of(normed(X.slice(rows, all))), bytes_of(whole.slice(rows, all))) << first;
  }
}

TEST(ReproduciblePrograms, RoundAQuotientBeforeTheyAddToIt) {
  constexpr double least = std::numeric_limits<double>::denorm_min();
  const Tensor<double, 2> x("x", 40, 100);
  assign(x, 3 * least);
  const auto sums = reproducible([](auto a) { return a / 2 + a / 3 + 0 * row_max(a); })(x);
  EXPECT_EQ(to_vector(sums), Terms(4000, 3 * least));
}

TEST(ReproduciblePrograms, KeepTheDigitsOfComplexProductsThatCancel) {
  using Number = std::complex<float>;
  const Tensor<Number, 2> z("z", {{Number(4097, 4096), Number(1, 0)}, {Number(0x1p-6F, 0), Number(0, 1)}});
  const auto gram = reproducible([](auto a) { return matmul(transpose(a), a); })(z);
  EXPECT_EQ(to_vector(gram)[0].real(), 8193);
}

TEST(ReproduciblePrograms, OrderTheZerosAndStayReproducibleWhenDerived) {
  const Buffer<double> zeros("zeros", Terms{-0.0, 0.0, -0.0});
  const auto [greatest, least] = reproducible([](auto x) { return std::tuple{max(x), min(x)}; })(zeros);
  EXPECT_FALSE(std::signbit(greatest.item()));
  EXPECT_TRUE(std::signbit(least.item()));

  constexpr auto scaled = reproducible([](auto x, auto factor) { return sum(x * factor); });
  EXPECT_EQ(grad<1>(scaled)(Buffer<double>("x", Terms{0x1p70, 1, -0x1p70}), 2.0).item(), 1);
}

}  // namespace
}  // namespace weft::test::same_bits
