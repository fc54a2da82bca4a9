#include <weft/backends/event.hpp>

#include <weft/backends/cuda_calls.hpp>

#include <map>
#include <mutex>

namespace weft::detail {

void wait_for(const Stream& stream) {
  if (stream.on_host()) return;
#if KOKKOS_VERSION >= 30500
  stream.visit([](const auto& exec) { exec.fence("weft::wait"); });
#else
  stream.visit([](const auto& exec) { exec.fence(); });
#endif
}

#ifdef KOKKOS_ENABLE_CUDA

std::uintptr_t id_of(const Stream& stream) {
  if (stream.on_host()) return 0;
  return reinterpret_cast<std::uintptr_t>(stream.as<Kokkos::Cuda>().impl_internal_space_instance());
}

bool is_capturing(const Stream& stream) {
  if (stream.on_host()) return false;
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check_cuda(cudaStreamIsCapturing(stream.as<Kokkos::Cuda>().cuda_stream(), &status), "cudaStreamIsCapturing");
  return status != cudaStreamCaptureStatusNone;
}

Stream side_stream(int device) {
  // Never destroyed: any finalize hook may need them, and none can be made to run last.
  static auto* const instances = new std::map<int, Kokkos::Cuda>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (!instances->contains(device)) {
    select_device(device);
    cudaStream_t native = nullptr;
    check_cuda(cudaStreamCreateWithFlags(&native, cudaStreamNonBlocking), "cudaStreamCreate");
    instances->emplace(device, Kokkos::Cuda(native));
  }
  return instances->at(device);
}

struct Event::Native {
  Native() { check_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "cudaEventCreate"); }
  ~Native() { cudaEventDestroy(event); }
  Native(const Native&) = delete;
  Native& operator=(const Native&) = delete;

  cudaEvent_t event = nullptr;
};

Event::Event(const Stream& stream) {
  if (stream.on_host()) return;
  const Kokkos::Cuda& exec = stream.as<Kokkos::Cuda>();
  select_device(exec.cuda_device());
  native_ = std::make_shared<const Native>();
  check_cuda(cudaEventRecord(native_->event, exec.cuda_stream()), "cudaEventRecord");
}

bool Event::passed() const { return !native_ || cudaEventQuery(native_->event) == cudaSuccess; }

void Event::precede(const Stream& stream) const {
  if (!native_) return;
  if (stream.on_host()) {
    check_cuda(cudaEventSynchronize(native_->event), "cudaEventSynchronize");
  } else {
    check_cuda(cudaStreamWaitEvent(stream.as<Kokkos::Cuda>().cuda_stream(), native_->event, 0), "cudaStreamWaitEvent");
  }
}

void Event::wait() const noexcept {
  if (native_) cudaEventSynchronize(native_->event);
}

#else

std::uintptr_t id_of(const Stream&) { return 0; }
bool is_capturing(const Stream&) { return false; }
Stream side_stream(int) { return host_stream(); }

Event::Event(const Stream&) {}
bool Event::passed() const { return true; }
void Event::precede(const Stream&) const {}
void Event::wait() const noexcept {}

#endif

}  // namespace weft::detail
