#include <weft/backends/parallel.hpp>

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace weft::detail {

bool host_threads_are_taken() {
#if defined(KOKKOS_ENABLE_OPENMP)
  return omp_get_level() > 0;
#elif defined(KOKKOS_ENABLE_THREADS)
  const int rank = Kokkos::Threads::impl_thread_pool_rank();
  if (rank >= Kokkos::Threads::impl_thread_pool_size()) return true;  // The application started this thread.
#if KOKKOS_VERSION < 40300
  return Kokkos::Threads::in_parallel() != 0;
#else
  return Kokkos::Impl::ThreadsInternal::get_thread(rank)->state() != Kokkos::Impl::ThreadState::Inactive;
#endif
#else
  return false;
#endif
}

std::mutex& gpu_mutex() {
  static std::mutex mutex;
  return mutex;
}

}  // namespace weft::detail
