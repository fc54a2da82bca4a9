#include <weft/backends/spaces.hpp>

#if defined(KOKKOS_ENABLE_CUDA) && !defined(WEFT_NO_CUDA_CLUSTERS)

#include <weft/backends/cuda/calls.hpp>
#include <weft/backends/cuda/clusters.hpp>
#include <weft/backends/parallel.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace weft::detail {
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
      const cudaLaunchConfig_t config{size, Warp::warp_size(), all_on_chip, nullptr, &shape, 1};
      int count = 0;
      if (cudaOccupancyMaxActiveClusters(&count, code, &config) != cudaSuccess || count == 0) break;
      counts.push_back(count);
    }
  }
  if (std::ssize(counts) + 1 < 2 * portable_cluster) cudaGetLastError();  // The next launch should not be blamed.
  return counts;
}

}  // namespace

std::span<const int> Clusters::counts(const Kokkos::Cuda& exec) {
  // Without destructors, these outlive any static object that launches a kernel as it ends.
  thread_local int device = -1, counts[2 * portable_cluster];
  thread_local std::span<const int> found;
  if (std::exchange(device, exec.cuda_device()) != exec.cuda_device())
    found = {counts, std::ranges::copy(count_clusters(exec), counts).out};
  return found;
}

void Clusters::start(const Kokkos::Cuda& exec, const char* label, const Grid& grid, int on_chip_bytes, const void* code,
                     const void** arguments) {
  as_kernel(label, exec, [&] {
    WEFT_CALL(SetDevice, exec.cuda_device());
    if (grid.cluster > portable_cluster) check_status(allow_large_clusters(code), label);
    cudaLaunchAttribute shape{};
    shape.id = cudaLaunchAttributeClusterDimension;
    shape.val.clusterDim = {static_cast<unsigned>(grid.cluster), 1, 1};
    const cudaLaunchConfig_t config{static_cast<unsigned>(grid.teams),
                                    static_cast<unsigned>(grid.team_size),
                                    static_cast<std::size_t>(on_chip_bytes),
                                    exec.cuda_stream(),
                                    &shape,
                                    1};
    check_status(cudaLaunchKernelExC(&config, code, const_cast<void**>(arguments)), label);
  });
}

}  // namespace weft::detail

#endif
