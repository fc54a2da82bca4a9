// For CUDA and HIP.
#include <weft/backends/runtime.hpp>

#include <weft/backends/cuda/calls.hpp>

#ifdef WEFT_API

namespace weft::detail::runtime {
namespace {

/// It also makes the instance's GPU current, which none is yet on a thread that the application started.
auto stream_of(const GpuSpace& exec) {
#if defined(KOKKOS_ENABLE_HIP) || KOKKOS_VERSION < 40300  // From then on, cuda_stream() does this.
  WEFT_CALL(SetDevice, device_of(exec));
#endif
  return exec.WEFT_API(_stream)();
}

}  // namespace

int default_device() { return device_of(GpuSpace()); }
int device_of(const GpuSpace& exec) { return exec.WEFT_API(_device)(); }

int device_holding(const std::byte* data) {
#ifdef KOKKOS_ENABLE_CUDA
  cudaPointerAttributes attributes{};
#else
  hipPointerAttribute_t attributes{};
#endif
  WEFT_CALL(PointerGetAttributes, &attributes, data);
  return attributes.device;
}

Hardware hardware_of(const GpuSpace& exec) {
  const auto& device = exec.WEFT_API(_device_prop)();
#ifdef KOKKOS_ENABLE_CUDA
  const std::size_t on_chip_bytes = device.sharedMemPerMultiprocessor;
#else
  const std::size_t on_chip_bytes = device.maxSharedMemoryPerMultiProcessor;
#endif
  return {.processors = device.multiProcessorCount,
          .warp = device.warpSize,
          .on_chip_bytes = static_cast<int>(on_chip_bytes),
          .team_bytes = static_cast<int>(device.sharedMemPerBlock) - team_overhead_bytes,
          .cache_bytes = device.l2CacheSize};
}

GpuSpace new_instance(int device) {
  WEFT_CALL(SetDevice, device);
  WEFT_API(Stream_t) stream = nullptr;
  WEFT_CALL(StreamCreateWithFlags, &stream, WEFT_API(StreamNonBlocking));
  return GpuSpace(stream);
}

bool is_capturing(const GpuSpace& exec) {
  auto status = WEFT_API(StreamCaptureStatusNone);
  WEFT_CALL(StreamIsCapturing, stream_of(exec), &status);
  return status != WEFT_API(StreamCaptureStatusNone);
}

void queue_zeros(const GpuSpace& exec, std::byte* data, std::size_t bytes) {
  WEFT_CALL(MemsetAsync, data, 0, bytes, stream_of(exec));
}

void queue_copy(const GpuSpace& exec, std::byte* to, const std::byte* from, std::size_t bytes) {
  WEFT_CALL(MemcpyAsync, to, from, bytes, WEFT_API(MemcpyDefault), stream_of(exec));
}

void copy_aside(std::byte* to, const std::byte* from, std::size_t bytes) {
  WEFT_CALL(SetDevice, default_device());
  WEFT_CALL(MemcpyAsync, to, from, bytes, WEFT_API(MemcpyDefault), WEFT_API(StreamPerThread));
  WEFT_CALL(StreamSynchronize, WEFT_API(StreamPerThread));
}

struct Mark {
  Mark() { WEFT_CALL(EventCreateWithFlags, &event, WEFT_API(EventDisableTiming)); }
  ~Mark() { static_cast<void>(WEFT_API(EventDestroy)(event)); }
  Mark(const Mark&) = delete;
  Mark& operator=(const Mark&) = delete;

  WEFT_API(Event_t) event = nullptr;
};

std::shared_ptr<const Mark> mark_end(const GpuSpace& exec) {
  const auto stream = stream_of(exec);
  auto mark = std::make_shared<const Mark>();
  WEFT_CALL(EventRecord, mark->event, stream);
  return mark;
}

bool has_passed(const Mark& mark) { return WEFT_API(EventQuery)(mark.event) == WEFT_API(Success); }
void wait_for(const Mark& mark) { WEFT_CALL(EventSynchronize, mark.event); }
void hold_back(const GpuSpace& exec, const Mark& mark) { WEFT_CALL(StreamWaitEvent, stream_of(exec), mark.event, 0); }

}  // namespace weft::detail::runtime

#endif
