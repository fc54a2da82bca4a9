// Clusters: teams on neighbouring multiprocessors that reach each other's memory, and so hold a long row between them.
// Kokkos cannot launch one, so these kernels alone go straight to the instance's stream.
#pragma once

#include <weft/backends/cuda/warp.hpp>
#include <weft/backends/lanes.hpp>
#include <weft/backends/pack.hpp>

#include <span>

namespace weft::detail {

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900

/// A thread block of a cluster, for TeamLanes.
struct ClusterTeam : Warp {
  static constexpr bool in_cluster = true;

  // nvcc works out __clusterIdx() in a float, which is wrong beyond 2^24 blocks.
  WEFT_INLINE static int index() { return static_cast<int>(blockIdx.x); }
  WEFT_INLINE static int rank() {
    __builtin_assume(threadIdx.x < max_team_size);
    return static_cast<int>(threadIdx.x);
  }
  WEFT_INLINE static void sync_team() { __syncthreads(); }
  WEFT_INLINE static std::byte* on_chip() {
    extern __shared__ double2 weft_on_chip[];
    return reinterpret_cast<std::byte*>(weft_on_chip);
  }

  WEFT_INLINE static int part() { return static_cast<int>(__clusterRelativeBlockRank()); }
  WEFT_INLINE static void arrive() { __cluster_barrier_arrive(); }
  WEFT_INLINE static void wait() { __cluster_barrier_wait(); }

  // Messages spare a cluster its barrier, which waits for the whole GPU's memory and empties the first-level cache.
  WEFT_INLINE static void arrive_with(std::byte* signal, std::byte* other) {
    if (rank() == 0) {
      asm volatile(
          "mbarrier.init.shared::cta.b64 [%0], 1;"
          "mbarrier.init.shared::cta.b64 [%1], 1;"
          "fence.mbarrier_init.release.cluster;" ::"r"(offset_of(signal)),
          "r"(offset_of(other))
          : "memory");
    }
    __cluster_barrier_arrive_relaxed();
  }

  template <class T>
  WEFT_INLINE static void send(int part, T* to, T value, std::byte* signal) {
    const auto words = with_bits_of<Pack<unsigned, sizeof(T) / 4>>(value);
    WEFT_UNROLL
    for (int i = 0; i < words.size; ++i) {
      asm volatile(
          "{.reg .b32 to, signal;"
          "mapa.shared::cluster.u32 to, %0, %3;"
          "mapa.shared::cluster.u32 signal, %2, %3;"
          "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b32 [to], %1, [signal];}" ::"r"(offset_of(to) +
                                                                                                      4 * i),
          "r"(words[i]), "r"(offset_of(signal)), "r"(part)
          : "memory");
    }
  }

  WEFT_INLINE static void receive(std::byte* signal, int bytes, int nth) {
    if (rank() == 0)
      asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(offset_of(signal)), "r"(bytes)
                   : "memory");
    for (unsigned done = 0; done == 0;) {
      asm volatile("{.reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p;}"
                   : "=r"(done)
                   : "r"(offset_of(signal)), "r"(nth & 1)
                   : "memory");
    }
  }

  template <class T>
  WEFT_INLINE static unsigned offset_of(const T* on_chip) {
    return static_cast<unsigned>(__cvta_generic_to_shared(on_chip));
  }
};

#endif

template <int MaxThreads, class Kernel>
__global__ __launch_bounds__(MaxThreads, 1) void run_in_cluster(const __grid_constant__ Kernel kernel,
                                                                const __grid_constant__ GroupLayout layout) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  __builtin_assume(layout.cluster > 1);
  TeamLanes<ClusterTeam> lanes({}, layout);
  kernel(lanes);
  lanes.finish();
#endif
}

struct Clusters {
  static constexpr bool exist = cuda_architecture >= 900;

  /// For Hardware::clusters. It lasts until this thread asks about another device.
  static std::span<const int> counts(const Kokkos::Cuda& exec);

  template <int MaxThreads, class Kernel>
  static void launch(const Kokkos::Cuda& exec, const char* label, const Grid& grid, const Kernel& kernel) {
    const GroupLayout layout(grid, Warp::warp_size());
    const void* arguments[] = {&kernel, &layout};
    start(exec, label, grid, layout.on_chip_bytes(), reinterpret_cast<const void*>(&run_in_cluster<MaxThreads, Kernel>),
          arguments);
  }

 private:
  /// The code and the bytes of its arguments, as the CUDA runtime takes them.
  static void start(const Kokkos::Cuda& exec, const char* label, const Grid& grid, int on_chip_bytes, const void* code,
                    const void** arguments);
};

}  // namespace weft::detail
