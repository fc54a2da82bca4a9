#include <weft/backends/memory.hpp>

#include <weft/backends/cuda_calls.hpp>

#include <sys/mman.h>

#include <cstdint>
#include <new>
#include <utility>

namespace weft::detail {
namespace {

constexpr std::align_val_t host_alignment{64};

/// The first touch of small pages takes several times as long as filling them. The system is free to refuse.
void ask_for_huge_pages([[maybe_unused]] std::byte* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{1} << 21;
  if (bytes < 8 * page) return;
  const std::size_t head = -reinterpret_cast<std::uintptr_t>(data) % page;
  madvise(data + head, (bytes - head) / page * page, MADV_HUGEPAGE);
#endif
}

#ifdef KOKKOS_ENABLE_CUDA
/// Where Kokkos lets the host touch a View in CudaSpace, it must be able to touch a View of weft's memory too.
cudaError_t allocate_on_device(void** data, std::size_t bytes) {
  return can_access<Kokkos::DefaultHostExecutionSpace, Kokkos::CudaSpace> ? cudaMallocManaged(data, bytes)
                                                                          : cudaMalloc(data, bytes);
}
#endif

void* allocate([[maybe_unused]] MemoryKind kind, [[maybe_unused]] int device, std::size_t bytes) {
#ifdef KOKKOS_ENABLE_CUDA
  if (kind != MemoryKind::host) {
    select_device(device);
    void* data = nullptr;
    const cudaError_t status =
        kind == MemoryKind::device ? allocate_on_device(&data, bytes) : cudaMallocHost(&data, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();  // Otherwise the next kernel launch would report it.
      return nullptr;
    }
    check_cuda(status, "allocating memory");
    return data;
  }
#endif
  return ::operator new(bytes, host_alignment, std::nothrow);
}

void deallocate([[maybe_unused]] MemoryKind kind, [[maybe_unused]] int device, void* data) {
#ifdef KOKKOS_ENABLE_CUDA
  // These fail only if the device has faulted or the runtime has shut down, and then the memory is gone anyway.
  if (kind != MemoryKind::host) {
    cudaSetDevice(device);
    kind == MemoryKind::device ? cudaFree(data) : cudaFreeHost(data);
    return;
  }
#endif
  ::operator delete(data, host_alignment);
}

bool tools_listen() { return Kokkos::is_initialized() && Kokkos::Profiling::profileLibraryLoaded(); }

}  // namespace

const char* name_of([[maybe_unused]] MemoryKind kind) {
#ifdef KOKKOS_ENABLE_CUDA
  if (kind == MemoryKind::device) return Kokkos::CudaSpace::name();
  if (kind == MemoryKind::pinned) return Kokkos::CudaHostPinnedSpace::name();
#endif
  return Kokkos::HostSpace::name();
}

#ifdef KOKKOS_ENABLE_CUDA

int device_of(const Stream& stream) {
  return stream.on_host() ? Kokkos::Cuda().cuda_device() : stream.as<Kokkos::Cuda>().cuda_device();
}

int device_holding(const std::byte* data) {
  cudaPointerAttributes attributes{};
  check_cuda(cudaPointerGetAttributes(&attributes, data), "cudaPointerGetAttributes");
  return attributes.device;
}

#else

int device_of(const Stream&) { return 0; }
int device_holding(const std::byte*) { return 0; }

#endif

Allocation::Allocation(MemoryKind kind, std::string label, std::size_t bytes, const Stream& stream)
    : data_(nullptr, Free{kind, device_of(stream), std::move(label), bytes}) {
  if (bytes == 0 || bytes >= impossible_size) return;
  data_.reset(static_cast<std::byte*>(allocate(kind, data_.get_deleter().device, bytes)));
  if (data_ && kind == MemoryKind::host) ask_for_huge_pages(data(), bytes);
  if (data_ && tools_listen()) {
    Kokkos::Profiling::allocateData(Kokkos::Profiling::make_space_handle(name_of(kind)), data_.get_deleter().label,
                                    data(), bytes);
  }
}

void Allocation::Free::operator()(std::byte* data) const noexcept {
  if (tools_listen()) {
    Kokkos::Profiling::deallocateData(Kokkos::Profiling::make_space_handle(name_of(kind)), label, data, bytes);
  }
  deallocate(kind, device, data);
}

}  // namespace weft::detail
