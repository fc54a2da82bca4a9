// The scratch memory of one call.
#pragma once

#include <weft/backends/stream.hpp>
#include <weft/core/detail/scratch.hpp>
#include <weft/ops/bind/region.hpp>

#include <cstddef>
#include <vector>

namespace weft::detail {

class Arena {
 public:
  /// A dry one only counts, for `explain`.
  Arena(const Stream& stream, bool dry);

  std::byte* allocate(Index bytes);

  /// In row-major order.
  Region region(Type type, const Extents& extents) {
    return Region::packed(allocate(extents.size() * size_of(type)), type, extents);
  }

  /// With its type and extents, and its order of axes.
  Region region_like(const Region& other);

  /// A row-major matrix whose rows start at multiples of `alignment` elements.
  Matrix matrix(Type type, Index rows, Index cols, Index alignment = 1) {
    const Index pitch = round_up(cols, alignment);
    return Matrix::packed(allocate(rows * pitch * size_of(type)), type, rows, cols, pitch);
  }

  bool is_dry() const { return dry_; }
  Index bytes() const { return bytes_; }

 private:
  const Stream& stream_;
  bool dry_;
  Index bytes_ = 0;
  std::vector<Scratch> blocks_;
};

}  // namespace weft::detail
