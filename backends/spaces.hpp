// Kokkos's execution and memory spaces, as the rest of weft sees them.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

namespace weft {

/// The type of every size, offset and stride.
using Index = std::int64_t;

namespace detail {

template <class S>
concept ExecutionSpace = Kokkos::is_execution_space<S>::value;

template <class S>
concept MemorySpace = Kokkos::is_memory_space<S>::value;

using DefaultMemorySpace = Kokkos::DefaultExecutionSpace::memory_space;

/// The GPU's execution space, the page-locked host memory that it reaches, and the memory that moves between the two.
/// Without a GPU, they are the host's.
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
#define WEFT_HAS_GPU
using GpuSpace = Kokkos::DefaultExecutionSpace;
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
using SharedSpace = Kokkos::SharedSpace;
#else
using GpuSpace = Kokkos::DefaultHostExecutionSpace;
using PinnedSpace = Kokkos::HostSpace;
using SharedSpace = Kokkos::HostSpace;
#endif

/// Whether kernels on `Exec` may touch memory in `Space`.
template <class Exec, class Space>
inline constexpr bool can_access = Kokkos::SpaceAccessibility<Exec, Space>::accessible;

/// Whether kernels on `Exec` run on the host's cores.
template <class Exec>
inline constexpr bool runs_on_host = std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>;

}  // namespace detail
}  // namespace weft
