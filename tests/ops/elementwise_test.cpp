// Every element-wise function against the C library in long double, and NumPy's rules for types.
#include <ops/harness.hpp>

#include <cstdint>

namespace weft::test {
namespace {

using reference::Real;
using testing::ElementsAre;

/// Each element is within 4 ulp of f(a, b), and equal to it where that is NaN, infinite or 0.
template <class T, class R>
void expect_elements(const char* name, const Tensor<R, 1>& result, const Values<1>& a, const Values<1>& b,
                     Real (*f)(Real, Real)) {
  const auto actual = values_of(result).values;
  ASSERT_EQ(actual.size(), a.values.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const Real got = actual[i], exact = f(a.values[i], b.values[i]), rounded = static_cast<T>(exact);
    const Real ulp = std::max<Real>(std::exp2(std::logb(exact)) * std::numeric_limits<T>::epsilon(),
                                    std::numeric_limits<T>::denorm_min());
    const bool right = got == rounded || (std::isnan(got) && std::isnan(exact)) ||
                       (std::isfinite(rounded) && exact != 0 && std::abs(got - exact) <= 4 * ulp);
    ASSERT_TRUE(right) << name << " of " << a.values[i] << " and " << b.values[i] << " is " << got << ", not " << exact;
  }
}

/// Every pair of special values, then random ones.
std::pair<Values<1>, Values<1>> operands() {
  const std::vector<Real> special = {0.0L, -0.0L, 1, -1, 0.5, -0.5, 2.5, -3.5, 3, 30, -30, inf, -inf, nan};
  auto a = vector(1001, 1, -3, 3), b = vector(1001, 2, -3, 3);
  for (std::size_t i = 0; i < special.size() * special.size(); ++i) {
    a.values[i] = special[i / special.size()];
    b.values[i] = special[i % special.size()];
  }
  return {a, b};
}

#define EXPECT_ELEMENTS(result, expression)     \
  expect_elements<T>(#expression, result, x, y, \
                     []([[maybe_unused]] Real a, [[maybe_unused]] Real b) -> Real { return expression; })

template <class T>
void check_arithmetic() {
  constexpr auto program = fuse([](auto a, auto b) {
    return std::tuple{a + b,           a - b,  a * b,   a / b,    a % b,    -a,      minimum(a, b),  maximum(a, b),
                      clamp(a, -1, 2), abs(a), sign(a), round(a), floor(a), ceil(a), where(a, b, 7), sigmoid(a)};
  });
  const auto pair = operands();
  const auto &x = pair.first, &y = pair.second;
  const auto r = program(tensor<T>(x), tensor<T>(y));
  EXPECT_ELEMENTS(std::get<0>(r), a + b);
  EXPECT_ELEMENTS(std::get<1>(r), a - b);
  EXPECT_ELEMENTS(std::get<2>(r), (a * b));
  EXPECT_ELEMENTS(std::get<3>(r), a / b);
  EXPECT_ELEMENTS(std::get<4>(r), std::isinf(b) && std::isfinite(a) ? (a * b < 0 ? b : a) : a - b * std::floor(a / b));
  EXPECT_ELEMENTS(std::get<5>(r), -a);
  EXPECT_ELEMENTS(std::get<6>(r), std::isunordered(a, b) ? nan : std::fmin(a, b));
  EXPECT_ELEMENTS(std::get<7>(r), std::isunordered(a, b) ? nan : std::fmax(a, b));
  EXPECT_ELEMENTS(std::get<8>(r), std::clamp<Real>(a, -1, 2));
  EXPECT_ELEMENTS(std::get<9>(r), std::abs(a));
  EXPECT_ELEMENTS(std::get<10>(r), std::isnan(a) || a == 0 ? a : std::copysign(Real{1}, a));
  EXPECT_ELEMENTS(std::get<11>(r), std::nearbyint(a));
  EXPECT_ELEMENTS(std::get<12>(r), std::floor(a));
  EXPECT_ELEMENTS(std::get<13>(r), std::ceil(a));
  EXPECT_ELEMENTS(std::get<14>(r), a != 0 ? b : 7);
  EXPECT_ELEMENTS(std::get<15>(r), 1 / (1 + std::exp(-a)));
}

TEST(Elementwise, Arithmetic) {
  check_arithmetic<float>();
  check_arithmetic<double>();
}

template <class T>
void check_sigmoid(double reach) {
  const auto x = vector(100001, 1, -reach, reach), &y = x;
  EXPECT_ELEMENTS(sigmoid(tensor<T>(x)), 1 / (1 + std::exp(-a)));
}

TEST(Elementwise, SigmoidDownToSubnormals) {
  check_sigmoid<float>(110);
  check_sigmoid<double>(750);
}

TEST(Elementwise, ComparisonsAndLogic) {
  using T = float;
  constexpr auto program = fuse([](auto a, auto b) {
    return std::tuple{(a < b),
                      a <= b,
                      a > b,
                      a >= b,
                      a == b,
                      a != b,
                      a && b,
                      a || b,
                      !a,
                      isnan(a),
                      (a > 0) & (b > 0),
                      (a > 0) | (b > 0),
                      (a > 0) ^ (b > 0),
                      ~(a > 0),
                      (a > 0) + (b > 0)};
  });
  const auto pair = operands();
  const auto &x = pair.first, &y = pair.second;
  const auto r = program(tensor<T>(x), tensor<T>(y));
  EXPECT_ELEMENTS(std::get<0>(r), a < b);
  EXPECT_ELEMENTS(std::get<1>(r), a <= b);
  EXPECT_ELEMENTS(std::get<2>(r), a > b);
  EXPECT_ELEMENTS(std::get<3>(r), a >= b);
  EXPECT_ELEMENTS(std::get<4>(r), a == b);
  EXPECT_ELEMENTS(std::get<5>(r), a != b);
  EXPECT_ELEMENTS(std::get<6>(r), a != 0 && b != 0);
  EXPECT_ELEMENTS(std::get<7>(r), a != 0 || b != 0);
  EXPECT_ELEMENTS(std::get<8>(r), a == 0);
  EXPECT_ELEMENTS(std::get<9>(r), std::isnan(a));
  EXPECT_ELEMENTS(std::get<10>(r), a > 0 && b > 0);
  EXPECT_ELEMENTS(std::get<11>(r), a > 0 || b > 0);
  EXPECT_ELEMENTS(std::get<12>(r), (a > 0) != (b > 0));
  EXPECT_ELEMENTS(std::get<13>(r), !(a > 0));
  EXPECT_ELEMENTS(std::get<14>(r), a > 0 || b > 0);
}

// Scalars go through the same functions as packs do, and keep a GPU's kernels for these long functions small.
TEST(Elementwise, TranscendentalFunctions) {
  constexpr auto program = fuse([](auto a) {
    return std::tuple{sqrt(a), rsqrt(a), expm1(a), log(a),  log1p(a), erf(a),  sin(a),  cos(a),
                      tan(a),  asin(a),  acos(a),  atan(a), sinh(a),  cosh(a), tanh(a), asinh(a)};
  });
  const Real a = 0.375;
  const auto A = tensor<double>(Values<0>(a));
  const auto items = [](const auto&... r) { return reference::Array({sizeof...(r)}, {r.item()...}); };
  EXPECT_TRUE(all_close(std::apply(items, program(A)),
                        {{16},
                         {std::sqrt(a), 1 / std::sqrt(a), std::expm1(a), std::log(a), std::log1p(a), std::erf(a),
                          std::sin(a), std::cos(a), std::tan(a), std::asin(a), std::acos(a), std::atan(a), std::sinh(a),
                          std::cosh(a), std::tanh(a), std::asinh(a)}},
                        1e-15));
  constexpr auto rest = fuse([](auto x) {
    return std::tuple{acosh(x + 1), atanh(x), atan2(x, -2), pow(x, 1.5), pow(2, x)};
  });
  EXPECT_TRUE(all_close(std::apply(items, rest(A)),
                        {{5}, {std::acosh(a + 1), std::atanh(a), std::atan2(a, -2), std::pow(a, 1.5), std::pow(2, a)}},
                        1e-15));
}

template <class T>
void check_exp(double reach) {
  // In order, so that some packs lie wholly in the range of normal results and others cross its ends.
  auto x = vector(200001, 1, -reach, reach);
  std::sort(x.values.begin(), x.values.end());
  const auto y = x;
  EXPECT_ELEMENTS(exp(tensor<T>(x)), std::exp(a));
  x = vector(200001, 2, -1, 1);
  for (std::size_t i = 0; i < 100; ++i) x.values[i * 11] = std::array{inf, -inf, nan, 1e30L, -1e30L}[i % 5];
  EXPECT_ELEMENTS(exp(tensor<T>(x)), std::exp(a));
}

TEST(Elementwise, ExpOverItsWholeRange) {
  check_exp<float>(110);
  check_exp<double>(750);
}

#undef EXPECT_ELEMENTS

TEST(Elementwise, Integers) {
  constexpr auto program = fuse([](auto i, auto j) {
    return std::tuple{i % j, i / 2, (i & 6) | (~j ^ 1), floor(i) * j, cast<std::int64_t>(i * 0.3)};
  });
  const auto [rest, half, bits, product, cut] = program(tensor<std::int64_t>(Values<1>({{5}, {7, -7, 7, -7, 5}})),
                                                        tensor<std::int64_t>(Values<1>({{5}, {3, 3, -3, -3, 0}})));
  EXPECT_THAT(values_of(rest).values, ElementsAre(1, 2, -2, -1, 0));
  EXPECT_THAT(values_of(half).values, ElementsAre(3.5, -3.5, 3.5, -3.5, 2.5));
  EXPECT_THAT(values_of(bits).values, ElementsAre(-1, -3, 7, 3, -2));
  EXPECT_THAT(values_of(product).values, ElementsAre(21, -21, -21, 21, 0));
  EXPECT_THAT(values_of(cut).values, ElementsAre(2, -2, 2, -2, 1));
}

TEST(Elementwise, TruthOfRows) {
  constexpr auto program = [](auto x) { return std::tuple{row_any(x), row_all(x), row_sum(x > 0), row_max(x > 0)}; };
  expect_right<float>(program, matrix_of(4, 3, {0, 0, 0, 0, 2, 0, 1, -1, nan, -1, -2, 0}));
}

TEST(Eager, OperatorsOnTensorsRunAtOnce) {
  const auto x = matrix(5, 7, 1);
  const auto v = vector(7, 2);
  const Tensor<double, 2> X = tensor<double>(x);
  const Tensor<double, 2> sum = X + tensor<double>(v);
  EXPECT_TRUE(all_close(sum, x + v));
  X.slice(Range{0, 5}, all) += tensor<double>(v);
  X *= 2;
  EXPECT_TRUE(all_close(X, 2 * (x + v)));
  EXPECT_THROW(X.slice(Range{0, 1}, all) += tensor<double>(vector(6, 2)), ShapeError);
  EXPECT_EQ(transpose(X).stride(0), 1);
}

TEST(Eager, OrientingGivesViews) {
  const Buffer<double> y("y", {1, 2, 3});
  assign(per_row(y).slice(0, all), 7);
  assign(per_col(Tensor<double, 1>(y)).slice(all, 2), 9);
  y *= 2;
  EXPECT_THAT(to_vector(y), ElementsAre(14, 4, 18));
  const auto row = per_col(y.device_read().reversed());
  EXPECT_EQ(row.extent(1), 3U);
  EXPECT_THAT(to_vector(row), ElementsAre(18, 4, 14));

  const Kokkos::View<double**, Kokkos::LayoutRight> view("view", 3, 2);
  assign(weft::transpose(view), y);
  EXPECT_THAT(to_vector(view), ElementsAre(14, 14, 4, 4, 18, 18));
}

TEST(Eager, ClampTakesOperandsOfOneType) {
  using std::clamp;
  using Vector = Tensor<double, 1, Kokkos::HostSpace>;
  const Vector x("x", {1, 5, 9}), low("low", {2, 2, 2}), high("high", {8, 8, 7});
  EXPECT_THAT(to_vector(clamp(x, low, high)), ElementsAre(2, 5, 7));
  EXPECT_THAT(to_vector(fuse([](auto a, auto b, auto c) { return +clamp(a, b, c); })(x, low, high)),
              ElementsAre(2, 5, 7));
}

TEST(Eager, ErrorsNameTheirCause) {
  const Tensor<double, 2, Kokkos::HostSpace> empty("E", 2, 0);
  EXPECT_THAT([&] { row_argmax(empty); }, testing::ThrowsMessage<ShapeError>(testing::HasSubstr("argmax of 'E'")));
  EXPECT_THROW(to_vector(empty < UINT64_MAX), RangeError);
}

/// The element type and rank of what program `f` gives for arguments of types A.
template <class T, int Rank, class... A, class F>
constexpr bool gives(F) {
  using Result = detail::Facts<typename detail::Caller<detail::Cpu, F, A...>::Source::Returned>;
  return std::is_same_v<detail::ValueOf<Result::type>, T> && Result::rank == Rank;
}

TEST(Types, FollowNumPy) {
  using Floats = Tensor<float, 2>;
  using Doubles = Tensor<double, 1>;
  using Integers = Tensor<std::int64_t, 1>;
  constexpr auto times = [](auto a, auto b) { return a * b; };
  EXPECT_TRUE((gives<float, 2, Floats, double>(times)));
  EXPECT_TRUE((gives<double, 2, Floats, Doubles>(times)));
  EXPECT_TRUE((gives<double, 2, Floats, Tensor<double, 0>>(times)));
  EXPECT_TRUE((gives<double, 2, Floats, Integers>(times)));
  EXPECT_TRUE((gives<double, 1, Integers, float>(times)));
  EXPECT_TRUE((gives<std::int64_t, 1, Integers, int>(times)));
  EXPECT_TRUE((gives<std::int64_t, 1, Tensor<bool, 1>, int>(times)));
  EXPECT_TRUE((gives<float, 2, Floats, double>([](auto x, auto s) { return x * sqrt(s + 1); })));
  EXPECT_TRUE((gives<std::int64_t, 0, Floats>([](auto x) { return sum(x > 0); })));
  EXPECT_TRUE((gives<std::int64_t, 2, Floats>([](auto x) { return row_argmax(x); })));
  EXPECT_TRUE((gives<double, 0, Integers>([](auto x) { return mean(x); })));
  EXPECT_TRUE((gives<double, 1, Floats, Doubles>([](auto x, auto v) { return matmul(x, v); })));
  EXPECT_TRUE((gives<float, 2, Tensor<BFloat16, 2>, Tensor<Half, 1>>(times)));
  EXPECT_TRUE((gives<BFloat16, 2, Tensor<BFloat16, 2>, double>(times)));
  // The one departure: NumPy would give double.
  EXPECT_TRUE((gives<float, 2, Floats>([](auto x) { return (x > 0) / row_sum(x > 0); })));
  EXPECT_TRUE((gives<float, 2, Floats>([](auto x) { return row_mean(where(x > 0, 1, 0)); })));
  EXPECT_TRUE((gives<float, 2, Floats>([](auto x) { return where(x > 0, 0.5, 2); })));
  EXPECT_TRUE((gives<float, 2, Floats, Integers>([](auto x, auto i) { return x / row_sum(x > i); })));
}

}  // namespace
}  // namespace weft::test
