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

/// Whether kernels on `Exec` may touch memory in `Space`.
template <class Exec, class Space>
inline constexpr bool can_access = Kokkos::SpaceAccessibility<Exec, Space>::accessible;

/// Whether kernels on `Exec` run on the host's cores.
template <class Exec>
inline constexpr bool runs_on_host = std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>;

}  // namespace detail
}  // namespace weft
