#include <weft/backends/kokkos_kernels/call.hpp>

#include <weft/backends/parallel.hpp>

namespace weft::detail::kokkos_kernels {

bool runs_on(const Stream& stream) {
  return stream.visit([]<class Exec>(const Exec&) { return is_served<Exec> && can_launch_on<Exec>(); });
}

bool has_cublas([[maybe_unused]] const Stream& stream) {
#ifdef KOKKOSKERNELS_ENABLE_TPL_CUBLAS
  return !stream.on_host();
#else
  return false;
#endif
}

std::mutex& gpu_mutex() {
  static std::mutex mutex;
  return mutex;
}

}  // namespace weft::detail::kokkos_kernels
