// Copies between host matrices whose layouts differ, on the calling thread.
#pragma once

#include <weft/backends/spaces.hpp>

#include <cstddef>

namespace weft::detail {

/// Where the elements of a matrix lie. Steps count bytes.
template <class Byte>
struct Plane {
  Byte* data;
  Index row_step, col_step;

  Byte* at(Index row, Index col) const { return data + row * row_step + col * col_step; }
  Plane from(Index row, Index col) const { return {at(row, col), row_step, col_step}; }
  Plane transposed() const { return {data, col_step, row_step}; }
};

/// A smaller result may well be in the cache still when it is next read.
inline constexpr Index least_uncached_bytes = Index{1} << 26;

struct TileShape {
  Index rows, cols;
};

/// Tiles of such a matrix that stay in a core's own cache, and still have long stretches of both rows and columns.
TileShape tile_shape(Index rows, Index cols, int element_size);

/// Copies elements of 1, 2, 4, 8 or 16 bytes, at any alignment. The two do not overlap. What it stores `uncached` needs
/// fence_uncached_stores() before another thread reads it.
void copy_plane(Plane<std::byte> to, Plane<const std::byte> from, Index rows, Index cols, int element_size,
                bool uncached = false);

}  // namespace weft::detail
