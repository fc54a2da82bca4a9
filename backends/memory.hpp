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

/// Whether kernels on `stream` may touch memory of that kind.
inline bool reaches(const Stream& stream, MemoryKind kind) {
  return kind == MemoryKind::pinned || kind == own_memory(stream);
}

/// Owns uninitialised bytes, aligned to 64 or better, which Kokkos Tools sees under their label.
///
/// They do not come from a Kokkos memory space, since freeing HostSpace memory fences every device in Kokkos 4, and
/// since these may be freed after Kokkos::finalize. Freeing device or pinned memory waits for the device.
class Allocation {
 public:
  Allocation() = default;

  /// Holds nothing if `bytes` is 0 or there is not enough memory.
  Allocation(MemoryKind kind, std::string label, std::size_t bytes);

  std::byte* data() const { return data_.get(); }
  std::size_t size() const { return data_ ? data_.get_deleter().bytes : 0; }
  MemoryKind kind() const { return data_.get_deleter().kind; }

 private:
  struct Free {
    MemoryKind kind;
    std::string label;
    std::size_t bytes;
    void operator()(std::byte* data) const noexcept;
  };

  std::unique_ptr<std::byte, Free> data_{nullptr, Free{}};
};

}  // namespace weft::detail
