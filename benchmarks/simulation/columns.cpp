// Work on many small problems. The arguments are their size, and whether the arrays are column-major.
#include "beside_kokkos.hpp"

namespace weft::bench {
namespace {

constexpr Index all_elements = Index{1} << (on_gpu ? 26 : 24);

/// Thomas's algorithm. A CPU takes a block of column-major systems through each level together.
struct Thomas {
  static constexpr int most_levels = 128, block = on_gpu ? 1 : 64;

  const double *lower, *diagonal, *upper, *rhs;
  double* x;
  Index systems;
  int levels;

  template <int Block>
  KOKKOS_FORCEINLINE_FUNCTION void solve(Index first, Index stride, int count) const {
    double factors[most_levels][Block], partial[most_levels][Block];
    for (int k = 0; k < levels; ++k) {
#pragma omp simd
      for (int s = 0; s < count; ++s) {
        const Index at = first + k * stride + s;
        const double scale = 1 / (k == 0 ? diagonal[at] : diagonal[at] - lower[at] * factors[k - 1][s]);
        factors[k][s] = upper[at] * scale;
        partial[k][s] = (k == 0 ? rhs[at] : rhs[at] - lower[at] * partial[k - 1][s]) * scale;
      }
    }
    double below[Block]{};
    for (int k = levels - 1; k >= 0; --k) {
#pragma omp simd
      for (int s = 0; s < count; ++s) x[first + k * stride + s] = below[s] = partial[k][s] - factors[k][s] * below[s];
    }
  }

  void run(bool column_major) const {
    const Thomas all = *this;
    Kokkos::parallel_for(
        "thomas", Rows(0, column_major ? systems / block : systems), KOKKOS_LAMBDA(Index i) {
          column_major ? all.solve<block>(i * block, all.systems, block) : all.solve<1>(i * all.levels, 1, 1);
        });
  }
};

void tridiagonal(benchmark::State& state) {
  const Index levels = state.range(0), systems = all_elements / levels / 64 * 64;
  const bool column_major = state.range(1) != 0;
  const auto make = [&](std::uint64_t seed) { return random_array(seed, column_major, systems, levels); };
  const auto lower = make(1), diagonal = make(2), upper = make(3), rhs = make(4), x = make(5);
  fuse([](auto d) { return d + 4; })(into(diagonal), diagonal);
  const Thomas by_hand{elements_of(lower),      elements_of(diagonal), elements_of(upper),
                       elements_of(rhs),        elements_of(x),        systems,
                       static_cast<int>(levels)};
  measure_beside(
      state, 40.0 * static_cast<double>(x.size()), elements_of(x), x.size(),
      [&] { solve_tridiagonal(into(x), lower, diagonal, upper, rhs); }, [&] { by_hand.run(column_major); });
}

void running_sum(benchmark::State& state) {
  const Index levels = state.range(0), lines = 2 * all_elements / levels;
  const bool column_major = state.range(1) != 0;
  const auto x = random_array(1, column_major, lines, levels), y = random_array(2, column_major, lines, levels);
  const double* const from = elements_of(x);
  double* const to = elements_of(y);
  const Index along = column_major ? lines : 1, across = column_major ? 1 : levels;
  const auto line = KOKKOS_LAMBDA(Index i) {
    double sum = 0;
    for (Index k = 0; k < levels; ++k) to[i * across + k * along] = sum += from[i * across + k * along];
  };
  measure_beside(
      state, 16.0 * static_cast<double>(x.size()), to, y.size(), [&] { cumsum(into(y), x); },
      [&] { Kokkos::parallel_for("sums", Rows(0, lines), line); });
}

template <Index N>
void products(benchmark::State& state) {
  const Index count = all_elements / (N * N);
  const bool column_major = state.range(1) != 0;
  const auto make = [&](std::uint64_t seed) { return random_array(seed, column_major, count, N, N); };
  const auto A = make(1), B = make(2), C = make(3);
  const double *const a = elements_of(A), *const b = elements_of(B);
  double* const c = elements_of(C);
  const auto element = KOKKOS_LAMBDA(Index e) {
    const Index s = column_major ? e % count : e / (N * N), i = (column_major ? e / count : e / N) % N,
                j = column_major ? e / (count * N) : e % N;
    const Index first = column_major ? s : s * N * N, down = column_major ? count : N,
                right = column_major ? count * N : 1;
    double sum = 0;
    for (int k = 0; k < N; ++k) sum += a[first + i * down + k * right] * b[first + k * down + j * right];
    c[e] = sum;
  };
  measure_beside(
      state, 24.0 * static_cast<double>(C.size()), c, C.size(), [&] { matmul(into(C), A, B); },
      [&] { Kokkos::parallel_for("products", Rows(0, C.size()), element); });
}

const bool has_columns = [] {
  add("simulation/tridiagonal", tridiagonal, {{72, 0}, {72, 1}, {128, 0}, {128, 1}});
  add("simulation/running_sum", running_sum, {{5, 0}, {72, 0}, {72, 1}, {1001, 0}, {65536, 1}});
  add("simulation/products", products<3>, {{3, 0}, {3, 1}});
  add("simulation/products", products<16>, {{16, 0}, {16, 1}});
  return true;
}();

}  // namespace
}  // namespace weft::bench
