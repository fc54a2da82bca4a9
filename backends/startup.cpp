#include <weft/backends/startup.hpp>

#include <weft/backends/foreign.hpp>

#include <KokkosKernels_config.h>
#ifdef KOKKOSKERNELS_ENABLE_TPL_CUBLAS
#include <KokkosBlas_tpl_spec.hpp>
#endif
#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#include <pthread.h>
#endif

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <mutex>
#include <stdexcept>

namespace weft::detail {
namespace {

enum class Phase { unseen, running, ended };

std::atomic<Phase> kokkos_phase = Phase::unseen;
bool owns_kokkos = false;
std::mutex startup_mutex;
std::shared_timed_mutex kokkos_users;

bool in_parallel_region() {
#ifdef KOKKOS_ENABLE_OPENMP
  return omp_in_parallel() != 0;
#else
  return false;
#endif
}

/// A finalize hook of Kokkos Kernels uses a static of its own, which must so be made before the handler for the exit
/// is.
void make_statics_of_hooks() {
#ifdef KOKKOSKERNELS_ENABLE_TPL_CUBLAS
  []<class Owner>(Owner*) {
    if constexpr (requires { Owner::is_initialized(); }) Owner::is_initialized();
  }(static_cast<KokkosBlas::Impl::CudaBlasSingleton*>(nullptr));
#endif
}

bool runs_own_kokkos() { return kokkos_phase == Phase::running && owns_kokkos; }

/// Another thread's call may be waiting for a rank that never comes.
void end_at_exit() {
  if (!runs_own_kokkos() || in_parallel_region()) return;
  if (const std::unique_lock alone(kokkos_users, std::chrono::seconds(10)); alone) Kokkos::finalize();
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
  make_statics_of_hooks();
  std::atexit(end_at_exit);
#ifdef KOKKOS_ENABLE_OPENMP
  // A forked child, as of Python's multiprocessing, would wait for threads that only its parent has.
  pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
#endif
}

}  // namespace

std::shared_lock<std::shared_timed_mutex> ensure_kokkos() {
  std::shared_lock use(kokkos_users);
  if (kokkos_phase == Phase::running) return use;
  const std::scoped_lock lock(startup_mutex);
#if KOKKOS_VERSION >= 30700
  if (Kokkos::is_finalized()) kokkos_phase = Phase::ended;
#endif
  if (kokkos_phase == Phase::ended) throw std::runtime_error("weft: Kokkos has been finalized, and cannot start again");
  if (kokkos_phase == Phase::running) return use;
  if (!Kokkos::is_initialized()) start_kokkos();
  Kokkos::push_finalize_hook([] { kokkos_phase = Phase::ended; });
  kokkos_phase = Phase::running;
  return use;
}

void end_own_kokkos() {
  const std::scoped_lock alone(kokkos_users);
  if (!runs_own_kokkos()) return;
  if (in_parallel_region()) throw std::runtime_error("weft: Kokkos cannot end in a parallel region");
  Kokkos::finalize();
}

}  // namespace weft::detail
