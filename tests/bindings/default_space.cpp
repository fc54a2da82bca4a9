// Memory of Kokkos's default space by its address, as a code with OpenACC holds a GPU's.
#include <Kokkos_Core.hpp>

#include <cstddef>

namespace {

using Own = Kokkos::View<double*, Kokkos::MemoryUnmanaged>;
using Host = Kokkos::View<double*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

}  // namespace

extern "C" double* upload(double* values, std::size_t count) {
  auto* const copy = static_cast<double*>(Kokkos::kokkos_malloc(count * sizeof(double)));
  Kokkos::deep_copy(Own(copy, count), Host(values, count));
  return copy;
}

extern "C" void download(double* values, double* copy, std::size_t count) {
  Kokkos::deep_copy(Host(values, count), Own(copy, count));
  Kokkos::kokkos_free(copy);
}
