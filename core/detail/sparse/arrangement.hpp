// Puts entries in the order of their rows and columns, and sums those that fall in one place.
#pragma once

#include <weft/backends/stream.hpp>
#include <weft/core/detail/element_type.hpp>
#include <weft/core/detail/sparse/pattern.hpp>
#include <weft/core/detail/sparse/snapshot.hpp>
#include <weft/core/detail/storage/handle.hpp>

namespace weft::detail {

/// The row and the column of each of `count` entries, all within the extents.
struct Coordinates {
  Integers rows, columns;
  Index count, row_extent, column_extent;

  Coordinates transposed() const { return {columns, rows, count, column_extent, row_extent}; }
};

/// The places that some entries fill, in row-major order. It is kept, so that new values can follow the old ones' way.
class Arrangement {
 public:
  /// With `columns_rise`, entries are known to come in the order of their columns. It waits for the stream.
  Arrangement(const Stream& stream, const Coordinates& entries, bool columns_rise);

  Index size() const { return size_; }

  /// On the stream that made it, and for the same entries.
  void write_pattern(const Stream& stream, const Coordinates& entries, Pattern to) const;

  /// On any stream. Values that share a place are added in their order.
  void write_values(const Stream& stream, ElementType type, const std::byte* from, std::byte* to,
                    Change only_after = {}) const;

 private:
  Handle order_;   // the entries, sorted
  Handle starts_;  // where each place's begin in that order, unless each place has one
  Index size_ = 0;
};

}  // namespace weft::detail
