// Where a sparse matrix has entries, as kernels see it. The width of its indices is a run-time value, so one kernel
// serves every kind.
#pragma once

#include <weft/backends/compiler.hpp>
#include <weft/backends/spaces.hpp>

#include <cstddef>
#include <cstdint>

namespace weft::detail {

/// An array of 32-bit or, if `wide`, 64-bit integers.
struct Integers {
  std::byte* data = nullptr;
  bool wide = false;

  WEFT_INLINE int element_size() const { return wide ? 8 : 4; }

  WEFT_INLINE Index operator[](Index i) const {
    return wide ? reinterpret_cast<const std::int64_t*>(data)[i] : reinterpret_cast<const std::int32_t*>(data)[i];
  }

  WEFT_INLINE void set(Index i, Index value) const {
    if (wide) {
      reinterpret_cast<std::int64_t*>(data)[i] = value;
    } else {
      reinterpret_cast<std::int32_t*>(data)[i] = static_cast<std::int32_t>(value);
    }
  }
};

/// The first of [begin, end) at which `reached` holds, or else `end`. It must hold for all that follow.
template <class Test>
WEFT_INLINE Index first_reached(Index begin, Index end, Test reached) {
  while (begin < end) {
    const Index middle = begin + (end - begin) / 2;
    if (reached(middle)) {
      end = middle;
    } else {
      begin = middle + 1;
    }
  }
  return begin;
}

/// Row i has the entries from offsets[i] up to offsets[i + 1].
struct Pattern {
  Integers offsets, columns;

  WEFT_INLINE Index row_of(Index entry, Index rows) const {
    return first_reached(0, rows, [&](Index row) { return offsets[row + 1] > entry; });
  }
};

/// A row with more entries than this is worth more than a warp.
inline constexpr Index long_row = 2048;

/// A matrix whose columns rise within each row.
struct SortedRows : Pattern {
  std::byte* values = nullptr;
  Integers long_rows;
  Index long_row_count = 0;
};

}  // namespace weft::detail
