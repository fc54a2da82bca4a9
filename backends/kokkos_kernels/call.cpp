#include <weft/backends/kokkos_kernels/call.hpp>

#include <weft/backends/parallel.hpp>

namespace weft::detail::kokkos_kernels {

bool runs_on(const Stream& stream) {
  return stream.visit([]<class Exec>(const Exec&) { return is_served<Exec> && can_launch_on<Exec>(); });
}

bool serves_every_thread(const Stream& stream) { return KOKKOS_VERSION >= 40000 || !stream.on_host(); }

bool has_vendor_blas(const Stream& stream) {
  return runs_on(stream) && stream.visit([]<class Exec>(const Exec&) { return has_vendor<Exec>; });
}

std::mutex& gpu_mutex() {
  static std::mutex mutex;
  return mutex;
}

}  // namespace weft::detail::kokkos_kernels
