#include <weft/backends/target.hpp>

#include <weft/backends/cuda_calls.hpp>
#include <weft/backends/parallel.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace weft::detail {

int Cores::processors(const Stream& stream) {
  return stream.visit(
      []<class Exec>(const Exec& exec) { return can_launch_on<Exec>() ? static_cast<int>(exec.concurrency()) : 1; });
}

void Cores::for_each(const Stream& stream, const char* label, Index count, const std::function<void(Index)>& body) {
  stream.visit([&]<class Exec>(const Exec& exec) {
    if constexpr (runs_on_host<Exec>) for_each_index(label, exec, count, [&](Index i) { body(i); });
  });
}

#ifdef KOKKOS_ENABLE_CUDA

namespace {

/// A kernel must ask for clusters of more teams than this.
constexpr int portable_cluster = 8;

cudaError_t allow_large_clusters(const void* code) {
  return cudaFuncSetAttribute(code, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
}

__global__ void never_launched() {}

/// It depends on how many multiprocessors lie together, which a partition of the GPU may lessen.
std::vector<int> count_clusters(const Kokkos::Cuda& exec) {
  const auto* const code = reinterpret_cast<const void*>(&never_launched);
  const std::size_t all_on_chip = exec.cuda_device_prop().sharedMemPerBlockOptin;
  std::vector<int> counts;
  if (cudaSetDevice(exec.cuda_device()) == cudaSuccess && allow_large_clusters(code) == cudaSuccess &&
      cudaFuncSetAttribute(code, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(all_on_chip)) ==
          cudaSuccess) {
    for (unsigned size = 2; size <= 2 * portable_cluster; ++size) {
      cudaLaunchAttribute shape{};
      shape.id = cudaLaunchAttributeClusterDimension;
      shape.val.clusterDim = {size, 1, 1};
      const cudaLaunchConfig_t config{size, warp_size, all_on_chip, nullptr, &shape, 1};
      int count = 0;
      if (cudaOccupancyMaxActiveClusters(&count, code, &config) != cudaSuccess || count == 0) break;
      counts.push_back(count);
    }
  }
  if (std::ssize(counts) + 1 < 2 * portable_cluster) cudaGetLastError();  // The next launch should not be blamed.
  return counts;
}

}  // namespace

std::span<const int> CudaGpu::clusters(const Stream& stream) {
  const auto& exec = stream.as<Kokkos::Cuda>();
  // Without destructors, these outlive any static object that launches a kernel as it ends.
  thread_local int device = -1, counts[2 * portable_cluster];
  thread_local std::span<const int> found;
  if (std::exchange(device, exec.cuda_device()) != exec.cuda_device())
    found = {counts, std::ranges::copy(count_clusters(exec), counts).out};
  return found;
}

void CudaGpu::start(const Stream& stream, const char* label, const Grid& grid, int on_chip_bytes, bool awaits_turn,
                    const void* code, const void** arguments) {
  const auto& exec = stream.as<Kokkos::Cuda>();
  as_kernel(label, exec, [&] {
#if KOKKOS_VERSION < 40300  // From then on, cuda_stream() does this.
    select_device(exec.cuda_device());
#endif
    if (grid.cluster > portable_cluster) check_cuda(allow_large_clusters(code), label);
    cudaLaunchAttribute attributes[2]{};
    unsigned count = 0;
    if (grid.cluster > 1) {
      attributes[count].id = cudaLaunchAttributeClusterDimension;
      attributes[count++].val.clusterDim = {static_cast<unsigned>(grid.cluster), 1, 1};
    }
    if (awaits_turn && CUDART_VERSION >= 12030) {  // From then on, a captured graph can hold such a launch.
      attributes[count].id = cudaLaunchAttributeProgrammaticStreamSerialization;
      attributes[count++].val.programmaticStreamSerializationAllowed = 1;
    }
    const cudaLaunchConfig_t config{static_cast<unsigned>(grid.teams),
                                    static_cast<unsigned>(grid.team_size),
                                    static_cast<std::size_t>(on_chip_bytes),
                                    exec.cuda_stream(),
                                    attributes,
                                    count};
    check_cuda(cudaLaunchKernelExC(&config, code, const_cast<void**>(arguments)), label);
  });
}

#endif

}  // namespace weft::detail
