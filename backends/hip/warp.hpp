// What the threads of an AMD GPU can do together, beyond what a Kokkos team offers. A warp is a wavefront.
#pragma once

#include <weft/backends/compiler.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>

namespace weft::detail {

struct Warp {
  static constexpr bool has_matrix_instruction = false;

#ifdef __HIP_DEVICE_COMPILE__
  template <class Member>
  WEFT_INLINE explicit Warp(const Member&) {}

  WEFT_INLINE static int warp_size() { return warpSize; }
  WEFT_INLINE static int rank_in_warp() { return static_cast<int>(threadIdx.x); }

  /// A wavefront runs in step, so only its memory accesses need ordering.
  WEFT_INLINE static void sync_warp() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
  }

  WEFT_INLINE static bool any_in_warp(bool holds) { return __any(holds) != 0; }
  WEFT_INLINE static bool any_in_team(bool holds) { return __syncthreads_or(holds) != 0; }

  template <class T>
  WEFT_INLINE static T exchange(T value, int distance) {
    return __shfl_xor(value, distance);
  }

  template <int K, class T>
  WEFT_INLINE static T pick(T value, int source) {
    return __shfl(value, source, K);
  }

  WEFT_INLINE static std::byte* known_on_chip(std::byte* address) { return address; }
#endif
};

}  // namespace weft::detail
