// Grids and columns, as in models of fluids and the atmosphere. Arrays that come from Fortran are column-major.
#include "suite.hpp"

namespace weft::bench {
namespace {

constexpr Index grid_side = on_gpu ? 400 : 256;

/// An explicit step of the heat equation, on the interior of a grid with a halo.
void heat_interior(benchmark::State& state) {
  constexpr auto step = fuse([](auto u, auto west, auto east, auto south, auto north, auto below, auto above) {
    return u + 0.1 * (west + east + south + north + below + above - 6 * u);
  });
  const Index n = grid_side + 2;
  const auto u = uniform<double>({n, n, n}, 0, 1, Order::column_major), next = u.clone();
  const Range low{0, n - 2}, in{1, n - 1}, high{2, n};
  check_and_time(state, {.read = {u}, .updated = {next}, .bytes = 16.0 * grid_side * grid_side * grid_side}, [&] {
    step(into(next.slice(in, in, in)), u.slice(in, in, in), u.slice(low, in, in), u.slice(high, in, in),
         u.slice(in, low, in), u.slice(in, high, in), u.slice(in, in, low), u.slice(in, in, high));
  });
}

constexpr auto periodic_laplacian(auto u) {
  return roll(u, 1, Axis{0}) + roll(u, -1, Axis{0}) + roll(u, 1, Axis{1}) + roll(u, -1, Axis{1}) - 4 * u;
}

/// A step of Gray and Scott's two species that react and diffuse.
void reaction_diffusion(benchmark::State& state) {
  constexpr auto step = fuse([](auto u, auto v) {
    auto reaction = u * v * v;
    return std::tuple{u + 0.16 * periodic_laplacian(u) - reaction + 0.035 * (1 - u),
                      v + 0.08 * periodic_laplacian(v) + reaction - 0.1 * v};
  });
  const Index n = on_gpu ? 8192 : 4096;
  const auto u = uniform<float>({n, n}, 0, 1), v = uniform<float>({n, n}, 0, 1), next_u = u.clone(), next_v = v.clone();
  check_and_time(state, {.read = {u, v}, .written = {next_u, next_v}}, [&] { step(into(next_u, next_v), u, v); });
}

/// The density of each layer of each column, from the weight of those above it.
void hydrostatic_density(benchmark::State& state) {
  constexpr auto density = fuse([](auto dp, auto T) { return (225 + cumsum(dp, Axis{1}) - dp / 2) / (287.04 * T); });
  const Index columns = 194400 * scale, levels = 72;
  const auto dp = uniform<double>({columns, levels}, 500, 2300, Order::column_major);
  const auto T = uniform<double>({columns, levels}, 200, 300, Order::column_major), rho = T.clone();
  check_and_time(state, {.read = {dp, T}, .written = {rho}}, [&] { density(into(rho), dp, T); });
}

/// Condenses vapour or evaporates cloud, by two of Newton's steps on Tetens's formula.
void saturation_adjustment(benchmark::State& state) {
  constexpr auto adjust = fuse([](auto T, auto p, auto vapour, auto cloud) {
    auto condensed = 0 * T;
    for (int step = 0; step < 2; ++step) {
      auto t = T + 2490 * condensed;
      auto saturated = 380 / p * exp(17.27 * (t - 273.15) / (t - 35.86));
      auto slope = 4098 * saturated / ((t - 35.86) * (t - 35.86));
      condensed = maximum(condensed + (vapour - condensed - saturated) / (1 + 2490 * slope), -cloud);
    }
    return std::tuple{T + 2490 * condensed, vapour - condensed, cloud + condensed};
  });
  const Index columns = 86400 * scale, levels = 72;
  const auto field = [&](double low, double high) {
    return uniform<double>({columns, levels}, low, high, Order::column_major);
  };
  const auto T = field(260, 300), p = field(5e4, 1e5), vapour = field(0, 0.012), cloud = field(0, 1e-3);
  check_and_time(state, {.read = {p}, .updated = {T, vapour, cloud}},
                 [&] { adjust(into(T, vapour, cloud), T, p, vapour, cloud); });
}

/// Over the first axis of (time, latitude, longitude).
void time_mean(benchmark::State& state) {
  const auto x = uniform<float>({365 * scale, 361, 576}, 200, 300);
  const auto y = empty<float>({361, 576});
  check_and_time(state, {.read = {x}, .written = {y}}, [&] { mean(into(y), x, Axis{0}); });
}

/// Over the middle axis of (time, level, cell).
void column_water(benchmark::State& state) {
  constexpr auto integral = fuse([](auto q, auto dp) { return sum(q * dp, Axis{1}) / 9.81; });
  const Index times = 24 * scale, levels = 72, cells = 21600;
  const auto q = uniform<float>({times, levels, cells}, 0, 0.02),
             dp = uniform<float>({times, levels, cells}, 500, 2300);
  const auto water = empty<float>({times, cells});
  check_and_time(state, {.read = {q, dp}, .written = {water}}, [&] { integral(into(water), q, dp); });
}

void fortran_to_c(benchmark::State& state) {
  const auto from = uniform<double>({576 * scale, 361, 91}, -1, 1, Order::column_major);
  const auto to = from.clone(Order::row_major);
  check_and_time(state, {.read = {from}, .written = {to}}, [&] { assign(to, from); });
}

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

const bool has_grids = add_group("everyday", {{"heat_interior", heat_interior},
                                              {"reaction_diffusion", reaction_diffusion},
                                              {"hydrostatic_density", hydrostatic_density},
                                              {"saturation_adjustment", saturation_adjustment, Bound::arithmetic},
                                              {"time_mean", time_mean},
                                              {"column_water", column_water},
                                              {"fortran_to_c", fortran_to_c},
                                              {"acoustic_wave", acoustic_wave},
                                              {"direct_sunlight", direct_sunlight},
                                              {"ensemble_spread", ensemble_spread}});

}  // namespace
}  // namespace weft::bench
