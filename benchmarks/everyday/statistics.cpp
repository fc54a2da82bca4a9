// Statistics, sampling and finance. A table is row-major as NumPy makes it, or column-major as a data frame does.
#include "suite.hpp"

#include <numbers>

namespace weft::bench {
namespace {

void running_total(benchmark::State& state) {
  const auto x = uniform<double>({20'000'000 * scale}, 0, 1), y = x.clone();
  check_and_time(state, {.read = {x}, .written = {y}}, [&] { cumsum(into(y), x); });
}

/// The cumulative distribution of each row of weights, from which to draw a category.
void category_cdf(benchmark::State& state) {
  constexpr auto cdf = fuse([](auto w) { return cumsum(w) / row_sum(w); });
  const auto w = uniform<float>({4'000'000 * scale, 10}, 0, 1), y = w.clone();
  check_and_time(state, {.read = {w}, .written = {y}}, [&] { cdf(into(y), w); });
}

/// Brownian motion with a drift, a path to each row.
void random_walks(benchmark::State& state) {
  constexpr auto walk = fuse([](auto noise) { return cumsum(0.002 + 0.01 * noise); });
  const auto noise = uniform<float>({8000 * scale, 5000}), paths = noise.clone();
  check_and_time(state, {.read = {noise}, .written = {paths}}, [&] { walk(into(paths), noise); });
}

/// The importance weights of a few chains. No cache holds a row, so it must be read twice.
void importance_weights(benchmark::State& state) {
  const Index chains = 4, draws = 10'000'000 * scale;
  const auto logs = uniform<float>({chains, draws}, -10, 0), weights = logs.clone();
  check_and_time(state, {.read = {logs}, .written = {weights}, .bytes = 12.0 * chains * draws},
                 [&] { softmax(into(weights), logs); });
}

constexpr auto z_scores = fuse([](auto X) { return (X - col_mean(X)) / sqrt(col_var(X)); });

/// The table must be read twice.
template <Order Layout>
void standardise(benchmark::State& state) {
  const Index m = 1'400'000 * scale, n = 50;
  const auto X = uniform<float>({m, n}, 0, 10, Layout), Z = X.clone();
  check_and_time(state, {.read = {X}, .written = {Z}, .bytes = 12.0 * m * n}, [&] { z_scores(into(Z), X); });
}

/// The table is read twice, as it is in every library that centres it first.
void covariance(benchmark::State& state) {
  constexpr auto cov = fuse([](auto X) {
    auto centred = X - col_mean(X);
    return matmul(transpose(centred), centred) / (extent(X, 0) - 1);
  });
  const Index m = 1'100'000 * scale, n = 32;
  const auto X = uniform<double>({m, n}, 0, 10), C = empty<double>({n, n});
  check_and_time(state, {.read = {X}, .written = {C}, .bytes = 16.0 * m * n}, [&] { cov(into(C), X); });
}

void group_means(benchmark::State& state) {
  constexpr auto means = fuse([](auto x, auto ids, auto n) { return segment_sum(x, ids, n) / bincount(ids, n); });
  const Index m = 24'000'000 * scale, groups = 1000;
  const auto x = uniform<double>({m}, 0, 100), y = empty<double>({groups});
  const auto ids = uniform<std::int32_t>({m}, 0, groups);
  check_and_time(state, {.read = {x, ids}, .written = {y}}, [&] { means(into(y), x, ids, groups); });
}

/// The loss and its gradient, for labels of 0 or 1.
void logistic_regression(benchmark::State& state) {
  constexpr auto objective = fuse([](auto X, auto y, auto w) {
    auto z = matmul(X, w);
    return std::tuple{sum(logaddexp(z, 0) - y * z), matmul(transpose(X), sigmoid(z) - y)};
  });
  const Index m = 1'000'000 * scale, n = 40;
  const auto X = uniform<double>({m, n}, -1, 1, Order::column_major);
  const auto y = astype<double>(uniform<std::int32_t>({m}, 0, 2)), w = uniform<double>({n}), gradient = w.clone();
  const auto loss = empty<double>({1}).slice(0);
  check_and_time(state, {.read = {X, y, w}, .written = {loss, gradient}},
                 [&] { objective(into(loss, gradient), X, y, w); });
}

constexpr auto normal_cdf(auto x) { return 0.5 * (1 + erf(x / std::numbers::sqrt2)); }

/// The prices of European calls and puts.
void black_scholes(benchmark::State& state) {
  constexpr auto price = fuse([](auto spot, auto strike, auto years, auto rate, auto volatility) {
    auto spread = volatility * sqrt(years);
    auto d1 = (log(spot / strike) + (rate + volatility * volatility / 2) * years) / spread;
    auto discounted = strike * exp(-rate * years);
    auto call = spot * normal_cdf(d1) - discounted * normal_cdf(d1 - spread);
    return std::tuple{call, call - spot + discounted};
  });
  const Index n = 14'000'000 * scale;
  const auto spot = uniform<float>({n}, 50, 150), strike = uniform<float>({n}, 50, 150),
             years = uniform<float>({n}, 0.25, 5), call = spot.clone(), put = spot.clone();
  check_and_time(state, {.read = {spot, strike, years}, .written = {call, put}},
                 [&] { price(into(call, put), spot, strike, years, 0.02, 0.3); });
}

/// Kilometres between pairs of places, from degrees.
void haversine(benchmark::State& state) {
  constexpr auto distance = fuse([](auto lat1, auto lon1, auto lat2, auto lon2) {
    const double radians = std::numbers::pi / 180;
    auto north = sin((lat2 - lat1) * (radians / 2)), east = sin((lon2 - lon1) * (radians / 2));
    return 2 * 6371 * asin(sqrt(north * north + cos(lat1 * radians) * cos(lat2 * radians) * east * east));
  });
  const Index n = 7'000'000 * scale;
  const auto lat1 = uniform<double>({n}, 25, 50), lon1 = uniform<double>({n}, -125, -65),
             lat2 = uniform<double>({n}, 25, 50), lon2 = uniform<double>({n}, -125, -65), km = lat1.clone();
  check_and_time(state, {.read = {lat1, lon1, lat2, lon2}, .written = {km}},
                 [&] { distance(into(km), lat1, lon1, lat2, lon2); });
}

/// The deepest fall from a peak, in each scenario of a year's daily returns.
void max_drawdown(benchmark::State& state) {
  constexpr auto deepest = fuse([](auto returns) {
    auto wealth = cumprod(1 + returns);
    return max(1 - wealth / cummax(wealth), Axis{1});
  });
  const Index scenarios = 150'000 * scale;
  const auto returns = uniform<double>({scenarios, 252}, -0.02, 0.021);
  const auto fall = empty<double>({scenarios});
  check_and_time(state, {.read = {returns}, .written = {fall}}, [&] { deepest(into(fall), returns); });
}

/// A step of expectation and maximisation with diagonal covariances. A component is a column.
void gaussian_mixture(benchmark::State& state) {
  constexpr auto step = fuse([](auto X, auto weights, auto means, auto variances) {
    auto offset = log(weights) - 0.5 * sum(means * means / variances + log(variances), Axis{0});
    auto shares = softmax(matmul(X, means / variances) - matmul(X * X, 0.5 / variances) + offset);
    auto counts = sum(shares, Axis{0});
    auto next_means = matmul(transpose(X), shares) / counts;
    return std::tuple{counts / extent(X, 0), next_means,
                      matmul(transpose(X * X), shares) / counts - next_means * next_means};
  });
  const Index m = 1'800'000 * scale, n = 20, k = 8;
  const auto X = uniform<double>({m, n}, -2, 2);
  const auto weights = uniform<double>({k}, 0.1, 0.15), next_weights = weights.clone();
  const auto means = uniform<double>({n, k}), next_means = means.clone();
  const auto variances = uniform<double>({n, k}, 1, 2), next_variances = variances.clone();
  check_and_time(state, {.read = {X, weights, means, variances}, .written = {next_weights, next_means, next_variances}},
                 [&] { step(into(next_weights, next_means, next_variances), X, weights, means, variances); });
}

const bool has_statistics = add_group("everyday", {{"running_total", running_total},
                                                   {"category_cdf", category_cdf},
                                                   {"random_walks", random_walks},
                                                   {"importance_weights", importance_weights},
                                                   {"standardise", standardise<Order::row_major>},
                                                   {"standardise_frame", standardise<Order::column_major>},
                                                   {"covariance", covariance, Bound::arithmetic},
                                                   {"group_means", group_means},
                                                   {"logistic_regression", logistic_regression},
                                                   {"black_scholes", black_scholes, Bound::arithmetic},
                                                   {"haversine", haversine, Bound::arithmetic},
                                                   {"max_drawdown", max_drawdown},
                                                   {"gaussian_mixture", gaussian_mixture, Bound::arithmetic}});

}  // namespace
}  // namespace weft::bench
