// The yardstick for a long formula: the same body in a Kokkos lambda.
#include "formula.hpp"

#include <Kokkos_Core.hpp>

void apply(const Kokkos::View<double**>& y, const Kokkos::View<const double**>& t,
           const Kokkos::View<const double**>& p) {
  Kokkos::parallel_for(
      "formula", y.size(), KOKKOS_LAMBDA(std::size_t i) { y.data()[i] = formula(t.data()[i], p.data()[i]); });
}
