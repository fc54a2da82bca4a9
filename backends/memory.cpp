#include <weft/backends/memory.hpp>

#include <sys/mman.h>

#include <cstdint>
#include <exception>

namespace weft::detail {
namespace {

/// The first touch of small pages takes several times as long as filling them. The system is free to refuse.
void ask_for_huge_pages([[maybe_unused]] std::byte* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{1} << 21;
  if (bytes < 8 * page) return;
  const std::size_t head = -reinterpret_cast<std::uintptr_t>(data) % page;
  madvise(data + head, (bytes - head) / page * page, MADV_HUGEPAGE);
#endif
}

/// Calls `f` with the memory space of that kind.
template <class F>
auto with_space(MemoryKind kind, const F& f) {
  if (kind == MemoryKind::pinned) return f(std::type_identity<PinnedSpace>());
  if (kind == MemoryKind::shared) return f(std::type_identity<SharedSpace>());
  if (kind == MemoryKind::device) return f(std::type_identity<GpuSpace::memory_space>());
  return f(std::type_identity<Kokkos::HostSpace>());
}

template <class Space>
std::byte* allocate(const Space& space, const std::string& label, std::size_t bytes, const Stream& stream) {
  if constexpr (memory_kind<Space>() == MemoryKind::device) {
    if (!stream.on_host()) return static_cast<std::byte*>(space.allocate(stream.as<GpuSpace>(), label.c_str(), bytes));
  }
  return static_cast<std::byte*>(space.allocate(label.c_str(), bytes));
}

template <class Space>
void deallocate(const Space& space, const std::string& label, std::byte* data, std::size_t bytes) {
  // Where HostSpace offers this, its deallocate() first fences everything, which hangs inside a parallel region.
  if constexpr (requires { space.impl_deallocate(label.c_str(), data, bytes); }) {
    space.impl_deallocate(label.c_str(), data, bytes);
  } else {
    space.deallocate(label.c_str(), data, bytes);
  }
}

}  // namespace

const char* name_of(MemoryKind kind) {
  return with_space(kind, [](auto space) { return decltype(space)::type::name(); });
}

Allocation::Allocation(MemoryKind kind, const std::string& label, std::size_t bytes, const Stream& stream)
    : data_(nullptr, Free{kind, device_of(stream), bytes, {}}) {
  if (bytes == 0 || bytes >= impossible_size) return;
  with_space(kind, [&]<class Space>(std::type_identity<Space>) {
    const Space space;
    data_.get_deleter().give_back = [=](std::byte* data) { deallocate(space, label, data, bytes); };
    try {
      data_.reset(allocate(space, label, bytes, stream));
    } catch (const std::exception&) {
      return;  // Each version of Kokkos has its own exception for a lack of memory.
    }
  });
  if (data_ && kind == MemoryKind::host) ask_for_huge_pages(data(), bytes);
}

void Allocation::Free::operator()(std::byte* data) const noexcept {
  try {
    if (kind == MemoryKind::host || Kokkos::is_initialized()) give_back(data);
  } catch (const std::exception&) {
    return;  // The device has faulted, and its memory is gone anyway.
  }
}

}  // namespace weft::detail
