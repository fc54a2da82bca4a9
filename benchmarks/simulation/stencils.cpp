// Periodic stencils on a cube. The argument is whether the arrays are column-major.
#include "beside_kokkos.hpp"

namespace weft::bench {
namespace {

constexpr int side = on_gpu ? 384 : 256;
constexpr Index cells = Index{side} * side * side;

/// The offsets of the place before, the place itself and the place after, on an axis with that stride.
struct Around {
  Index at[3];

  KOKKOS_INLINE_FUNCTION static Around periodic(int i, Index stride) {
    return {{(i == 0 ? side - 1 : i - 1) * stride, i * stride, (i == side - 1 ? 0 : i + 1) * stride}};
  }
};

/// A GPU's team takes a few lines of the cube, which is quicker than one flat reduction.
template <class Body>
void by_teams(const Body& body, const Kokkos::View<double>& total) {
  using Teams = Kokkos::TeamPolicy<Kokkos::LaunchBounds<side, 4>>;
  constexpr int each = 8 * side;
  Kokkos::deep_copy(Kokkos::DefaultExecutionSpace(), total, 0);
  Kokkos::parallel_for(
      "stencil", Teams(cells / each, side), KOKKOS_LAMBDA(const Teams::member_type& team) {
        double sum = 0;
        Kokkos::parallel_reduce(
            Kokkos::TeamThreadRange(team, each), [&](int n, double& own) { body(team.league_rank() * each + n, own); },
            sum);
        Kokkos::single(Kokkos::PerTeam(team), [&] { Kokkos::atomic_add(&total(), sum); });
      });
}

/// Has `cell(i, j, k)` update each cell, where `k` is fastest. With `Sums`, `total` gets the sum of what it gives.
template <bool Sums, class Cell>
void by_hand(const Cell& cell, const Kokkos::View<double>& total) {
  const auto body = KOKKOS_LAMBDA(int n, double& sum) {
    const int line = on_gpu ? n / side : n;
    const Around i = Around::periodic(line / side, Index{side} * side), j = Around::periodic(line % side, side);
    double own = cell(i, j, Around::periodic(on_gpu ? n % side : 0, 1));
    if (!on_gpu) {
#pragma omp simd reduction(+ : own)
      for (int k = 1; k < side - 1; ++k) own += cell(i, j, Around{{k - 1, k, k + 1}});
      own += cell(i, j, Around::periodic(side - 1, 1));
    }
    sum += own;
  };
  const Kokkos::RangePolicy<Kokkos::IndexType<int>> all(0, on_gpu ? cells : cells / side);
  if (Sums && on_gpu) return by_teams(body, total);
  if (Sums) return Kokkos::parallel_reduce("stencil", all, body, total);
  Kokkos::parallel_for(
      "stencil", all, KOKKOS_LAMBDA(int n) {
        double unused = 0;
        body(n, unused);
      });
}

template <int Points>
struct Jacobi {
  const double* u;
  double* next;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(Around i, Around j, Around k) const {
    const auto at = [&](int a, int b, int c) { return u[i.at[a] + j.at[b] + k.at[c]]; };
    double sum = at(0, 1, 1) + at(2, 1, 1) + at(1, 0, 1) + at(1, 2, 1) + at(1, 1, 0) + at(1, 1, 2) + at(1, 1, 1);
    if (Points == 27) {
      const auto line = [&](int a, int b) { return at(a, b, 0) + at(a, b, 1) + at(a, b, 2); };
      const auto plane = [&](int a) { return line(a, 0) + line(a, 1) + line(a, 2); };
      sum = plane(0) + plane(1) + plane(2);
    }
    const double residual = sum - Points * at(1, 1, 1);
    next[i.at[1] + j.at[1] + k.at[1]] = at(1, 1, 1) + 0.03 * residual;
    return residual * residual;
  }
};

constexpr auto both_sides(auto u, int axis) { return roll(u, 1, Axis{axis}) + roll(u, -1, Axis{axis}); }

template <int Points>
constexpr auto jacobi = fuse([](auto u) {
  auto near = u;
  for (int axis = 0; axis < 3; ++axis) near = near + both_sides(Points == 7 ? u : near, axis);
  auto residual = near - Points * u;
  return std::tuple{u + 0.03 * residual, sum(residual * residual)};
});

template <int Points>
void stencil(benchmark::State& state) {
  const bool column_major = state.range(0) != 0;
  const auto u = random_array(1, column_major, side, side, side),
             next = random_array(2, column_major, side, side, side);
  const Kokkos::View<double> norm("norm");
  measure_beside(
      state, 16.0 * cells, elements_of(next), cells, [&] { jacobi<Points>(into(next, norm), u); },
      [&] {
        by_hand<true>(Jacobi<Points>{elements_of(u), elements_of(next)}, norm);
      });
}

/// Upwind fluxes through the lower faces, with a velocity for each axis.
struct Advection {
  const double *q, *v0, *v1, *v2;
  double* next;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(Around i, Around j, Around k) const {
    const Index own = i.at[1] + j.at[1] + k.at[1];
    const auto divergence = [&](const double* v, Around a) {
      const Index before = own + a.at[0] - a.at[1], after = own + a.at[2] - a.at[1];
      const double low = q[before], middle = q[own], high = q[after];
      return v[after] * (v[after] > 0 ? middle : high) - v[own] * (v[own] > 0 ? low : middle);
    };
    next[own] = q[own] - 0.1 * (divergence(v0, i) + divergence(v1, j) + divergence(v2, k));
    return 0;
  }
};

void advection(benchmark::State& state) {
  constexpr auto step = fuse([](auto q, auto v0, auto v1, auto v2) {
    const auto divergence = [&](auto v, Axis axis) {
      auto flux = v * where(v > 0, roll(q, 1, axis), q);
      return roll(flux, -1, axis) - flux;
    };
    return q - 0.1 * (divergence(v0, Axis{0}) + divergence(v1, Axis{1}) + divergence(v2, Axis{2}));
  });
  const bool column_major = state.range(0) != 0;
  const auto make = [&](std::uint64_t seed) { return random_array(seed, column_major, side, side, side); };
  const auto q = make(1), v0 = make(2), v1 = make(3), v2 = make(4), next = make(5);
  const Advection cell{elements_of(q), elements_of(column_major ? v2 : v0), elements_of(v1),
                       elements_of(column_major ? v0 : v2), elements_of(next)};
  measure_beside(
      state, 40.0 * cells, elements_of(next), cells, [&] { step(into(next), q, v0, v1, v2); },
      [&] { by_hand<false>(cell, {}); });
}

const bool has_stencils = [] {
  add("simulation/stencil_7", stencil<7>, {{0}, {1}});
  add("simulation/stencil_27", stencil<27>, {{0}, {1}});
  add("simulation/advection", advection, {{0}, {1}});
  return true;
}();

}  // namespace
}  // namespace weft::bench
