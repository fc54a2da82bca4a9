// Updates of integers that other threads of a GPU update too. Their order does not change what they come to.
//
// On CUDA, Kokkos has single instructions for std::uint64_t, and loops for `unsigned long long`.
#pragma once

#include <weft/backends/compiler.hpp>
#include <weft/backends/spaces.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace weft::detail {

// Each does nothing at a negative place.

/// It wraps around.
WEFT_INLINE void add_atomically(Index* all, Index place, Index value) {
  if (place >= 0 && value != 0)
    Kokkos::atomic_add(reinterpret_cast<std::uint64_t*>(all + place), static_cast<std::uint64_t>(value));
}

/// The same for a pair of integers. All lanes of a warp that call this together must have the same pairs, `all`.
WEFT_INLINE void add_atomically(Index* all, Index place, Index first, Index second) {
#ifdef __CUDA_ARCH__
  // The cache takes as long for two neighbours in one instruction as for one, so two lanes add each pair together.
  if (__activemask() == ~0U) {
    const bool is_odd = (threadIdx.x & 1) != 0;
    const Index other = __shfl_xor_sync(~0U, place, 1), given = __shfl_xor_sync(~0U, is_odd ? first : second, 1);
    add_atomically(all, is_odd ? 2 * other + 1 : 2 * place, is_odd ? given : first);
    return add_atomically(all, is_odd ? 2 * place + 1 : 2 * other, is_odd ? second : given);
  }
#endif
  add_atomically(all, 2 * place, first);
  add_atomically(all, 2 * place + 1, second);
}

/// Neither integer is negative.
WEFT_INLINE void raise_atomically(Index* all, Index place, Index value) {
  if (place >= 0)
    Kokkos::atomic_fetch_max(reinterpret_cast<std::uint64_t*>(all + place), static_cast<std::uint64_t>(value));
}

}  // namespace weft::detail
