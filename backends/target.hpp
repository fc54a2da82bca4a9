// Targets: the kinds of processor that run lane-group kernels. A kernel is a functor that takes a LaneGroup.
#pragma once

#include <weft/backends/lanes.hpp>
#include <weft/backends/pack.hpp>
#include <weft/backends/stream.hpp>

#include <algorithm>
#include <functional>
#include <type_traits>

namespace weft::detail {

/// Host cores, with one SingleLane group a thread.
struct Cpu {
  static constexpr bool is_gpu = false;
  static constexpr int pack_bytes = simd_bytes;

  /// The number of threads.
  static int processors(const Stream& stream);
  static Hardware hardware(const Stream& stream) { return {processors(stream)}; }

  template <class Bounds, class Kernel>
  static void launch(const Stream& stream, const char* label, const Grid& grid, const Kernel& kernel) {
    for_each(stream, label, grid.teams, [&](Index group) { run(kernel, SingleLane(group, grid.teams)); });
  }

 private:
  static void for_each(const Stream& stream, const char* label, Index count, const std::function<void(Index)>& body);

  // The kernel is a private copy, so that the compiler knows that no store changes it.
  template <class Kernel>
  WEFT_CPU_KERNEL static void run(const Kernel kernel, SingleLane lane) {  // NOLINT(performance-unnecessary-value-*)
    kernel(lane);
  }
};

#ifdef KOKKOS_ENABLE_CUDA

/// A thread block, for TeamLanes. Kokkos's own collectives fix the vector length for the whole team, and take more
/// shuffles and barriers.
struct CudaTeam {
#ifdef __CUDA_ARCH__
#if __CUDA_ARCH__ >= 900
  WEFT_INLINE static int index() { return static_cast<int>(__clusterIdx().x); }
  WEFT_INLINE static int part() { return static_cast<int>(__clusterRelativeBlockRank()); }
  WEFT_INLINE static void arrive() { __cluster_barrier_arrive(); }
  WEFT_INLINE static void wait() { __cluster_barrier_wait(); }
  template <class T>
  WEFT_INLINE static T* in_part(int part, T* own) {
    return static_cast<T*>(__cluster_map_shared_rank(own, static_cast<unsigned>(part)));
  }
#else  // A cluster is one team.
  WEFT_INLINE static int index() { return static_cast<int>(blockIdx.x); }
  WEFT_INLINE static int part() { return 0; }
  WEFT_INLINE static void arrive() {}
  WEFT_INLINE static void wait() { __syncthreads(); }
  template <class T>
  WEFT_INLINE static T* in_part(int, T* own) {
    return own;
  }
#endif

  WEFT_INLINE static int rank() {
    __builtin_assume(threadIdx.x < 1024);
    return static_cast<int>(threadIdx.x);
  }
  WEFT_INLINE static void sync_warp() { __syncwarp(); }
  WEFT_INLINE static void sync_team() { __syncthreads(); }

  template <class T>
  WEFT_INLINE static T exchange(T value, int distance) {
    return __shfl_xor_sync(~0U, value, distance);
  }

  template <int K, class T>
  WEFT_INLINE static T pick(T value, int source) {
    return __shfl_sync(~0U, value, source, K);
  }

  WEFT_INLINE static std::byte* on_chip() {
    extern __shared__ double2 weft_on_chip[];
    return reinterpret_cast<std::byte*>(weft_on_chip);
  }
#endif
};

template <class Bounds, class Kernel>
__global__ __launch_bounds__(Bounds::max_threads, 1) void run_team(const __grid_constant__ Kernel kernel,
                                                                   const __grid_constant__ GroupLayout layout) {
#ifdef __CUDA_ARCH__
  TeamLanes<CudaTeam> lanes({}, layout);
  kernel(lanes);
  lanes.finish();
#endif
}

/// Kernels go straight to the instance's stream, and Kokkos Tools sees each as a parallel_for. A TeamPolicy would wrap
/// the kernel in a loop over the league, which costs it registers.
struct CudaGpu {
  static constexpr bool is_gpu = true;
  static constexpr int pack_bytes = 16;

  static Hardware hardware(const Stream& stream) {
    const cudaDeviceProp& device = stream.as<Kokkos::Cuda>().cuda_device_prop();
    // Code that was compiled for an older GPU has no clusters on any.
    return {device.multiProcessorCount, static_cast<int>(device.sharedMemPerMultiprocessor),
            std::min({__CUDA_ARCH_LIST__}) >= 900 ? 8 : 1};
  }

  template <class Bounds, class Kernel>
  static void launch(const Stream& stream, const char* label, const Grid& grid, const Kernel& kernel) {
    const GroupLayout layout(grid);
    const void* arguments[] = {&kernel, &layout};
    start(stream, label, grid, layout.on_chip_bytes(), reinterpret_cast<const void*>(&run_team<Bounds, Kernel>),
          arguments);
  }

 private:
  /// The code and the bytes of its arguments, as the CUDA runtime takes them.
  static void start(const Stream& stream, const char* label, const Grid& grid, int on_chip_bytes, const void* code,
                    const void** arguments);
};

template <ExecutionSpace Exec>
using TargetOf = std::conditional_t<runs_on_host<Exec>, Cpu, CudaGpu>;

#else

template <ExecutionSpace Exec>
requires runs_on_host<Exec>
using TargetOf = Cpu;

#endif

}  // namespace weft::detail
