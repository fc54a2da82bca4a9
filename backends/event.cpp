#include <weft/backends/event.hpp>

#include <weft/backends/cuda_calls.hpp>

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
  check_cuda(cudaSetDevice(exec.cuda_device()), "cudaSetDevice");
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

Event::Event(const Stream&) {}
bool Event::passed() const { return true; }
void Event::precede(const Stream&) const {}
void Event::wait() const noexcept {}

#endif

}  // namespace weft::detail
