// What the threads of an NVIDIA GPU can do together, beyond what a Kokkos team offers.
#pragma once

#include <weft/backends/compiler.hpp>

#include <algorithm>
#include <cstddef>

namespace weft::detail {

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

struct Warp {
  // The architectures in between are for graphics, and too slow at doubles to multiply the padding of a block.
  static constexpr bool has_matrix_instruction =
      cuda_architecture == 800 || cuda_architecture == 900 || cuda_architecture == 1000;

  WEFT_INLINE static constexpr int warp_size() { return 32; }

#ifdef __CUDA_ARCH__
  Warp() = default;
  template <class Member>
  WEFT_INLINE explicit Warp(const Member&) {
    __builtin_assume(blockDim.z == 1);  // A team is a whole block, which spares its barrier a branch.
  }

  WEFT_INLINE static int rank_in_warp() {
    __builtin_assume(threadIdx.x < warp_size());
    return static_cast<int>(threadIdx.x);
  }
  WEFT_INLINE static void sync_warp() { __syncwarp(); }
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

  /// The same address, which the compiler then reaches with the quicker instructions.
  WEFT_INLINE static std::byte* known_on_chip(std::byte* address) {
    __builtin_assume(__isShared(address));
    return address;
  }
#endif
};

}  // namespace weft::detail
