// The run-time form of a value of a program: its six extents, and where its elements are.
#pragma once

#include <weft/backends/copy.hpp>
#include <weft/backends/spaces.hpp>
#include <weft/backends/stream.hpp>
#include <weft/ops/functions/types.hpp>
#include <weft/ops/graph/axes.hpp>

#include <cstddef>

namespace weft::detail {

/// The numbers of the axes that `view` shows, and `missing` for the others.
inline Dimensions rearranged(const Dimensions& numbers, AxisMap view, Index missing) {
  Dimensions result;
  for (int axis = 0; axis < max_rank; ++axis) result[axis] = view[axis] == no_axis ? missing : numbers[view[axis]];
  return result;
}

struct Extents {
  Dimensions of{1, 1, 1, 1, 1, 1};

  static Extents of_matrix(Index rows, Index cols) { return {{1, 1, 1, 1, rows, cols}}; }

  Index& operator[](int axis) { return of[axis]; }
  Index operator[](int axis) const { return of[axis]; }
  Index cols() const { return of[last_axis]; }

  /// The elements on those axes.
  Index count(AxisSet axes) const {
    Index product = 1;
    for (int axis = 0; axis < max_rank; ++axis) product *= contains(axes, axis) ? of[axis] : 1;
    return product;
  }
  Index size() const { return count(every_axis); }

  Extents seen(AxisMap view) const { return {rearranged(of, view, 1)}; }

  Extents with(int axis, Index extent) const {
    Extents other = *this;
    other[axis] = extent;
    return other;
  }

  bool operator==(const Extents&) const = default;
};

struct Matrix;

/// Strides count elements, and are 0 on an axis of extent 1.
struct Region {
  std::byte* data = nullptr;
  Type type{};
  Extents extents{};
  Dimensions strides{};

  static Region strided(std::byte* data, Type type, const Extents& extents, Dimensions strides);

  /// In row-major order.
  static Region packed(std::byte* data, Type type, const Extents& extents);

  Region seen(AxisMap view) const { return {data, type, extents.seen(view), rearranged(strides, view, 0)}; }

  /// `count` places on one axis, from the `first`.
  Region part(int axis, Index first, Index count) const;

  Region reversed(int axis) const;

  /// Its last two axes.
  Matrix matrix() const;

  bool operator==(const Region&) const = default;
};

/// A Region of two axes, in a form that kernels can take.
struct Matrix {
  std::byte* data = nullptr;
  Type type{};
  Index rows = 1, cols = 1;
  Index row_stride = 0, col_stride = 0;

  /// Row-major, with rows that are `pitch` apart.
  static Matrix packed(std::byte* data, Type type, Index rows, Index cols, Index pitch) {
    return {data, type, rows, cols, rows == 1 ? 0 : pitch, cols == 1 ? 0 : 1};
  }

  Region region() const { return {data, type, Extents::of_matrix(rows, cols), {0, 0, 0, 0, row_stride, col_stride}}; }

  Matrix transposed(bool really = true) const {
    return really ? Matrix{data, type, cols, rows, col_stride, row_stride} : *this;
  }

  Matrix some_rows(Index first, Index count) const { return region().part(rows_axis, first, count).matrix(); }
};

inline Matrix Region::matrix() const {
  return {data, type, extents[rows_axis], extents.cols(), strides[rows_axis], strides[last_axis]};
}

/// A copy between two regions of one type and shape that do not overlap.
struct RegionCopy {
  Region to, from;
};

void copy_region(const Stream& stream, const RegionCopy& copy);

/// The same on this thread alone, which is in a CPU's kernel. `uncached` is as in copy_plane().
void copy_alone(const Matrix& to, const Matrix& from, bool uncached = false);

constexpr Index divide_up(Index n, Index divisor) { return (n + divisor - 1) / divisor; }
constexpr Index round_up(Index n, Index multiple) { return divide_up(n, multiple) * multiple; }

}  // namespace weft::detail
