#include "beside_kokkos.hpp"

namespace weft::bench {

namespace {

/// Of `factor * a` from `b`.
double squared_distance(const Vector<double>& a, const Vector<double>& b, double factor) {
  double sum = 0;
  Kokkos::parallel_reduce(
      "distance", Rows(0, static_cast<Index>(a.size())),
      KOKKOS_LAMBDA(Index i, double& own) { own += (factor * a(i) - b(i)) * (factor * a(i) - b(i)); }, sum);
  return sum;
}

}  // namespace

Vector<int> random_indices(Index count, Index limit, bool sorted) {
  Vector<int> indices("indices", static_cast<std::size_t>(count));
  Kokkos::parallel_for(
      "indices", Rows(0, count), KOKKOS_LAMBDA(Index i) {
        const std::uint64_t bits = random_bits(i, 7) << 24 | random_bits(i, 8);
        indices(i) = static_cast<int>(sorted ? i * limit / count : static_cast<Index>(bits) % limit);
      });
  return indices;
}

void measure_beside(benchmark::State& state, double bytes, double* result, Index count, const Work& program,
                    const Work& by_hand) {
  const Vector<double> got(result, static_cast<std::size_t>(count)), wanted("wanted", got.size());
  by_hand();
  Kokkos::deep_copy(wanted, got);
  const auto is_right = [&] { return squared_distance(got, wanted, 1) < 1e-22 * squared_distance(got, wanted, 0); };
  measure(
      state, bytes, program, {{"Kokkos", by_hand}}, [&] { Kokkos::deep_copy(got, 0); }, is_right);
}

}  // namespace weft::bench
