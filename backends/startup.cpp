#include <weft/backends/startup.hpp>

#include <weft/backends/foreign.hpp>

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#include <pthread.h>
#endif

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <stdexcept>

namespace weft::detail {
namespace {

enum class Phase { unseen, running, ended };

std::atomic<Phase> kokkos_phase = Phase::unseen;
bool owns_kokkos = false;
std::mutex startup_mutex;

bool in_parallel_region() {
#ifdef KOKKOS_ENABLE_OPENMP
  return omp_in_parallel() != 0;
#else
  return false;
#endif
}

/// Kokkos aborts where these throw.
void start_kokkos() {
  if (in_parallel_region())
    throw std::runtime_error("weft: Kokkos cannot start in a parallel region; call weft_initialize() before it");
  runtime::require_gpu();
  // Its advice on OMP_PROC_BIND would come with every script.
  char name[] = "weft", option[] = "--kokkos-disable-warnings";
  char* arguments[] = {name, option, nullptr};
  int count = 2;
  Kokkos::initialize(count, arguments);
  owns_kokkos = true;
  std::atexit([] {
    if (!in_parallel_region()) end_own_kokkos();
  });
#ifdef KOKKOS_ENABLE_OPENMP
  // A forked child, as of Python's multiprocessing, would wait for threads that only its parent has.
  pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
#endif
}

}  // namespace

void ensure_kokkos() {
  if (kokkos_phase == Phase::running) return;
  const std::scoped_lock lock(startup_mutex);
#if KOKKOS_VERSION >= 30700
  if (Kokkos::is_finalized()) kokkos_phase = Phase::ended;
#endif
  if (kokkos_phase == Phase::ended) throw std::runtime_error("weft: Kokkos has been finalized, and cannot start again");
  if (kokkos_phase == Phase::running) return;
  if (!Kokkos::is_initialized()) start_kokkos();
  Kokkos::push_finalize_hook([] { kokkos_phase = Phase::ended; });
  kokkos_phase = Phase::running;
}

void end_own_kokkos() {
  const std::scoped_lock lock(startup_mutex);
  if (!owns_kokkos || kokkos_phase != Phase::running) return;
  if (in_parallel_region()) throw std::runtime_error("weft: Kokkos cannot end in a parallel region");
  Kokkos::finalize();
}

}  // namespace weft::detail
