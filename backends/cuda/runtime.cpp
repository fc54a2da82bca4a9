// For CUDA and HIP.
#include <weft/backends/runtime.hpp>

#include <weft/backends/cuda/calls.hpp>
#include <weft/backends/foreign.hpp>

#ifdef WEFT_API

#include <bit>
#include <map>
#include <mutex>

namespace weft::detail::runtime {
namespace {

/// It also makes the instance's GPU current, which none is yet on a thread that the application started.
auto stream_of(const GpuSpace& exec) {
#if defined(KOKKOS_ENABLE_HIP) || KOKKOS_VERSION < 40300  // From then on, cuda_stream() does this.
  WEFT_CALL(SetDevice, device_of(exec));
#endif
  return exec.WEFT_API(_stream)();
}

/// While it lasts, this thread may query, wait and allocate, although a stream is being captured.
class RelaxedCapture {
 public:
  RelaxedCapture() { WEFT_CALL(ThreadExchangeStreamCaptureMode, &mode_); }
  ~RelaxedCapture() { static_cast<void>(WEFT_API(ThreadExchangeStreamCaptureMode)(&mode_)); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;

 private:
  WEFT_API(StreamCaptureMode) mode_ = WEFT_API(StreamCaptureModeRelaxed);
};

}  // namespace

int default_device() { return device_of(GpuSpace()); }
int device_of(const GpuSpace& exec) { return exec.WEFT_API(_device)(); }

int device_holding(const std::byte* data) { return memory_at(data).device; }

void require_gpu() {
  int count = 0;
  WEFT_CALL(GetDeviceCount, &count);
}

Whereabouts memory_at(const std::byte* address) {
#ifdef KOKKOS_ENABLE_CUDA
  cudaPointerAttributes found{};
  WEFT_CALL(PointerGetAttributes, &found, address);
  const bool is_managed = found.type == cudaMemoryTypeManaged, is_known = found.type != cudaMemoryTypeUnregistered;
#else
  hipPointerAttribute_t found{};
  if (hipPointerGetAttributes(&found, address) != hipSuccess) static_cast<void>(hipGetLastError());  // before ROCm 6
  const bool is_managed = found.isManaged != 0, is_known = found.devicePointer != nullptr;
#endif
  return {!is_known                      ? MemoryKind::host
          : is_managed                   ? MemoryKind::shared
          : found.hostPointer != nullptr ? MemoryKind::pinned
                                         : MemoryKind::device,
          found.device};
}

// Each thread's default stream has the same handle, but an instance must be one sequence. The legacy stream is in order
// with them all.
GpuSpace instance_on(std::uintptr_t handle) {
  WEFT_CALL(SetDevice, default_device());
  const auto stream = std::bit_cast<WEFT_API(Stream_t)>(handle);
  auto status = WEFT_API(StreamCaptureStatusNone);
  WEFT_CALL(StreamIsCapturing, stream, &status);
  if (status != WEFT_API(StreamCaptureStatusNone))
    throw std::runtime_error(
        "weft: the first call on a stream cannot be captured; make it once before, on that stream");
  return GpuSpace(stream == WEFT_API(StreamPerThread) ? WEFT_API(Stream_t){} : stream);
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

std::shared_ptr<const Graph> graph_of([[maybe_unused]] const GpuSpace& exec) {
#ifdef KOKKOS_ENABLE_CUDA
  auto status = cudaStreamCaptureStatusNone;
  unsigned long long capture = 0;
  cudaGraph_t native = nullptr;
  WEFT_CALL(StreamGetCaptureInfo, stream_of(exec), &status, &capture, &native);
  if (status != cudaStreamCaptureStatusActive) return nullptr;
#ifdef KOKKOS_ENABLE_IMPL_CUDA_MALLOC_ASYNC  // Kokkos then waits for the instance that allocates.
  if (device_of(exec) != default_device() || is_capturing(GpuSpace())) return nullptr;
#endif

  using Share = std::shared_ptr<const Graph>;
  static std::map<unsigned long long, Share::weak_type> graphs;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  std::erase_if(graphs, [](const auto& entry) { return entry.second.expired(); });
  if (const Share known = graphs[capture].lock()) return known;

  const Share graph = std::make_shared<const Graph>();
  cudaUserObject_t object = nullptr;
  const auto release = [](void* share) { delete static_cast<Share*>(share); };
  WEFT_CALL(UserObjectCreate, &object, new Share(graph), cudaHostFn_t{release}, 1, cudaUserObjectNoDestructorSync);
  WEFT_CALL(GraphRetainUserObject, native, object, 1, cudaGraphUserObjectMove);
  graphs[capture] = graph;
  return graph;
#else
  return nullptr;
#endif
}

void beside_capture(const std::function<void()>& f) {
  const RelaxedCapture relaxed;
  f();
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
  bool is_captured = false;
};

std::shared_ptr<const Mark> mark_end(const GpuSpace& exec) {
  const auto stream = stream_of(exec);
  auto mark = std::make_shared<Mark>();
  mark->is_captured = is_capturing(exec);
  WEFT_CALL(EventRecord, mark->event, stream);
  return mark;
}

bool has_passed(const Mark& mark) {
  const RelaxedCapture relaxed;
  return !mark.is_captured && WEFT_API(EventQuery)(mark.event) == WEFT_API(Success);
}

void wait_for(const Mark& mark) {
  const RelaxedCapture relaxed;
  WEFT_CALL(EventSynchronize, mark.event);
}

// A graph cannot depend on work from before its capture, so the host waits for that.
void hold_back(const GpuSpace& exec, const Mark& mark) {
  if (!mark.is_captured && is_capturing(exec)) return wait_for(mark);
  WEFT_CALL(StreamWaitEvent, stream_of(exec), mark.event, 0);
}

}  // namespace weft::detail::runtime

#endif
