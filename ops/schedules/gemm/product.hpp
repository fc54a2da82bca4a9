// One matrix product of a pass, which a GEMM works out a block of rows at a time.
//
// Complex products take the same real GEMM, and as many operations as a complex one would: a row of n complex numbers
// is one of 2n reals.
#pragma once

#include <weft/ops/bind/frame.hpp>
#include <weft/ops/bind/region.hpp>

namespace weft::detail {

/// Who takes a block through the pass: the whole machine, or one of a CPU's threads from within a kernel.
struct Worker {
  const Stream& stream;
  Index thread = -1;

  bool is_alone() const { return thread >= 0; }
};

/// Scratch, of which each worker has its own. `matrix` is the first one's.
struct WorkMatrix {
  Matrix matrix;
  Index bytes = 0;

  Matrix of(const Worker& worker) const;
};

/// Rows that a GEMM reads. They lie in `block`, or in `whole`, or are copied from that to `block`.
struct GemmRows {
  Matrix whole;
  WorkMatrix block;

  Matrix at(const Worker& worker, Share rows) const;
  void fetch(const Worker& worker, Share rows) const;
};

/// `to` is `left` times `right`, the side matrix; or for a sum across rows, transpose(left) times `right`.
struct BlockProduct {
  int stage = 0;  // it follows the launch with this number
  bool across = false;
  GemmRows left, right;
  WorkMatrix to, sums;  // the last, and `result`, are for a sum across rows
  Matrix result;
  Matrix complex_side;  // if there is one, `right` is its real form

  /// Before the first block.
  void start(const Stream& stream) const;
  /// With `resumes`, the worker has had other rows before.
  void run(const Worker& worker, Share rows, bool resumes) const;
  void finish(const Stream& stream, Index workers) const;
};

}  // namespace weft::detail
