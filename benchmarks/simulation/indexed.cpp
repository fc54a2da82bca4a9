// Gathers and scatters. The kernels by hand scatter with atomic additions, whose bits differ from run to run.
#include "beside_kokkos.hpp"

namespace weft::bench {
namespace {

constexpr Index samples = Index{1} << (on_gpu ? 26 : 24);

/// The argument is the length of the table.
void interpolation(benchmark::State& state) {
  const int n = static_cast<int>(state.range(0));
  const auto x = random_array(1, false, samples), y = random_array(2, false, samples),
             values = random_array(3, false, n);
  const auto points = linspace<double>(-0.9, 0.9, n);
  const double *const at = elements_of(x), *const xs = elements_of(points), *const ys = elements_of(values);
  double* const to = elements_of(y);
  const auto look_up = KOKKOS_LAMBDA(Index i) {
    const double v = at[i] < xs[0] ? xs[0] : at[i] > xs[n - 1] ? xs[n - 1] : at[i];
    int low = 0;
    for (int count = n - 1; count > 1; count -= count / 2) low += xs[low + count / 2] <= v ? count / 2 : 0;
    to[i] = ys[low] + (ys[low + 1] - ys[low]) / (xs[low + 1] - xs[low]) * (v - xs[low]);
  };
  measure_beside(
      state, 16.0 * samples, to, samples, [&] { interp(into(y), x, points, values); },
      [&] { Kokkos::parallel_for("look up", Rows(0, samples), look_up); });
}

/// Lennard-Jones forces from 64 nearby atoms. The argument is whether their list is column-major.
void forces(benchmark::State& state) {
  constexpr auto program = fuse([](auto x, auto y, auto z, auto list) {
    const auto apart = [&](auto p) { return per_row(p) - take(p, list, Axis{0}, OutOfRange::clip); };
    auto dx = apart(x), dy = apart(y), dz = apart(z);
    auto r2 = 1 / (dx * dx + dy * dy + dz * dz + 0.5), r6 = r2 * r2 * r2;
    auto f = r6 * (48 * r6 - 24) * r2;
    return std::tuple{sum(f * dx, Axis{1}), sum(f * dy, Axis{1}), sum(f * dz, Axis{1})};
  });
  constexpr Index near = 64, atoms = samples / near;
  const bool column_major = state.range(0) != 0;
  const auto P = random_array(1, false, 3, atoms), F = random_array(2, false, 3, atoms);
  const Vector<int> list = random_indices(samples, 512, false);
  const Index along = column_major ? atoms : 1, across = column_major ? 1 : near;
  Kokkos::parallel_for(
      "list", Rows(0, samples),
      KOKKOS_LAMBDA(Index e) { list(e) = static_cast<int>((e / across % atoms + list(e)) % atoms); });
  const auto J = column_major ? wrap(list).reshape(near, atoms).transposed() : wrap(list).reshape(atoms, near);
  const double* const p = elements_of(P);
  double* const out = elements_of(F);
  const auto atom = KOKKOS_LAMBDA(Index i) {
    double fx = 0, fy = 0, fz = 0;
#pragma omp simd reduction(+ : fx, fy, fz)
    for (Index k = 0; k < near; ++k) {
      const Index j = list(i * across + k * along);
      const double dx = p[i] - p[j], dy = p[atoms + i] - p[atoms + j], dz = p[2 * atoms + i] - p[2 * atoms + j];
      const double r2 = 1 / (dx * dx + dy * dy + dz * dz + 0.5), r6 = r2 * r2 * r2, f = r6 * (48 * r6 - 24) * r2;
      fx += f * dx, fy += f * dy, fz += f * dz;
    }
    out[i] = fx, out[atoms + i] = fy, out[2 * atoms + i] = fz;
  };
  const auto x = P.slice(0, all), y = P.slice(1, all), z = P.slice(2, all);
  const auto fx = F.slice(0, all), fy = F.slice(1, all), fz = F.slice(2, all);
  measure_beside(
      state, 4.0 * samples + 48.0 * atoms, out, F.size(), [&] { program(into(fx, fy, fz), x, y, z, J); },
      [&] { Kokkos::parallel_for("forces", Rows(0, atoms), atom); });
}

void scatter(benchmark::State& state, const Vector<int>& ids, Index bins) {
  const auto weights = random_array(1, false, samples) / 3;  // with all 53 bits
  const auto sums = random_view<Vector<double>>("sums", 2, bins);
  const double* const w = elements_of(weights);
  const auto add_one = KOKKOS_LAMBDA(Index i) { Kokkos::atomic_add(&sums(ids(i)), w[i]); };
  const auto by_hand = [&] {
    Kokkos::deep_copy(Kokkos::DefaultExecutionSpace(), sums, 0);
    Kokkos::parallel_for("scatter", Rows(0, samples), add_one);
  };
  measure_beside(
      state, 12.0 * samples + 8.0 * static_cast<double>(bins), sums.data(), bins,
      [&] { segment_sum(into(sums), weights, ids, bins); }, by_hand);
}

/// The arguments are the bins, and whether the ids are sorted.
void histogram(benchmark::State& state) {
  scatter(state, random_indices(samples, state.range(0), state.range(1) != 0), state.range(0));
}

/// The eight corners of each cell of a mesh.
void assembly(benchmark::State& state) {
  constexpr Index edge = 129;
  const Vector<int> nodes("nodes", samples);
  Kokkos::parallel_for(
      "nodes", Rows(0, samples), KOKKOS_LAMBDA(Index e) {
        nodes(e) = static_cast<int>(e / 8 + (e & 1) + (e >> 1 & 1) * edge + (e >> 2 & 1) * edge * edge);
      });
  scatter(state, nodes, samples / 8 + 2 * edge * edge);
}

const bool has_indexed = [] {
  add("simulation/interpolation", interpolation, {{64}, {4096}});
  add("simulation/forces", forces, {{0}, {1}});
  const std::int64_t most = on_gpu ? 100'000'000 : 10'000'000;
  add("simulation/histogram", histogram, {{10, 0}, {1000, 0}, {1'000'000, 0}, {1'000'000, 1}, {most, 0}, {most, 1}});
  add("simulation/assembly", assembly, {{0}});
  return true;
}();

}  // namespace
}  // namespace weft::bench
