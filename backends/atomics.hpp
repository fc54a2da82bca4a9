// Updates of integers that other threads update too. Their order does not change what they come to.
#pragma once

#include <weft/backends/compiler.hpp>
#include <weft/backends/spaces.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace weft::detail {

/// It wraps around.
WEFT_INLINE void add_atomically(Index* to, Index value) {
  if (value != 0) Kokkos::atomic_add(reinterpret_cast<unsigned long long*>(to), static_cast<unsigned long long>(value));
}

/// Most values are not the greatest so far, and then need only a load.
WEFT_INLINE void raise_atomically(Index* to, Index value) {
  if (*static_cast<volatile Index*>(to) < value) Kokkos::atomic_fetch_max(to, value);
}

}  // namespace weft::detail
