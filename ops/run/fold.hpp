// The gradient by a value that broadcast an extent of 1. Only a call shows that, so a pass writes a term for each place
// that it went to, and those are summed afterwards. Any program can do that for its results. One that goes on from such
// a gradient has a second form, which stores it first.
#pragma once

#include <weft/ops/bind/arena.hpp>
#include <weft/ops/bind/region.hpp>

namespace weft::detail {

class Fold {
 public:
  /// The two shapes differ only where that of the sums has 1.
  Fold(Arena& arena, Type type, const Extents& terms, const Extents& sums);

  Region terms() const { return Region::strided(room_.data, room_.type, terms_, room_.strides); }
  Region sums() const { return Region::strided(room_.data, room_.type, sums_, room_.strides); }

  /// Sums in place, in an order that depends only on the shapes.
  void run(const Stream& stream) const;

 private:
  Extents terms_, sums_;
  Region room_;
};

}  // namespace weft::detail
