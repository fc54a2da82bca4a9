// Loops, reductions and scans over indices that any host thread may start.
#pragma once

#include <weft/backends/spaces.hpp>
#include <weft/backends/stream.hpp>

#include <cstdint>
#include <mutex>
#include <type_traits>

namespace weft::detail {

/// Whether the caller is inside a parallel region, or is a stranger to the pool of Kokkos::Threads. A launch on the
/// host or a global fence would then wait for the caller itself, or be refused.
bool host_threads_are_taken();

/// Whether the calling thread may hand Kokkos a kernel for `Exec`. If not, it runs the loop itself.
template <ExecutionSpace Exec>
bool can_launch_on() {
#ifdef KOKKOS_ENABLE_SERIAL
  // It would add only a lock, which the caller holds if it is in such a kernel.
  if (std::is_same_v<Exec, Kokkos::Serial>) return false;
#endif
#if KOKKOS_VERSION < 40000 && defined(KOKKOS_ENABLE_OPENMP)
  // Kokkos 3 sets OpenMP up for the thread that initialised it.
  if (std::is_same_v<Exec, Kokkos::OpenMP> && !Kokkos::OpenMP::impl_is_initialized()) return false;
#endif
  return !runs_on_host<Exec> || !host_threads_are_taken();
}

/// Threads take turns at queueing some work on a GPU: Kokkos has no lock on the scratch of an instance's reductions and
/// scans, and Kokkos Kernels has one vendor's handle for the process, which it points at a stream for each call.
std::mutex& gpu_mutex();

template <ExecutionSpace Exec>
std::unique_lock<std::mutex> lock_for() {
  return runs_on_host<Exec> ? std::unique_lock<std::mutex>() : std::unique_lock(gpu_mutex());
}

template <ExecutionSpace Exec>
using IndexRange = Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>;

/// Shows Kokkos Tools a parallel_for that Kokkos does not launch, unless the global fence around that would hang.
template <ExecutionSpace Exec, class Launch>
void as_kernel(const char* label, const Exec& exec, const Launch& launch) {
  std::uint64_t kernel = 0;
  const bool profiled = Kokkos::Tools::profileLibraryLoaded() && !host_threads_are_taken();
  if (profiled) Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(exec), &kernel);
  launch();
  if (profiled) Kokkos::Tools::endParallelFor(kernel);
}

/// Calls `body(i)` for each `i` below `count`. A single call on the host is not worth waking the other threads.
template <ExecutionSpace Exec, class Body>
void for_each_index(const char* label, const Exec& exec, Index count, const Body& body) {
  if constexpr (runs_on_host<Exec>) {
    if (count <= 1 || !can_launch_on<Exec>()) {
      return as_kernel(label, exec, [&] {
        for (Index i = 0; i < count; ++i) body(i);
      });
    }
  }
  Kokkos::parallel_for(label, IndexRange<Exec>(exec, 0, count), body);
}

template <class Body>
void for_each_index(const char* label, const Stream& stream, Index count, const Body& body) {
  stream.visit([&](const auto& exec) { for_each_index(label, exec, count, body); });
}

/// Queues a reduction to which `body(i, value)` adds. The order is Kokkos's, so it is for results that do not depend on
/// that.
template <ExecutionSpace Exec, class Body, class Reducer>
void reduce_with(const char* label, const Exec& exec, Index count, const Body& body, const Reducer& reducer) {
  if constexpr (runs_on_host<Exec>) {
    if (!can_launch_on<Exec>()) {
      return as_kernel(label, exec, [&] {
        reducer.init(reducer.reference());
        for (Index i = 0; i < count; ++i) body(i, reducer.reference());
      });
    }
  }
  const auto lock = lock_for<Exec>();
  Kokkos::parallel_reduce(label, IndexRange<Exec>(exec, 0, count), body, reducer);
}

/// With one of Kokkos's reducers. `result` is in memory that both the stream and the host reach.
template <template <class...> class Reducer, class T, class Body>
void reduce_indices(const char* label, const Stream& stream, Index count, const Body& body,
                    typename Reducer<T, Kokkos::HostSpace>::value_type* result) {
  stream.visit([&]<class Exec>(const Exec& exec) {
    using Chosen = Reducer<T, std::conditional_t<runs_on_host<Exec>, Kokkos::HostSpace, PinnedSpace>>;
    reduce_with(label, exec, count, body, Chosen{typename Chosen::result_view_type(result)});
  });
}

/// Queues Kokkos's scan of a sum of integers, with `body(i, sum, is_final)`.
template <class Body>
void scan_indices(const char* label, const Stream& stream, Index count, const Body& body) {
  stream.visit([&]<class Exec>(const Exec& exec) {
    if constexpr (runs_on_host<Exec>) {
      if (!can_launch_on<Exec>()) {
        for (Index i = 0, sum = 0; i < count; ++i) body(i, sum, true);
        return;
      }
    }
    const auto lock = lock_for<Exec>();
    Kokkos::parallel_scan(label, IndexRange<Exec>(exec, 0, count), body);
  });
}

}  // namespace weft::detail
