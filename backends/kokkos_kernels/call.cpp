#include <weft/backends/kokkos_kernels/call.hpp>

#include <weft/backends/event.hpp>
#include <weft/backends/memory.hpp>
#include <weft/backends/parallel.hpp>

namespace weft::detail::kokkos_kernels {
namespace {

/// Its one cuBLAS handle belongs to Kokkos's own GPU. A graph cannot keep the scratch of its reductions.
template <class Exec>
bool suits(const Exec& exec) {
  if constexpr (runs_on_host<Exec>) {
    return !host_threads_are_taken() && (!has_vendor<Exec> || exec.concurrency() == 1);
  } else {
    return device_of(exec) == device_of(Exec()) && !is_capturing(exec);
  }
}

}  // namespace

int version() {
#ifdef KOKKOSKERNELS_VERSION
  return KOKKOSKERNELS_VERSION;
#else
  return 0;
#endif
}

bool runs_on(const Stream& stream) {
  return stream.visit(
      []<class Exec>(const Exec& exec) { return is_served<Exec> && can_launch_on<Exec>() && suits(exec); });
}

bool has_vendor_blas(const Stream& stream) {
  return stream.visit([]<class Exec>(const Exec& exec) { return has_vendor<Exec> && suits(exec); });
}

}  // namespace weft::detail::kokkos_kernels
