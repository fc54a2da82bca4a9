// Watching and limiting the pool of one kind of memory.
#pragma once

#include <weft/backends/memory.hpp>
#include <weft/backends/spaces.hpp>

#include <limits>

namespace weft {

/// Sizes are those of the pool's blocks, which are rounded up by at most an eighth, and to a multiple of 256 bytes.
struct PoolStatistics {
  /// Held by arrays and scratch.
  Index bytes_in_use = 0;
  /// Held for reuse.
  Index bytes_idle = 0;
  /// Since the pool was last released.
  Index peak_bytes_in_use = 0;
  /// The cap on the bytes in use and idle together.
  Index limit = std::numeric_limits<Index>::max();
  /// The requests met with new memory.
  Index allocations = 0;
  /// The requests met with idle memory.
  Index reuses = 0;
};

namespace detail {

PoolStatistics statistics_of_pool(MemoryKind kind);
void limit_pool(MemoryKind kind, Index bytes);

/// Frees the memory that the pool holds for reuse.
void empty_pool(MemoryKind kind);

}  // namespace detail
}  // namespace weft
