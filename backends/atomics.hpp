// Updates of integers that other threads update too. Their order does not change what they come to.
//
// On CUDA, Kokkos has single instructions for std::uint64_t, and loops for `unsigned long long`.
#pragma once

#include <weft/backends/compiler.hpp>
#include <weft/backends/spaces.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace weft::detail {

/// It wraps around.
WEFT_INLINE void add_atomically(Index* to, Index value) {
  if (value != 0) Kokkos::atomic_add(reinterpret_cast<std::uint64_t*>(to), static_cast<std::uint64_t>(value));
}

/// Neither is negative. A GPU does not wait for it; on a CPU, most values need only a load.
WEFT_INLINE void raise_atomically(Index* to, Index value) {
#ifndef WEFT_DEVICE_CODE
  if (__atomic_load_n(to, __ATOMIC_RELAXED) >= value) return;
#endif
  Kokkos::atomic_fetch_max(reinterpret_cast<std::uint64_t*>(to), static_cast<std::uint64_t>(value));
}

}  // namespace weft::detail
