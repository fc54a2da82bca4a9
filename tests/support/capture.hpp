// Captures what is queued on an instance in a CUDA graph.
#pragma once

#include <weft/backends/cuda/calls.hpp>

#ifdef KOKKOS_ENABLE_CUDA

#include <functional>

namespace weft::test {

class Captured {
 public:
  /// An exception from `queue` ends the capture, and is passed on.
  Captured(const Kokkos::Cuda& exec, const std::function<void()>& queue) : stream_(exec.cuda_stream()) {
    cudaGraph_t graph = nullptr;
    WEFT_CALL(StreamBeginCapture, stream_, cudaStreamCaptureModeGlobal);
    try {
      queue();
    } catch (...) {
      if (cudaStreamEndCapture(stream_, &graph) == cudaSuccess) cudaGraphDestroy(graph);
      throw;
    }
    WEFT_CALL(StreamEndCapture, stream_, &graph);
    WEFT_CALL(GraphInstantiate, &ready_, graph, 0);
    cudaGraphDestroy(graph);
  }
  ~Captured() { cudaGraphExecDestroy(ready_); }
  Captured(const Captured&) = delete;
  Captured& operator=(const Captured&) = delete;

  void replay() const { WEFT_CALL(GraphLaunch, ready_, stream_); }

 private:
  cudaStream_t stream_;
  cudaGraphExec_t ready_ = nullptr;
};

}  // namespace weft::test

#endif
