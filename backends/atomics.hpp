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

/// For a team's memory on chip, where only 32-bit integers have single instructions. The sum is whole once all are
/// done.
WEFT_INLINE void add_on_chip(Index* to, Index value) {
  const auto add = [to](int half, std::uint32_t term) {
#ifdef __CUDA_ARCH__
    return atomicAdd(reinterpret_cast<std::uint32_t*>(to) + half, term);
#else
    return Kokkos::atomic_fetch_add(reinterpret_cast<std::uint32_t*>(to) + half, term);
#endif
  };
  const auto low = static_cast<std::uint32_t>(value);
  const std::uint32_t high = static_cast<std::uint32_t>(value >> 32) + (low != 0 && add(0, low) + low < low ? 1 : 0);
  if (high != 0) add(1, high);
}

/// Likewise, for integers below 2^32 that are not negative.
WEFT_INLINE void raise_on_chip(Index* to, Index value) {
#ifdef __CUDA_ARCH__
  atomicMax(reinterpret_cast<std::uint32_t*>(to), static_cast<std::uint32_t>(value));
#else
  Kokkos::atomic_fetch_max(reinterpret_cast<std::uint32_t*>(to), static_cast<std::uint32_t>(value));
#endif
}

}  // namespace weft::detail
