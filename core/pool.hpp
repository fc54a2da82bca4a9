// The pools that all of weft's memory comes from: one for each memory space.
#pragma once

#include <weft/backends/memory.hpp>
#include <weft/backends/pool_control.hpp>
#include <weft/core/error.hpp>

#include <string>

namespace weft {

/// What the pool of that memory space holds and has done.
template <detail::MemorySpace Space = detail::DefaultMemorySpace>
PoolStatistics pool_statistics() {
  return detail::statistics_of_pool(detail::memory_kind<Space>());
}

/// Caps the bytes in use and idle together. A request that does not fit once the idle ones are freed is a MemoryError.
template <detail::MemorySpace Space = detail::DefaultMemorySpace>
void set_pool_limit(Index bytes) {
  if (bytes < 0) throw RangeError("weft::set_pool_limit: the limit " + std::to_string(bytes) + " is negative");
  detail::limit_pool(detail::memory_kind<Space>(), bytes);
}

/// Gives the idle memory back to the system. On a GPU that waits for the device.
template <detail::MemorySpace Space = detail::DefaultMemorySpace>
void release_pool() {
  detail::empty_pool(detail::memory_kind<Space>());
}

}  // namespace weft
