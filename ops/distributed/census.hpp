// How many rows of each distributed argument the ranks hold.
#pragma once

#include <weft/core/detail/exchange.hpp>
#include <weft/ops/bind/shapes.hpp>

#include <algorithm>
#include <numeric>
#include <span>
#include <string>
#include <vector>

namespace weft::detail {

/// A view of the counts of an Exchange. For each argument there is one count, or with `by_rank` one for each rank.
/// For a sparse argument that is to be gathered, those of its entries follow the others.
class Census {
 public:
  Census(Exchange& exchange, int arguments, bool by_rank)
      : exchange_(exchange), arguments_(arguments), width_(by_rank ? exchange.ranks().size() : 1) {}

  static Index size(const Ranks& ranks, int arguments, bool by_rank, bool with_entries) {
    return Index{arguments} * (by_rank ? ranks.size() : 1) * (with_entries ? 2 : 1);
  }

  /// Before the first collective.
  void enter(int line, Index count) const {
    exchange_.counts()[line * width_ + exchange_.ranks().rank() % width_] = static_cast<double>(count);
  }

  /// After it: the sum over the ranks below that one.
  Index below(int line, int rank) const {
    const auto counts = exchange_.counts().subspan(line * width_, std::min<Index>(rank, width_));
    return static_cast<Index>(std::accumulate(counts.begin(), counts.end(), 0.0));
  }
  Index origin(int line) const { return below(line, exchange_.ranks().rank()); }
  Index total(int line) const { return below(line, exchange_.ranks().size()); }

  /// How many of its first `rows` this rank has.
  Index own_among(int line, Index rows) const {
    return std::min(below(line, exchange_.ranks().rank() + 1), rows) - std::min(origin(line), rows);
  }

  int line_of_entries(int argument) const { return arguments_ + argument; }

 private:
  Exchange& exchange_;
  int arguments_;
  Index width_;
};

/// The shapes that all ranks must agree on: all extents but those of distributed rows.
inline Signature signature_of(std::span<const Argument> arguments) {
  Signature signature;
  for (const Argument& argument : arguments) {
    for (int axis = 0; axis < argument.array.rank; ++axis)
      signature.add(axis == argument.cut_axis ? 0 : argument.array.extents[axis]);
    signature.add(argument.array.element_size);
  }
  return signature;
}

inline std::string shapes_in_words(std::span<const Argument> arguments) {
  std::string text;
  for (const Argument& argument : arguments) {
    if (argument.array.rank > 0)
      text += (text.empty() ? "'" : ", '") + argument.label() + "' has shape " + shape_text(argument.array);
  }
  return "weft::fuse: " + text;
}

}  // namespace weft::detail
