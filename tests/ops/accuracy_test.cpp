// The cases of accuracy_cases.hpp on the host's cores, and the same faults in calls of the library's own kernels.
#include <ops/accuracy_cases.hpp>

#include <complex>
#include <cstdint>

namespace weft::test {
namespace {

using testing::ElementsAre;
using testing::FloatEq;
using testing::IsNan;

TEST(Accuracy, NormsOfAnyRow) {
  check_norms<float, Host>();
  check_norms<double, Host>();
}
TEST(Accuracy, VariancesAcrossRows) {
  check_variances_across<float, Host>();
  check_variances_across<double, Host>();
}
TEST(Accuracy, LossesKeepSmallTerms) { check_losses<float, Host>(); }

// One pass finds the greatest score and the next computes the scores again, in packs of another size.
TEST(Accuracy, LossesOfValuesThatDifferBetweenPasses) {
  constexpr auto program = [](auto x, auto v) { return std::tuple{weft::logsumexp(matmul(x, v)), col_sum(x)}; };
  for (unsigned seed = 0; seed < 20; ++seed) {
    const auto v = vector(1001, seed);
    auto x = matrix(3, 1001, seed + 100, -0.01, 0.01);
    for (Index j = 0; j < x.cols(); ++j) x.values[j] += v.values[j] / 32;
    const auto results = Host::run(program, tensor<float, Host::Space>(x), tensor<float, Host::Space>(v));
    EXPECT_TRUE(all_close(values_of(std::get<0>(results)), log(sum(exp(matmul(x, v)))), 1e-5)) << seed;
  }
}

TEST(Accuracy, ReadyMadeOperators) {
  EXPECT_THAT(to_vector(weft::layer_norm(full<float>({1000}, 15000.3F))), testing::Each(0));
  EXPECT_THAT(to_vector(weft::layer_norm(full<double>({1000}, 15000.3))), testing::Each(0));
  const Tensor<float, 1> huge("x", {3e19F, -4e19F}), logits("logits", {21, 0, 2});
  EXPECT_THAT(to_vector(weft::rms_norm(huge)), ElementsAre(FloatEq(0.8485281F), FloatEq(-1.1313708F)));
  EXPECT_THAT(to_vector(weft::layer_norm(huge)), ElementsAre(FloatEq(1), FloatEq(-1)));
  EXPECT_FLOAT_EQ(weft::cross_entropy(logits, Tensor<std::int64_t, 1>("label", 1).slice(0)).item(), 6.3610525e-9F);
  EXPECT_DOUBLE_EQ(weft::logsumexp(Tensor<double, 1>("x", {0, -50})).item(), std::exp(-50.0));
  EXPECT_THAT(to_vector(weft::normalize(Tensor<float, 1>("x", {INFINITY, 1}))), ElementsAre(IsNan(), 0));
  EXPECT_THAT(to_vector(weft::rms_norm(Tensor<float, 1>("x", {INFINITY, 1}))), ElementsAre(IsNan(), 0));
}

TEST(Accuracy, NormsOfComplexNumbersAndOfVectors) {
  using Z = Kokkos::complex<float>;
  constexpr auto program = [](auto z, auto x) {
    return std::tuple{weft::normalize(z), weft::layer_norm(z), row_var(z / 1e20), weft::layer_norm(x)};
  };
  const Tensor<Z, 2, Host::Space> z("z", {{Z(3e38F, 3e38F), Z(3e38F, -3e38F)}});
  const auto [unit, standard, variance, of_vector] =
      Host::run(program, z, Tensor<float, 1, Host::Space>("x", {3e19F, -4e19F}));
  EXPECT_LT(Kokkos::abs(to_vector(unit)[1] - Z(0.5F, -0.5F)), 1e-6);
  EXPECT_LT(Kokkos::abs(to_vector(standard)[1] - Z(0, -1)), 1e-6);
  EXPECT_NEAR(to_vector(variance)[0], 9e36, 1e31);
  EXPECT_THAT(to_vector(of_vector), ElementsAre(FloatEq(1), FloatEq(-1)));
}

template <class Whole>
void check_cast(const Tensor<float, 1>& x, const Tensor<Whole, 1>& cast) {
  using Limits = std::numeric_limits<Whole>;
  std::vector<Whole> expected;
  for (const long double value : to_vector(x)) {
    const auto nearest = std::clamp<long double>(std::trunc(value), Limits::min(), Limits::max());
    expected.push_back(std::isnan(value) ? Whole{0} : static_cast<Whole>(nearest));
  }
  EXPECT_EQ(to_vector(cast), expected);
  EXPECT_EQ(to_vector(astype<Whole>(x)), expected);
}

TEST(Accuracy, CastSaturatesAsAstypeDoes) {
  const Tensor<float, 1> x("x", {1e30F, NAN, -1e30F, INFINITY, -INFINITY, 0x1p31F, -0x1p31F, 0x1.fffffep30F, 0x1p32F,
                                 0x1p63F, 0x1.fffffep63F, 0x1p64F, 127.9F, 128, -128.9F, 255.5F, -0.9F, -1, 2.7F});
  constexpr auto program = fuse([](auto a) {
    return std::tuple{cast<std::int8_t>(a),   cast<std::uint8_t>(a), cast<int>(a),
                      cast<std::uint32_t>(a), cast<std::int64_t>(a), cast<std::uint64_t>(a)};
  });
  const auto results = [&] {
    const Traps traps;
    return program(x);
  }();
  std::apply([&](const auto&... result) { (check_cast(x, result), ...); }, results);
}

}  // namespace
}  // namespace weft::test
