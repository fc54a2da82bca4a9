// Memory and streams that an application made without Kokkos. Each back end's folder defines these.
#pragma once

#include <weft/backends/memory.hpp>
#include <weft/backends/spaces.hpp>

#include <cstddef>
#include <cstdint>

namespace weft::detail::runtime {

/// Throws std::runtime_error if Kokkos would need a GPU to start, and there is none.
void require_gpu();

struct Whereabouts {
  MemoryKind kind;
  int device;  ///< Only for a GPU's own memory.
};

/// An address that the GPU's runtime does not know is the host's.
Whereabouts memory_at(const std::byte* address);

/// An instance of Kokkos's GPU on a stream, or the address of a queue.
GpuSpace instance_on(std::uintptr_t stream);

}  // namespace weft::detail::runtime
