// The run-time extents of a program's values.
#pragma once

#include <weft/core/detail/array.hpp>
#include <weft/ops/detail/matrix.hpp>
#include <weft/ops/detail/plan.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace weft::detail {

/// An array, or the bits of a host scalar.
struct Argument {
  Array array;
  std::uint64_t bits = 0;
};

class Shapes {
 public:
  /// Throws ShapeError if the arguments do not fit the program.
  Shapes(const Program& program, std::span<const Argument> arguments);

  Extents operator[](Edge e) const { return extents_[e.node].flip(e.flipped); }

  /// As NumPy prints it.
  std::string text(Term term) const;

 private:
  std::vector<Extents> extents_;
};

}  // namespace weft::detail
