#include <weft/backends/target.hpp>

#include <weft/backends/cuda_calls.hpp>
#include <weft/backends/parallel.hpp>

namespace weft::detail {

int Cpu::processors(const Stream& stream) {
  return stream.visit([](const auto& exec) { return static_cast<int>(exec.concurrency()); });
}

void Cpu::for_each(const Stream& stream, const char* label, Index count, const std::function<void(Index)>& body) {
  stream.visit([&]<class Exec>(const Exec& exec) {
    if constexpr (runs_on_host<Exec>) for_each_index(label, exec, count, [&](Index i) { body(i); });
  });
}

#ifdef KOKKOS_ENABLE_CUDA

void CudaGpu::start(const Stream& stream, const char* label, const Grid& grid, int on_chip_bytes, const void* code,
                    const void** arguments) {
  const auto& exec = stream.as<Kokkos::Cuda>();
  as_kernel(label, exec, [&] {
#if KOKKOS_VERSION < 40300  // From then on, cuda_stream() does this.
    check_cuda(cudaSetDevice(exec.cuda_device()), "cudaSetDevice");
#endif
    cudaLaunchAttribute cluster{};
    cluster.id = cudaLaunchAttributeClusterDimension;
    cluster.val.clusterDim = {static_cast<unsigned>(grid.cluster), 1, 1};
    const cudaLaunchConfig_t config{static_cast<unsigned>(grid.teams),
                                    static_cast<unsigned>(grid.team_size),
                                    static_cast<std::size_t>(on_chip_bytes),
                                    exec.cuda_stream(),
                                    &cluster,
                                    grid.cluster > 1 ? 1U : 0U};
    check_cuda(cudaLaunchKernelExC(&config, code, const_cast<void**>(arguments)), label);
  });
}

#endif

}  // namespace weft::detail
