// The entries of a traced program: its operations, and the conditions that a call must meet.
#pragma once

#include <weft/backends/copy.hpp>
#include <weft/ops/functions/types.hpp>

#include <cstdint>

namespace weft::detail {

enum class Op : std::uint8_t {
  array,    // the argument at position `value`
  scalar,   // the host scalar at position `value / 2`: its real part, or for an odd `value` the imaginary one
  literal,  // the number with the bits `value`
  index,    // each element's position in the shape of in[0], by the Counting `value`
  length,   // the number of columns of in[0]
  convert,  // in[0] in another type
  map,      // an element-wise function, with broadcasting
  expand,   // the sparse argument in[0], with its zeros written out
  along,    // a reduction of each row; in[1], if there is one, is its identity
  across,   // a reduction of each column
  total,    // a reduction of everything
  product,  // in[0] in[1]: rows times a side matrix
  outer,    // transpose(in[0]) in[1]: a sum over the rows of their outer products
  scan,     // the running reduction of each row
  slice,    // the columns of in[0] from in[1] up to in[2], which are host integers
  join,     // in[0] and in[1] side by side
  take,     // from each row of in[0], the columns that in[1] names
  // Views of what lies in memory.
  window,   // as slice
  permute,  // in[0] with its axes in the Permutation `value`
};

/// The lowest bit flips with the value.
enum class Counting : std::uint8_t { rows, columns, row_major, column_major };

/// Shapes are aligned at their last axis, as in broadcasting, so that is always number 5.
inline constexpr int last_axis = max_rank - 1;

/// For each axis of a view, the axis of its source: an octal digit each, the first axis lowest.
struct Permutation {
  std::uint64_t packed = 0543210;

  constexpr int operator[](int axis) const { return static_cast<int>(packed >> (3 * axis) & 7); }

  /// Exchanges two axes of the view.
  constexpr Permutation& swap(int a, int b) {
    const auto difference = static_cast<std::uint64_t>((*this)[a] ^ (*this)[b]);
    packed ^= difference << (3 * a) ^ difference << (3 * b);
    return *this;
  }

  constexpr Permutation inverse() const {
    Permutation back{0};
    for (int axis = 0; axis < max_rank; ++axis) back.packed |= static_cast<std::uint64_t>(axis) << (3 * (*this)[axis]);
    return back;
  }

  /// Moves one axis, and keeps the order of the others.
  static constexpr Permutation moving(int from, int to) {
    Permutation permutation;
    for (const int step = from < to ? 1 : -1; from != to; from += step) permutation.swap(from, from + step);
    return permutation;
  }
};

struct Edge {
  int node = -1;
  bool flipped = false;

  constexpr Edge flip(bool really = true) const { return {node, flipped != really}; }
  constexpr bool operator==(const Edge&) const = default;
};

inline constexpr int max_arity = 6;

struct Node {
  Op op{};
  Type type{};
  bool rows = false, cols = false;  // false where the extent is known to be 1
  bool stacked = false;             // it has axes before its rows, and then `rows` too
  std::uint64_t value = 0;
  std::uint64_t function = 0;  // a key: see function_key.hpp
  int cost = 0;                // roughly, in additions
  int arity = 0;
  Edge in[max_arity]{};
  bool needs_whole_rows = false;  // then it is cheap only unflipped
  bool foreign = false;           // a user's function, which must see no values but those of the data
  bool sparse = false;            // an argument in compressed rows

  constexpr bool operator==(const Node&) const = default;
  constexpr bool crosses_rows() const { return op == Op::across || op == Op::total || op == Op::outer; }
  constexpr bool reads_only_shape() const { return op == Op::index || op == Op::length; }
  constexpr bool is_view() const { return op >= Op::window; }
};

/// The node whose memory `e` shows, with the orientation in which it does.
constexpr Edge viewed_by(const Node* nodes, Edge e) {
  while (nodes[e.node].is_view()) e = nodes[e.node].in[0].flip(e.flipped);
  return e;
}

/// A result that only reorders the axes of a value is written as that value.
constexpr int written_for(const Node* nodes, Edge result) {
  return nodes[result.node].op == Op::permute ? written_for(nodes, nodes[result.node].in[0]) : result.node;
}

/// A value as the user sees it.
struct Term {
  Edge edge;
  int rank = 0;
};

/// A condition on run-time extents and host scalars, recorded as the user wrote it so that an error can show it that
/// way.
struct Check {
  enum Kind : std::uint8_t {
    broadcast,
    contraction,
    same_columns,
    same_rows,       // all axes but the last are equal
    rows_broadcast,  // or broadcast
    has_columns,
    has_rows,
    has_elements,
    within_columns,  // b is a slice or a window, whose bounds lie in the rows of a
    fits,            // the host integer a fits `type`
  };
  Kind kind{};
  const char* operation = "";
  Term a, b;
  Type type{};
};

/// A condition on data: that some indices name columns of `of`. It takes passes of its own, and a wait.
struct Guard {
  const char* operation = "";
  Term of;
  Edge least, greatest;  // of the indices
  bool wraps = false;    // whether negative ones count from the end
  Edge positions_of;     // a value whose column numbers they are known to be, if any
};

}  // namespace weft::detail
