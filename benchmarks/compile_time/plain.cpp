// The yardstick for compile time: one plain Kokkos kernel.
#include <Kokkos_Core.hpp>

void add_one(const Kokkos::View<const float*>& x, const Kokkos::View<float*>& y) {
  Kokkos::parallel_for(
      "add_one", x.size(), KOKKOS_LAMBDA(std::size_t i) { y(i) = x(i) + 1; });
}
