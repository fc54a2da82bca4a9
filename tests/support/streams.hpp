// Separate execution space instances, and a way to keep one busy, for tests of ordering.
#pragma once

#include <weft/backends/spaces.hpp>

#include <cstdint>

namespace weft::test {

using Exec = Kokkos::DefaultExecutionSpace;

/// An instance with a queue of its own. Kernels on the host are never queued, so there it is the default one.
template <class E = Exec>
E new_instance() {
  if constexpr (detail::runs_on_host<E>) {
    return E();
  } else {
    // Unqualified, as Kokkos 3.4 has no such function to name.
    using namespace Kokkos::Experimental;
    return partition_space(E(), 1, 1)[0];
  }
}

struct Spin {
  KOKKOS_FUNCTION void operator()(int) const {
    volatile std::uint32_t state = 1;
    for (int i = 0; i < 2'000'000; ++i) state = state * 1664525U + 1013904223U;
  }
};

/// Delays what is queued on `exec` next, so that anything which fails to wait for it gets ahead.
inline void keep_busy(const Exec& exec) {
  if (!detail::runs_on_host<Exec>) Kokkos::parallel_for("test::spin", Kokkos::RangePolicy<Exec>(exec, 0, 1), Spin{});
}

}  // namespace weft::test
