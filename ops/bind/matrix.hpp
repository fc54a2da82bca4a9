// The run-time form of a value of a program. As in the graph, a vector is one column and a scalar is one cell.
#pragma once

#include <weft/backends/compiler.hpp>
#include <weft/backends/copy.hpp>
#include <weft/backends/spaces.hpp>
#include <weft/backends/stream.hpp>
#include <weft/ops/graph/node.hpp>

#include <cstddef>

namespace weft::detail {

inline constexpr int stack_rank = max_rank - 2;

/// A number for each axis before the rows. It is no std::array, which a kernel cannot index.
struct Stack {
  Index at[stack_rank];

  WEFT_INLINE Index& operator[](int axis) { return at[axis]; }
  WEFT_INLINE Index operator[](int axis) const { return at[axis]; }
  bool operator==(const Stack&) const = default;
};

inline constexpr Stack no_stack{1, 1, 1, 1};

struct Extents {
  Index rows = 1, cols = 1;
  Stack stack = no_stack;

  /// From and to all six axes.
  static Extents of(const Dimensions& all) { return {all[4], all[5], {all[0], all[1], all[2], all[3]}}; }
  Dimensions all() const { return {stack[0], stack[1], stack[2], stack[3], rows, cols}; }

  Extents flip(bool really) const { return really ? Extents{cols, rows} : *this; }
  Index all_rows() const { return stack[0] * stack[1] * stack[2] * stack[3] * rows; }
  Index size() const { return all_rows() * cols; }
  bool operator==(const Extents&) const = default;
};

/// Strides count elements, and are 0 on an axis of extent 1.
struct Matrix {
  std::byte* data = nullptr;
  Type type{};
  Extents extents;
  Index row_stride = 0, col_stride = 0;
  Stack stack_strides{};

  static Matrix strided(std::byte* data, Type type, const Dimensions& extents, Dimensions strides);

  /// Row-major, with rows that are `pitch` apart.
  static Matrix packed(std::byte* data, Type type, Extents extents, Index pitch);

  Dimensions strides() const { return Extents{row_stride, col_stride, stack_strides}.all(); }

  Matrix flip(bool really = true) const {
    return really ? Matrix{data, type, extents.flip(true), col_stride, row_stride} : *this;
  }

  /// The rows or columns from `first`, and `count` of them.
  Matrix some_rows(Index first, Index count) const;
  Matrix some_columns(Index first, Index count) const;

  Matrix permuted(const Permutation& from) const;

  bool operator==(const Matrix&) const = default;
};

Dimensions permuted(const Dimensions& axes, const Permutation& from);

/// A copy between two matrices of one type and shape that do not overlap.
struct MatrixCopy {
  Matrix to, from;
};

void copy_matrix(const Stream& stream, const MatrixCopy& copy);

constexpr Index divide_up(Index n, Index divisor) { return (n + divisor - 1) / divisor; }
constexpr Index round_up(Index n, Index multiple) { return divide_up(n, multiple) * multiple; }

}  // namespace weft::detail
