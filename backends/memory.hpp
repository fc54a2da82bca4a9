// The kinds of memory, and raw allocations in them.
#pragma once

#include <weft/backends/runtime.hpp>
#include <weft/backends/spaces.hpp>
#include <weft/backends/stream.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>

namespace weft::detail {

/// `pinned` is page-locked host memory, which a GPU reaches too, and `shared` moves to whichever of the two uses it.
/// Without a GPU there is only `host`.
enum class MemoryKind { host, pinned, shared, device };

template <MemorySpace Space>
constexpr MemoryKind memory_kind() {
  if constexpr (std::is_same_v<Space, Kokkos::HostSpace>) {
    return MemoryKind::host;
  } else if constexpr (std::is_same_v<Space, PinnedSpace>) {
    return MemoryKind::pinned;
  } else if constexpr (std::is_same_v<Space, SharedSpace>) {
    return MemoryKind::shared;
  } else {
    static_assert(std::is_same_v<Space, GpuSpace::memory_space>,
                  "weft allocates only in HostSpace, SharedHostPinnedSpace, SharedSpace and the GPU's own space");
    return MemoryKind::device;
  }
}

/// The name that Kokkos gives the memory space.
const char* name_of(MemoryKind kind);

/// The kind of the stream's own memory space.
inline MemoryKind own_memory(const Stream& stream) {
  return stream.on_host() ? MemoryKind::host : memory_kind<GpuSpace::memory_space>();
}

/// The number of the stream's GPU, and for a host stream that of Kokkos's own. 0 if there are none.
inline int device_of(const Stream& stream) {
  return stream.on_host() ? runtime::default_device() : runtime::device_of(stream.as<GpuSpace>());
}

using runtime::device_holding;

/// Whether kernels on `stream` may touch memory of that kind. Kokkos may be built so that the host reaches a GPU's.
inline bool reaches(const Stream& stream, MemoryKind kind) {
  if (kind == MemoryKind::device && can_access<Kokkos::DefaultHostExecutionSpace, DefaultMemorySpace>) return true;
  return kind == MemoryKind::pinned || kind == MemoryKind::shared || kind == own_memory(stream);
}

/// The kind that a GPU's and the host's kernels reach as they do `Space`, which need not be one that weft allocates in.
template <MemorySpace Space>
constexpr MemoryKind kind_like() {
  using Exec = Kokkos::DefaultExecutionSpace;
  if (!runs_on_host<Exec> && std::is_same_v<Space, DefaultMemorySpace>) return memory_kind<DefaultMemorySpace>();
  if (std::is_same_v<Space, SharedSpace>) return memory_kind<SharedSpace>();
  if (!can_access<Kokkos::DefaultHostExecutionSpace, Space>) return MemoryKind::device;
  return !runs_on_host<Exec> && can_access<Exec, Space> ? MemoryKind::pinned : MemoryKind::host;
}

/// The kind that both `stream` and the host reach.
inline MemoryKind memory_shared_with_host(const Stream& stream) {
  return stream.on_host() ? MemoryKind::host : MemoryKind::pinned;
}

/// More than any address space holds. Some allocators abort on such a request instead of failing.
inline constexpr std::size_t impossible_size = std::size_t{1} << 56;

/// Owns uninitialised bytes of a Kokkos memory space. Freeing any but `host` memory waits for the device, and after
/// Kokkos::finalize is left to the end of the process.
class Allocation {
 public:
  Allocation() = default;

  /// Holds nothing if `bytes` is 0 or there is not enough memory. Device memory is on the GPU of `stream`.
  Allocation(MemoryKind kind, const std::string& label, std::size_t bytes, const Stream& stream = host_stream());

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
    std::size_t bytes;
    std::function<void(std::byte*)> give_back;
    void operator()(std::byte* data) const noexcept;
  };

  std::unique_ptr<std::byte, Free> data_{nullptr, Free{}};
};

}  // namespace weft::detail
