// The run-time extents of a program's values.
#pragma once

#include <weft/core/detail/array.hpp>
#include <weft/core/detail/sparse/csr.hpp>
#include <weft/ops/bind/region.hpp>
#include <weft/ops/plan/plan.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace weft::detail {

/// An array, a functor, or the bits of a host scalar's real and imaginary part. Of a sparse matrix, `array` has only
/// the shape.
struct Argument {
  Array array;
  std::uint64_t bits[2] = {};
  const Csr* sparse = nullptr;
  int cut_axis = -1;                 // of a distributed array
  const std::byte* state = nullptr;  // of a functor

  bool is_distributed() const { return cut_axis >= 0; }
  Index own_rows() const { return array.extents[cut_axis]; }
  std::string label() const { return sparse != nullptr ? sparse->label() : array.label(); }
  bool overlaps(const Array& other) const;
};

/// The argument behind an Op::array. It may have a lower rank than the program was traced for.
Region region_of(const Node& node, const Array& array);

class Shapes {
 public:
  /// Keeps references to both. Throws ShapeError or RangeError if the arguments do not fit the program.
  Shapes(const Program& program, std::span<const Argument> arguments);

  static Shapes unchecked(const Program& program, std::span<const Argument> arguments) {
    return {program, arguments, false};
  }

  /// The checks that the constructor makes.
  void require_all() const;

  Extents operator[](Edge e) const { return extents_[e.node].seen(e.map); }
  const Extents& of_node(int n) const { return extents_[n]; }

  /// For a part of the rows, which the arguments alone do not tell.
  void set_extent(int n, int axis, Index extent) { extents_[n][axis] = extent; }

  /// Whether only the program with folds can take the arguments.
  bool needs_folds() const;

  /// The bits of an Op::scalar with that `value`.
  std::uint64_t scalar(std::uint64_t value) const { return arguments_[value / 2].bits[value % 2]; }

  /// A literal, a host scalar, an extent, or an integer function of those. Of a real scalar, its bits.
  Index integer(Edge e) const;

  /// An array with the rank and extents of `term`, and nothing else.
  Array shape(Term term) const;

  /// As NumPy prints it.
  std::string text(Term term) const;

  /// For messages: "'X' of shape (3, 4)".
  std::string describe(Term term) const;

 private:
  Shapes(const Program& program, std::span<const Argument> arguments, bool checks);

  Extents infer(const Node& node) const;
  void require(const Check& check) const;

  const Program& program_;
  std::span<const Argument> arguments_;
  std::vector<Extents> extents_;
};

}  // namespace weft::detail
