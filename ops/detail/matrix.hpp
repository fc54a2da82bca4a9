// The run-time form of a value of a program. As in the graph, a vector is one column and a scalar is one cell.
#pragma once

#include <weft/backends/spaces.hpp>
#include <weft/backends/stream.hpp>
#include <weft/ops/detail/types.hpp>

#include <cstddef>

namespace weft::detail {

struct Extents {
  Index rows = 1, cols = 1;

  Extents flip(bool really) const { return really ? Extents{cols, rows} : *this; }
  Index size() const { return rows * cols; }
  bool operator==(const Extents&) const = default;
};

/// Strides count elements, and are 0 on an axis of extent 1.
struct Matrix {
  std::byte* data = nullptr;
  Type type{};
  Extents extents;
  Index row_stride = 0, col_stride = 0;

  static Matrix strided(std::byte* data, Type type, Extents extents, Index row_stride, Index col_stride) {
    return {data, type, extents, extents.rows == 1 ? 0 : row_stride, extents.cols == 1 ? 0 : col_stride};
  }

  Matrix flip(bool really = true) const {
    return really ? Matrix{data, type, extents.flip(true), col_stride, row_stride} : *this;
  }
  bool operator==(const Matrix&) const = default;
};

/// A copy between two matrices of one type and shape that do not overlap.
struct MatrixCopy {
  Matrix to, from;
};

void copy_matrix(const Stream& stream, const MatrixCopy& copy);

constexpr Index divide_up(Index n, Index divisor) { return (n + divisor - 1) / divisor; }
constexpr Index round_up(Index n, Index multiple) { return divide_up(n, multiple) * multiple; }

}  // namespace weft::detail
