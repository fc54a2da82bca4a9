// Runs weft's own Level-1 kernels, on the parallel route or the sequential one, with 64-bit indices.
#pragma once

#include <weft/backends/stream.hpp>
#include <weft/blas/detail/route.hpp>

#include <algorithm>
#include <array>

namespace weft::detail::level1 {

template <class Exec>
auto indices(const Exec& exec, Index count) {
  return Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>(exec, 0, count);
}

// A whole loop as one iteration, so that it runs in order and yet in its place on the stream.
template <class Kernel>
struct InOrder {
  Kernel kernel;
  Index count;

  KOKKOS_FUNCTION void operator()(Index) const {
    for (Index i = 0; i < count; ++i) kernel(i);
  }
};

/// Calls `kernel(i)` for each `i` below `count`, without waiting.
template <class Kernel>
void for_each(const char* label, const Stream& stream, Route route, Index count, const Kernel& kernel) {
  stream.visit([&](const auto& exec) {
    if (route == Route::sequential) {
      Kokkos::parallel_for(label, indices(exec, 1), InOrder<Kernel>{kernel, count});
    } else {
      Kokkos::parallel_for(label, indices(exec, count), kernel);
    }
  });
}

// Presents a kernel that adds to `Kernel::sums` doubles as what Kokkos calls an array reduction.
template <class Kernel>
struct ArraySum {
  using value_type = double[];
  unsigned value_count;
  Kernel kernel;

  KOKKOS_FUNCTION void operator()(Index i, double* sums) const { kernel(i, sums); }
};

// The sequential route of a reduction is only ever chosen on the host.
template <class Space, class Exec, class Kernel>
void reduce(const char* label, const Exec& exec, Route route, Index count, const Kernel& kernel, double* result) {
  if (route == Route::sequential) {
    std::array<double, Kernel::sums> sums{};
    for (Index i = 0; i < count; ++i) kernel(i, sums.data());
    std::copy(sums.begin(), sums.end(), result);
  } else {
    Kokkos::parallel_reduce(
        label, indices(exec, count), ArraySum<Kernel>{Kernel::sums, kernel},
        Kokkos::View<double*, Space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>(result, Kernel::sums));
  }
}

/// Calls `kernel(i, sums)` for each `i` below `count`, and returns the totals of what it adds to `sums`.
template <class Kernel>
auto sum(const char* label, const Stream& stream, Route route, Index count, const Kernel& kernel) {
  std::array<double, Kernel::sums> sums{};
  stream.visit([&](const auto& exec) {
    reduce<Kokkos::HostSpace>(label, exec, route, count, kernel, sums.data());
    if (route != Route::sequential) exec.fence();
  });
  return sums;
}

/// The same, without waiting, into memory that the stream can reach.
template <class Kernel>
void sum(const char* label, const Stream& stream, Route route, Index count, const Kernel& kernel, double* result) {
  stream.visit([&]<class Exec>(const Exec& exec) {
    reduce<typename Exec::memory_space>(label, exec, route, count, kernel, result);
  });
}

}  // namespace weft::detail::level1
