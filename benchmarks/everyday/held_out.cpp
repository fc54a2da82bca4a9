// Programs that were chosen after the tuning and before any was timed. Do not tune the library for them.
#include "suite.hpp"

#include <limits>
#include <random>

namespace weft::bench {
namespace {

/// What leaves each cell along an axis, less what enters. `courant` is on the far face of a cell.
constexpr auto periodic_outflow(auto q, auto courant, auto axis) {
  auto flux = courant * where(courant > 0, q, roll(q, -1, axis));
  return flux - roll(flux, 1, axis);
}

/// The same between two walls.
constexpr auto walled_outflow(auto q, auto courant, auto axis) {
  auto flux = courant * where(courant > 0, q, shift(q, -1, axis, edge));
  return flux - shift(flux, 1, axis, 0);
}

/// An upwind step in flux form, on (longitude, latitude, level).
void tracer_advection(benchmark::State& state) {
  constexpr auto step = fuse([](auto q, auto u, auto v, auto w) {
    return q - periodic_outflow(q, u, Axis{0}) - walled_outflow(q, v, Axis{1}) - walled_outflow(q, w, Axis{2});
  });
  const Index longitudes = on_gpu ? 1440 : 720, latitudes = longitudes / 2 + 1, levels = 37;
  const auto field = [&](double low, double high) {
    return uniform<double>({longitudes, latitudes, levels}, low, high, Order::column_major);
  };
  const auto q = field(0, 1), u = field(-0.2, 0.2), v = field(-0.2, 0.2), w = field(-0.05, 0.05), next = q.clone();
  assign(v.slice(weft::all, latitudes - 1, weft::all), 0);
  assign(w.slice(weft::all, weft::all, levels - 1), 0);
  check_and_time(state, {.read = {q, u, v, w}, .written = {next}}, [&] { step(into(next), q, u, v, w); });
}

/// An implicit step in each column of an ocean. The diffusivity is on the floor of each layer, and 0 at the bottom.
void vertical_mixing(benchmark::State& state) {
  constexpr auto mix = fuse([](auto T, auto diffusivity, auto dz, auto dt) {
    auto exchange = diffusivity * (2 * dt / (dz + shift(dz, -1, Axis{0}, edge)));
    auto above = shift(exchange, 1, Axis{1}, 0);
    return solve_tridiagonal(-above, dz + above + exchange, -exchange, dz * T);
  });
  const Index columns = 259200 * scale, levels = 50;
  const auto T = uniform<double>({columns, levels}, 2, 25, Order::column_major), next = T.clone();
  const auto diffusivity = uniform<double>({columns, levels}, 1e-5, 0.1, Order::column_major);
  assign(diffusivity.slice(weft::all, levels - 1), 0);
  const auto dz = linspace<double>(5, 200, levels);
  check_and_time(state, {.read = {T, diffusivity, dz}, .written = {next}},
                 [&] { mix(into(next), T, diffusivity, dz, 1800.0); });
}

/// The steps from a site of a cubic lattice to the 80 that are nearest.
Tensor<std::int32_t, 2> steps_to_neighbours() {
  std::vector<std::int32_t> steps;
  for (int i = 0; i < 125; ++i) {
    const int x = i % 5 - 2, y = i / 5 % 5 - 2, z = i / 25 - 2, square = x * x + y * y + z * z;
    if (square > 0 && square <= 6) steps.insert(steps.end(), {x, y, z});
  }
  return Tensor<std::int32_t, 1>(Buffer<std::int32_t>("steps", steps)).reshape(80, 3);
}

/// The forces and the energy in a periodic box, from a full list of each atom's neighbours, with a cut-off at 2.5.
void lennard_jones(benchmark::State& state) {
  constexpr auto interact = fuse([](auto x, auto neighbours, auto box) {
    auto apart = expand_dims(x, Axis{1}) - take(x, neighbours, Axis{0}, OutOfRange::clip);
    auto d = apart - box * round(apart / box);
    auto r2 = sum(d * d, Axis{2}, keepdims);
    auto inverse2 = where(r2 < 6.25, 1 / r2, 0);
    auto inverse6 = inverse2 * inverse2 * inverse2;
    return std::tuple{sum(48 * inverse6 * (inverse6 - 0.5) * inverse2 * d, Axis{1}),
                      2 * sum(inverse6 * (inverse6 - 1))};
  });
  constexpr auto lattice = fuse([](auto atoms, auto steps, auto strides, auto side, auto spacing, auto noise) {
    auto site = floor_divide(per_row(atoms), per_col(strides)) % side;
    auto neighbours = sum((expand_dims(site, Axis{1}) + steps + side) % side * strides, Axis{2});
    return std::tuple{spacing * site + noise, weft::cast<std::int32_t>(neighbours)};
  });
  constexpr int side = on_gpu ? 152 : 96, n = side * side * side;
  constexpr double spacing = 1.06;
  const auto x = uniform<double>({n, 3}, -0.08, 0.08), force = x.clone();
  const auto neighbours = empty<std::int32_t>({n, 80});
  const Buffer<std::int32_t> strides("strides", std::vector<std::int32_t>{1, side, side * side});
  lattice(into(x, neighbours), arange<std::int32_t>(n), steps_to_neighbours(), strides, side, spacing, x);
  const auto box = full({3}, side * spacing);
  const auto energy = empty<double>({1}).slice(0);
  check_and_time(state, {.read = {x, neighbours, box}, .written = {force, energy}},
                 [&] { interact(into(force, energy), x, neighbours, box); });
}

/// Anderson's Hamiltonian on a square: a random energy at each site, and hops to the four next to it.
struct Anderson {
  Buffer<std::int32_t> offsets, columns;
  Buffer<double> values;

  static Anderson of_side(int side) {
    std::mt19937_64 random(next_seed());
    std::uniform_real_distribution<double> energy(-2, 2);
    std::vector<std::int32_t> offsets{0}, columns;
    std::vector<double> values;
    for (int site = 0; site < side * side; ++site) {
      for (const int other : {site - side, site - 1, site, site + 1, site + side}) {
        const bool is_in_line = other / side == site / side || other % side == site % side;
        if (other < 0 || other >= side * side || !is_in_line) continue;
        columns.push_back(other);
        values.push_back(other == site ? energy(random) : -1);
      }
      offsets.push_back(static_cast<std::int32_t>(columns.size()));
    }
    return {{"offsets", offsets}, {"columns", columns}, {"values", values}};
  }
};

/// One degree of the polynomial that filters a block of 16 vectors in subspace iteration. It overwrites the older
/// block.
void chebyshev_filter(benchmark::State& state) {
  constexpr auto step = fuse([](auto H, auto X, auto older, auto centre, auto radius) {
    return 2 / radius * (matmul(H, X) - centre * X) - older;
  });
  constexpr int side = on_gpu ? 2000 : 1000, n = side * side;
  const Anderson parts = Anderson::of_side(side);
  const CsrMatrix<double, std::int32_t, Buffer<double>::memory_space, std::int32_t> H("H", n, n, parts.offsets,
                                                                                      parts.columns, parts.values);
  const auto X = uniform<double>({n, 16}), older = uniform<double>({n, 16});
  using Indices = Tensor<std::int32_t, 1>;
  check_and_time(state,
                 {.read = {Indices(parts.offsets), Indices(parts.columns), Tensor<double, 1>(parts.values), X},
                  .updated = {older}},
                 [&] { step(into(older), H, X, older, 1.0, 5.0); });
}

/// The information matrix and the score, for a step of Newton's method on counts of claims.
void poisson_regression(benchmark::State& state) {
  constexpr auto normal_equations = fuse([](auto X, auto counts, auto exposure, auto beta) {
    auto expected = exposure * exp(matmul(X, beta));
    return std::tuple{matmul(transpose(X), per_row(expected) * X), matmul(transpose(X), counts - expected)};
  });
  const Index m = 3'000'000 * scale, n = 12;
  const auto X = uniform<double>({m, n}, -1, 1, Order::column_major);
  const auto counts = uniform<std::int32_t>({m}, 0, 4);
  const auto exposure = uniform<double>({m}, 0.1, 1), beta = uniform<double>({n}, -0.5, 0.5), score = beta.clone();
  const auto information = empty<double>({n, n});
  check_and_time(state, {.read = {X, counts, exposure, beta}, .written = {information, score}},
                 [&] { normal_equations(into(information, score), X, counts, exposure, beta); });
}

/// Cox's partial likelihood and its gradient, with the longest survivor first. The table must be read twice.
void cox_likelihood(benchmark::State& state) {
  constexpr auto likelihood = fuse([](auto X, auto died, auto beta) {
    auto eta = matmul(X, beta);
    auto risk = exp(eta);
    auto at_risk = cumsum(risk);
    auto hazard = flip(cumsum(flip(died / at_risk, Axis{0})), Axis{0});
    return std::tuple{sum(died * (eta - log(at_risk))), matmul(transpose(X), died - risk * hazard)};
  });
  const Index m = 2'500'000 * scale, n = 10;
  const auto X = uniform<double>({m, n}, -1, 1, Order::column_major);
  const auto died = uniform<std::int32_t>({m}, 0, 2);
  const auto beta = uniform<double>({n}, -0.5, 0.5), gradient = beta.clone();
  const auto value = empty<double>({1}).slice(0);
  check_and_time(state, {.read = {X, died, beta}, .written = {value, gradient}, .bytes = 2.0 * m * (8 * n + 4)},
                 [&] { likelihood(into(value, gradient), X, died, beta); });
}

/// The line of least squares through 30 years of anomalies, as (month, latitude, longitude), of which a tenth are NaN.
void trend_with_gaps(benchmark::State& state) {
  constexpr auto fit = fuse([](auto x, auto years) {
    auto is_known = !isnan(x);
    auto t = where(is_known, years, 0), y = where(is_known, x, 0);
    auto count = sum(weft::cast<float>(is_known), Axis{0});
    auto mean_t = sum(t, Axis{0}) / count, mean_y = sum(y, Axis{0}) / count;
    auto slope = (sum(t * y, Axis{0}) / count - mean_t * mean_y) / (sum(t * t, Axis{0}) / count - mean_t * mean_t);
    return std::tuple{slope, mean_y - slope * mean_t};
  });
  constexpr auto with_gaps = fuse([](auto x, auto gap) { return where(x > 2, gap, x); });
  const Index months = 360, latitudes = on_gpu ? 720 : 360, longitudes = 2 * latitudes;
  const auto x = uniform<float>({months, latitudes, longitudes}, -1.6, 2.4);
  with_gaps(into(x), x, std::numeric_limits<float>::quiet_NaN());
  const auto years = linspace<float>(-15, 15, months);
  const auto slope = empty<float>({latitudes, longitudes}), intercept = slope.clone();
  check_and_time(state, {.read = {x, years}, .written = {slope, intercept}},
                 [&] { fit(into(slope, intercept), x, years.reshape(months, 1, 1)); });
}

/// Turns queries by their positions, and from (batch, token, head, feature) to (batch, head, token, feature).
void rotary_embedding(benchmark::State& state) {
  constexpr auto rotate = fuse([](auto queries, auto cosines, auto sines) {
    auto q = permute(queries, Axes{0, 2, 1, 3});
    auto width = extent(q, 3);
    auto first = weft::slice(q, Axis{3}, 0, floor_divide(width, 2));
    auto second = weft::slice(q, Axis{3}, floor_divide(width, 2), width);
    return concatenate(Axis{3}, first * cosines - second * sines, second * cosines + first * sines);
  });
  const Index batch = 10 * scale, tokens = 2048, heads = 32, width = 128;
  const auto q = uniform<BFloat16>({batch, tokens, heads, width}), y = empty<BFloat16>({batch, heads, tokens, width});
  const auto cosines = uniform<BFloat16>({tokens, width / 2}), sines = uniform<BFloat16>({tokens, width / 2});
  check_and_time(state, {.read = {q, cosines, sines}, .written = {y}}, [&] { rotate(into(y), q, cosines, sines); });
}

/// The divergence of a student from its teacher over Llama 2's vocabulary, and its gradient in the student's logits.
void distillation(benchmark::State& state) {
  constexpr auto objective = fuse([](auto student, auto teacher, auto temperature) {
    auto log_q = log_softmax(weft::cast<float>(student) / temperature);
    auto log_p = log_softmax(weft::cast<float>(teacher) / temperature);
    auto p = exp(log_p);
    auto weight = temperature / extent(student, 0);
    return std::tuple{temperature * weight * sum(p * (log_p - log_q)), weft::cast<BFloat16>(weight * (exp(log_q) - p))};
  });
  const Index tokens = 2048 * scale, words = 32000;
  const auto student = uniform<BFloat16>({tokens, words}, -8, 8), teacher = uniform<BFloat16>({tokens, words}, -8, 8);
  const auto gradient = student.clone();
  const auto loss = empty<float>({1}).slice(0);
  check_and_time(state, {.read = {student, teacher}, .written = {loss, gradient}},
                 [&] { objective(into(loss, gradient), student, teacher, 2.0); });
}

/// A cell of 8 inputs and 32 units, on many series at once. The weights are laid out as PyTorch keeps them.
void lstm_step(benchmark::State& state) {
  constexpr auto cell = fuse([](auto x, auto h, auto c, auto W, auto U, auto bias) {
    auto z = matmul(x, transpose(W)) + matmul(h, transpose(U)) + bias;
    auto n = extent(h, 1);
    auto next_c = sigmoid(columns(z, n, 2 * n)) * c + sigmoid(columns(z, 0, n)) * tanh(columns(z, 2 * n, 3 * n));
    return std::tuple{sigmoid(columns(z, 3 * n, 4 * n)) * tanh(next_c), next_c};
  });
  const Index series = 500'000 * scale, inputs = 8, units = 32;
  const auto x = uniform<float>({series, inputs}), h = uniform<float>({series, units}),
             c = uniform<float>({series, units}), next_h = h.clone(), next_c = c.clone();
  const auto W = uniform<float>({4 * units, inputs}, -0.5, 0.5), U = uniform<float>({4 * units, units}, -0.5, 0.5);
  const auto bias = uniform<float>({4 * units});
  check_and_time(state, {.read = {x, h, c, W, U, bias}, .written = {next_h, next_c}},
                 [&] { cell(into(next_h, next_c), x, h, c, W, U, bias); });
}

const bool has_held_out = add_group("held_out", {{"tracer_advection", tracer_advection},
                                                 {"vertical_mixing", vertical_mixing},
                                                 {"lennard_jones", lennard_jones, Bound::arithmetic},
                                                 {"chebyshev_filter", chebyshev_filter},
                                                 {"poisson_regression", poisson_regression},
                                                 {"cox_likelihood", cox_likelihood},
                                                 {"trend_with_gaps", trend_with_gaps},
                                                 {"rotary_embedding", rotary_embedding},
                                                 {"distillation", distillation},
                                                 {"lstm_step", lstm_step, Bound::arithmetic}});

}  // namespace
}  // namespace weft::bench
