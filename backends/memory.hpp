// The kinds of memory, and raw allocations in them.
#pragma once

#include <weft/backends/spaces.hpp>
#include <weft/backends/stream.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>

namespace weft::detail {

/// `pinned` is page-locked host memory, which a GPU reaches too. Without a GPU there is only `host`.
enum class MemoryKind { host, pinned, device };

#ifdef KOKKOS_ENABLE_CUDA
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

template <MemorySpace Space>
constexpr MemoryKind memory_kind() {
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (std::is_same_v<Space, Kokkos::CudaSpace>) {
    return MemoryKind::device;
  } else if constexpr (std::is_same_v<Space, Kokkos::CudaHostPinnedSpace>) {
    return MemoryKind::pinned;
  } else
#endif
  {
    static_assert(std::is_same_v<Space, Kokkos::HostSpace>,
                  "weft allocates only in HostSpace, CudaSpace and CudaHostPinnedSpace");
    return MemoryKind::host;
  }
}

/// The name that Kokkos gives the memory space.
const char* name_of(MemoryKind kind);

/// The kind of the stream's own memory space.
inline MemoryKind own_memory(const Stream& stream) { return stream.on_host() ? MemoryKind::host : MemoryKind::device; }

/// The number of the stream's GPU, and for a host stream that of Kokkos's own. 0 if there are none.
int device_of(const Stream& stream);

/// The number of the GPU that holds memory of the kind `device`.
int device_holding(const std::byte* data);

/// Whether kernels on `stream` may touch memory of that kind. Kokkos may be built so that the host reaches a GPU's.
inline bool reaches(const Stream& stream, MemoryKind kind) {
  if (kind == MemoryKind::device && can_access<Kokkos::DefaultHostExecutionSpace, DefaultMemorySpace>) return true;
  return kind == MemoryKind::pinned || kind == own_memory(stream);
}

/// The kind that a GPU's and the host's kernels reach as they do `Space`, which need not be one that weft allocates in.
template <MemorySpace Space>
constexpr MemoryKind kind_like() {
  using Exec = Kokkos::DefaultExecutionSpace;
  if (!runs_on_host<Exec> && std::is_same_v<Space, DefaultMemorySpace>) return MemoryKind::device;
  if (!can_access<Kokkos::DefaultHostExecutionSpace, Space>) return MemoryKind::device;
  return !runs_on_host<Exec> && can_access<Exec, Space> ? MemoryKind::pinned : MemoryKind::host;
}

/// The kind that both `stream` and the host reach.
inline MemoryKind memory_shared_with_host(const Stream& stream) {
  return stream.on_host() ? MemoryKind::host : MemoryKind::pinned;
}

/// More than any address space holds. Some allocators abort on such a request instead of failing.
inline constexpr std::size_t impossible_size = std::size_t{1} << 56;

/// Owns uninitialised bytes, aligned to 64 or better, which Kokkos Tools sees under their label.
///
/// They do not come from a Kokkos memory space, since freeing HostSpace memory fences every device in Kokkos 4, and
/// since these may be freed after Kokkos::finalize. Freeing device or pinned memory waits for the device.
class Allocation {
 public:
  Allocation() = default;

  /// Holds nothing if `bytes` is 0 or there is not enough memory. Device memory is on the GPU of `stream`.
  Allocation(MemoryKind kind, std::string label, std::size_t bytes, const Stream& stream = host_stream());

  std::byte* data() const { return data_.get(); }
  std::size_t size() const { return data_ ? data_.get_deleter().bytes : 0; }
  MemoryKind kind() const { return data_.get_deleter().kind; }

  /// False if it is the memory of another GPU than the stream's.
  bool is_near(const Stream& stream) const {
    return kind() != MemoryKind::device || data_.get_deleter().device == device_of(stream);
  }

 private:
  struct Free {
    MemoryKind kind;
    int device;
    std::string label;
    std::size_t bytes;
    void operator()(std::byte* data) const noexcept;
  };

  std::unique_ptr<std::byte, Free> data_{nullptr, Free{}};
};

}  // namespace weft::detail
