// Programs that were chosen after the tuning and before any was timed. Do not tune the library for them.
#include "suite.hpp"

#include <algorithm>
#include <random>

namespace weft::bench {
namespace {

/// Of fourth order, with zeros beyond the ends.
constexpr auto second_difference(auto u, auto axis) {
  return 4.0 / 3 * (shift(u, 1, axis, 0) + shift(u, -1, axis, 0)) -
         1.0 / 12 * (shift(u, 2, axis, 0) + shift(u, -2, axis, 0)) - 2.5 * u;
}

/// A leapfrog step of seismic modelling, which overwrites the older field.
void acoustic_wave(benchmark::State& state) {
  constexpr auto step = fuse([](auto u, auto courant, auto older) {
    auto laplacian = second_difference(u, Axis{0}) + second_difference(u, Axis{1}) + second_difference(u, Axis{2});
    return 2 * u - older + courant * courant * laplacian;
  });
  const auto field = [](double low, double high) {
    return uniform<float>({200, 300, 300 * scale}, low, high, Order::column_major);
  };
  const auto u = field(-1, 1), courant = field(0.15, 0.45), older = field(-1, 1);
  check_and_time(state, {.read = {u, courant}, .updated = {older}}, [&] { step(into(older), u, courant, older); });
}

/// The sunlight that passes each layer of each column, by Beer's law. `mu` is the cosine of the zenith angle.
void direct_sunlight(benchmark::State& state) {
  constexpr auto beam = fuse([](auto extinction, auto dz, auto mu) {
    return 1361 * per_row(mu) * exp(-cumsum(extinction * dz, Axis{1}) / per_row(mu));
  });
  const Index columns = 196608 * scale, levels = 137;
  const auto extinction = uniform<float>({columns, levels}, 0, 4e-5, Order::column_major);
  const auto dz = uniform<float>({columns, levels}, 20, 500, Order::column_major), flux = dz.clone();
  const auto mu = uniform<float>({columns}, 0.1, 1);
  check_and_time(state, {.read = {extinction, dz, mu}, .written = {flux}},
                 [&] { beam(into(flux), extinction, dz, mu); });
}

/// The mean and deviation over the members of a forecast, as (time, member, latitude, longitude).
void ensemble_spread(benchmark::State& state) {
  constexpr auto moments = fuse([](auto x) { return std::tuple{mean(x, Axis{1}), sqrt(var(x, Axis{1}, Ddof{1}))}; });
  const Index times = 24 * scale;
  const auto x = uniform<float>({times, 51, 181, 360}, 270, 290);
  const auto centre = empty<float>({times, 181, 360}), spread = centre.clone();
  check_and_time(state, {.read = {x}, .written = {centre, spread}}, [&] { moments(into(centre, spread), x); });
}

/// A row lists the pages that link to one, 16 on average. Each page shares its rank among its links.
struct RandomLinks {
  Buffer<std::int32_t> offsets, columns;
  Buffer<float> values;

  static RandomLinks among(int pages) {
    std::mt19937_64 random(next_seed());
    std::geometric_distribution<int> degree(1.0 / 17);
    std::uniform_int_distribution<std::int32_t> page(0, pages - 1);
    std::vector<std::int32_t> offsets{0}, columns;
    for (int row = 0; row < pages; ++row) {
      std::generate_n(std::back_inserter(columns), degree(random), [&] { return page(random); });
      std::sort(columns.begin() + offsets.back(), columns.end());
      columns.erase(std::unique(columns.begin() + offsets.back(), columns.end()), columns.end());
      offsets.push_back(static_cast<std::int32_t>(columns.size()));
    }
    std::vector<float> links(pages), values;
    for (const std::int32_t column : columns) ++links[column];
    for (const std::int32_t column : columns) values.push_back(1 / links[column]);
    return {{"offsets", offsets}, {"columns", columns}, {"values", values}};
  }
};

/// A step of the power method, and how far it moved.
void page_rank(benchmark::State& state) {
  constexpr auto step = fuse([](auto A, auto rank, auto damping) {
    auto next = damping * matmul(A, rank) + (1 - damping) / extent(rank, 0);
    return std::tuple{next, sum(abs(next - rank))};
  });
  constexpr int n = 2'000'000 * scale;
  const RandomLinks parts = RandomLinks::among(n);
  const CsrMatrix<float, std::int32_t, Buffer<float>::memory_space, std::int32_t> A("A", n, n, parts.offsets,
                                                                                    parts.columns, parts.values);
  const auto rank = uniform<float>({n}, 0, 2.0 / n), next = rank.clone();
  const auto change = empty<float>({1}).slice(0);
  using Indices = Tensor<std::int32_t, 1>;
  check_and_time(state,
                 {.read = {Indices(parts.offsets), Indices(parts.columns), Tensor<float, 1>(parts.values), rank},
                  .written = {next, change}},
                 [&] { step(into(next, change), A, rank, 0.85); });
}

/// Eight Ritz vectors from a basis of 24, with their residuals and the norms of those, as in Davidson's method.
void ritz_residuals(benchmark::State& state) {
  constexpr auto rotate = fuse([](auto V, auto AV, auto Q, auto theta) {
    auto X = matmul(V, Q);
    auto R = matmul(AV, Q) - X * theta;
    return std::tuple{X, R, sqrt(sum(R * R, Axis{0}))};
  });
  const Index n = 600'000 * scale, basis = 24, wanted = 8;
  const auto V = uniform<double>({n, basis}, -1, 1, Order::column_major),
             AV = uniform<double>({n, basis}, -1, 1, Order::column_major),
             Q = uniform<double>({basis, wanted}, -1, 1, Order::column_major);
  const auto X = empty<double>({n, wanted}, Order::column_major), R = X.clone();
  const auto theta = uniform<double>({wanted}), norms = theta.clone();
  check_and_time(state, {.read = {V, AV, Q, theta}, .written = {X, R, norms}},
                 [&] { rotate(into(X, R, norms), V, AV, Q, theta); });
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

/// Llama's gated activation, on the two halves of one projection.
void swiglu(benchmark::State& state) {
  constexpr auto activate = fuse([](auto gate, auto up) { return gate * sigmoid(gate) * up; });
  const Index tokens = 4096 * scale, width = 14336;
  const auto x = uniform<BFloat16>({tokens, 2 * width}, -4, 4), y = empty<BFloat16>({tokens, width});
  const Range rows{0, tokens}, left{0, width}, right{width, 2 * width};
  check_and_time(state, {.read = {x}, .written = {y}},
                 [&] { activate(into(y), x.slice(rows, left), x.slice(rows, right)); });
}

/// The gradients in the input, the gain and the bias, from the statistics that the forward pass kept.
void layer_norm_backward(benchmark::State& state) {
  constexpr auto backward = fuse([](auto dy, auto x, auto centre, auto inverse_deviation, auto gain) {
    auto z = (x - per_row(centre)) * per_row(inverse_deviation);
    auto dz = dy * gain;
    return std::tuple{(dz - row_mean(dz) - z * row_mean(dz * z)) * per_row(inverse_deviation), sum(dy * z, Axis{0}),
                      sum(dy, Axis{0})};
  });
  const Index tokens = 32768 * scale, width = 768;
  const auto dy = uniform<float>({tokens, width}), x = uniform<float>({tokens, width}, -1, 3), dx = x.clone();
  const auto centre = mean(x, Axis{1}), inverse_deviation = rsqrt(var(x, Axis{1}) + 1e-5);
  const auto gain = uniform<float>({width}, 0.5, 1.5), dgain = gain.clone(), dbias = gain.clone();
  check_and_time(state, {.read = {dy, x, centre, inverse_deviation, gain}, .written = {dx, dgain, dbias}},
                 [&] { backward(into(dx, dgain, dbias), dy, x, centre, inverse_deviation, gain); });
}

/// From decoded bytes, as (image, row, column, channel), to a network's input, as (image, channel, row, column).
void prepare_images(benchmark::State& state) {
  constexpr auto prepare = fuse([](auto pixels, auto centre, auto deviation) {
    return permute((pixels - centre) / deviation, Axes{0, 3, 1, 2});
  });
  const Index images = 256 * scale, side = 384;
  const auto pixels = uniform<std::uint8_t>({images, side, side, 3}, 0, 256);
  const auto centre = uniform<Half>({3}, 100, 125), deviation = uniform<Half>({3}, 55, 60);
  const auto y = empty<Half>({images, 3, side, side});
  check_and_time(state, {.read = {pixels, centre, deviation}, .written = {y}},
                 [&] { prepare(into(y), pixels, centre, deviation); });
}

const bool has_held_out = add_group("held_out", {{"acoustic_wave", acoustic_wave},
                                                 {"direct_sunlight", direct_sunlight},
                                                 {"ensemble_spread", ensemble_spread},
                                                 {"page_rank", page_rank},
                                                 {"ritz_residuals", ritz_residuals},
                                                 {"max_drawdown", max_drawdown},
                                                 {"gaussian_mixture", gaussian_mixture, Bound::arithmetic},
                                                 {"swiglu", swiglu},
                                                 {"layer_norm_backward", layer_norm_backward},
                                                 {"prepare_images", prepare_images}});

}  // namespace
}  // namespace weft::bench
