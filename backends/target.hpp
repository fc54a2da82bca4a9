// Targets: the kinds of processor that run lane-group kernels. A kernel is a functor that takes a LaneGroup.
#pragma once

#include <weft/backends/lanes.hpp>
#include <weft/backends/pack.hpp>
#include <weft/backends/stream.hpp>

#include <algorithm>
#include <functional>
#include <span>
#include <type_traits>

namespace weft::detail {

/// Host cores, whatever their vector registers.
struct Cores {
  /// The number of threads that a launch from this one gets.
  static int processors(const Stream& stream);
  static Hardware hardware(const Stream& stream) { return {processors(stream)}; }

 protected:
  static void for_each(const Stream& stream, const char* label, Index count, const std::function<void(Index)>& body);
};

inline namespace WEFT_SIMD {

/// The target with one SingleLane group to each of their threads.
struct Cpu : Cores {
  static constexpr bool is_gpu = false, has_matrix_instruction = false;
  static constexpr int pack_bytes = simd_bytes;

  template <class Bounds, class Kernel>
  static void launch(const Stream& stream, const char* label, const Grid& grid, const Kernel& kernel) {
    for_each(stream, label, grid.teams, [&](Index group) { run(kernel, SingleLane(group, grid.teams)); });
  }

 private:
  // The kernel is a private copy, so that the compiler knows that no store changes it.
  template <class Kernel>
  WEFT_CPU_KERNEL static void run(const Kernel kernel, SingleLane lane) {  // NOLINT(performance-unnecessary-value-*)
    kernel(lane);
  }
};

}  // namespace WEFT_SIMD

#ifdef KOKKOS_ENABLE_CUDA

/// A thread block, for TeamLanes. Kokkos's own collectives fix the vector length for the whole team, and take more
/// shuffles and barriers.
struct CudaTeam {
#ifdef __CUDA_ARCH__
  // nvcc works out __clusterIdx() in a float, which is wrong beyond 2^24 blocks.
  WEFT_INLINE static int index() { return static_cast<int>(blockIdx.x); }

#if __CUDA_ARCH__ >= 900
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
#else  // A cluster is one team.
  WEFT_INLINE static int part() { return 0; }
  WEFT_INLINE static void arrive() {}
  WEFT_INLINE static void wait() { __syncthreads(); }
  WEFT_INLINE static void arrive_with(std::byte*, std::byte*) {}
  template <class T>
  WEFT_INLINE static void send(int, T* to, T value, std::byte*) {
    *to = value;
  }
  WEFT_INLINE static void receive(std::byte*, int, int) { __syncthreads(); }
#endif

  WEFT_INLINE static int rank() {
    __builtin_assume(threadIdx.x < 1024);
    return static_cast<int>(threadIdx.x);
  }
  WEFT_INLINE static void sync_warp() { __syncwarp(); }
  WEFT_INLINE static void sync_team() { __syncthreads(); }
  WEFT_INLINE static bool any_in_warp(bool holds) { return __any_sync(~0U, holds) != 0; }
  WEFT_INLINE static bool any_in_team(bool holds) { return __syncthreads_or(holds) != 0; }

  template <class T>
  WEFT_INLINE static T exchange(T value, int distance) {
    return __shfl_xor_sync(~0U, value, distance);
  }

  template <int K, class T>
  WEFT_INLINE static T pick(T value, int source) {
    return __shfl_sync(~0U, value, source, K);
  }

#if __CUDA_ARCH__ >= 800
  WEFT_INLINE static void multiply_add(double (&c)[2], double a, double b) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(c[0]), "+d"(c[1])
                 : "d"(a), "d"(b));
  }
#endif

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
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();  // Until here, the kernel before this one may still be running.
#endif
  TeamLanes<CudaTeam> lanes({}, layout);
  kernel(lanes);
  lanes.finish();
#endif
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error "weft needs a GPU of compute capability 7.0 (Volta) or later"
#endif

// Code that was compiled for an older GPU lacks what that one lacks on any. Clang does not list what it compiles for,
// so there Kokkos's one architecture stands for it.
#if defined(__CUDA_ARCH_LIST__)
inline constexpr int cuda_architecture = std::min({__CUDA_ARCH_LIST__});
#elif defined(KOKKOS_ARCH_BLACKWELL100)
inline constexpr int cuda_architecture = 1000;
#elif defined(KOKKOS_ARCH_BLACKWELL)
inline constexpr int cuda_architecture = 1200;
#elif defined(KOKKOS_ARCH_HOPPER90)
inline constexpr int cuda_architecture = 900;
#elif defined(KOKKOS_ARCH_AMPERE80)
inline constexpr int cuda_architecture = 800;
#else
inline constexpr int cuda_architecture = 700;
#endif

/// Kernels go straight to the instance's stream, and Kokkos Tools sees each as a parallel_for. A TeamPolicy would wrap
/// the kernel in a loop over the league, which costs it registers.
struct CudaGpu {
  static constexpr int architecture = cuda_architecture;
  // The architectures in between are for graphics, and too slow at doubles to multiply the padding of a block.
  static constexpr bool has_matrix_instruction = architecture == 800 || architecture == 900 || architecture == 1000;
  static constexpr bool is_gpu = true;
  static constexpr int pack_bytes = 16;

  static Hardware hardware(const Stream& stream) {
    const cudaDeviceProp& device = stream.as<Kokkos::Cuda>().cuda_device_prop();
    return {device.multiProcessorCount, static_cast<int>(device.sharedMemPerMultiprocessor), device.l2CacheSize,
            architecture >= 900 ? clusters(stream) : std::span<const int>()};
  }

  template <class Bounds, class Kernel>
  static void launch(const Stream& stream, const char* label, const Grid& grid, const Kernel& kernel) {
    const GroupLayout layout(grid);
    const void* arguments[] = {&kernel, &layout};
    start(stream, label, grid, layout.on_chip_bytes(), architecture >= 900,
          reinterpret_cast<const void*>(&run_team<Bounds, Kernel>), arguments);
  }

 private:
  /// For Hardware::clusters. It lasts until this thread asks about another device.
  static std::span<const int> clusters(const Stream& stream);

  /// The code and the bytes of its arguments, as the CUDA runtime takes them. Code that `awaits_turn` waits for the
  /// stream's previous kernel by itself, which spares the host a seventh of the time of a launch.
  static void start(const Stream& stream, const char* label, const Grid& grid, int on_chip_bytes, bool awaits_turn,
                    const void* code, const void** arguments);
};

template <ExecutionSpace Exec>
using TargetOf = std::conditional_t<runs_on_host<Exec>, Cpu, CudaGpu>;

#else

template <ExecutionSpace Exec>
requires runs_on_host<Exec>
using TargetOf = Cpu;

#endif

}  // namespace weft::detail
