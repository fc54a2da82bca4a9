// Captures what is queued on an instance in a CUDA graph.
#pragma once

#include <weft/backends/cuda_calls.hpp>

#ifdef KOKKOS_ENABLE_CUDA

#include <functional>

namespace weft::test {

class Captured {
 public:
  /// An exception from `queue` ends the capture, and is passed on.
  Captured(const Kokkos::Cuda& exec, const std::function<void()>& queue) : stream_(exec.cuda_stream()) {
    cudaGraph_t graph = nullptr;
    detail::check_cuda(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal), "cudaStreamBeginCapture");
    try {
      queue();
    } catch (...) {
      if (cudaStreamEndCapture(stream_, &graph) == cudaSuccess) cudaGraphDestroy(graph);
      throw;
    }
    detail::check_cuda(cudaStreamEndCapture(stream_, &graph), "cudaStreamEndCapture");
    detail::check_cuda(cudaGraphInstantiate(&ready_, graph, 0), "cudaGraphInstantiate");
    cudaGraphDestroy(graph);
  }
  ~Captured() { cudaGraphExecDestroy(ready_); }
  Captured(const Captured&) = delete;
  Captured& operator=(const Captured&) = delete;

  void replay() const { detail::check_cuda(cudaGraphLaunch(ready_, stream_), "cudaGraphLaunch"); }

 private:
  cudaStream_t stream_;
  cudaGraphExec_t ready_ = nullptr;
};

}  // namespace weft::test

#endif
