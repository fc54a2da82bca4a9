// The entries of a traced program: its operations, and the conditions that a call must meet.
#pragma once

#include <weft/ops/functions/function.hpp>
#include <weft/ops/graph/axes.hpp>

#include <cstdint>

namespace weft::detail {

enum class Op : std::uint8_t {
  array,    // the argument at position `value`
  scalar,   // the host scalar at position `value / 2`: its real part, or for an odd `value` the imaginary one
  literal,  // the number with the bits `value`
  index,    // for each element of in[0], a window on in[1] or all of it, its position among the counted axes of in[1]
  address,  // where in memory each element of in[0] lies, which is stored if need be
  length,   // the number of elements of in[0] `over` some axes
  period,   // the same on one axis, at whose ends an address wraps around; 0 if a halo lies beyond them
  stride,   // what the index or address in[0] grows by, from one place to the next `over` one axis
  on_host,  // the host integer in[0], which kernels then need not work out
  convert,  // in[0] in another type
  map,      // an element-wise function, with broadcasting; a functor with state is the argument at position `value`
  expand,   // the sparse argument in[0], with its zeros written out
  reduce,   // in[0] reduced `over` some axes; in[1], if there is one, is the identity
  product,  // in[0] in[1]: rows times a side matrix
  outer,    // transpose(in[0]) in[1]: a sum over the rows of their outer products
  scatter,  // a vector of zeros as long as the last operand, into which those between are reduced, side by side from
            // place in[0]
  scan,     // the running reduction of each row
  recurrence,  // the carry with the number in `value`, of a LoopBody along each row; the starts are the first operands
  slice,       // the columns of in[0] from in[1] up to in[2], which are host integers
  join,        // in[0] and in[1] side by side
  take,        // from each row of in[0], the columns that in[1] names
  stored,      // in[0], which one pass writes for later ones to load
  window,      // as slice, `over` any one axis of what lies in memory; with no bounds, that axis backwards
  fold,        // in[0], stored, and summed on the axes where the call finds that in[1] has extent 1
};

/// The `value` of a window or a slice that `diff` takes. Each of its places stays with the rank that has that place of
/// the operand.
inline constexpr std::uint64_t for_difference = 1;

/// That of a window which only repeats an extent of 1.
inline constexpr std::uint64_t for_broadcast = 2;

/// In the `value` of a recurrence that starts from the last column.
inline constexpr std::uint64_t backwards = 256;

/// A node, as the one that uses it sees it. The map has just those axes of the node that may be longer than 1.
struct Edge {
  int node = -1;
  AxisMap map{};

  constexpr bool exists() const { return node >= 0; }
  constexpr AxisSet axes() const { return map.axes(); }
  constexpr bool has(int axis) const { return map[axis] != no_axis; }
  constexpr bool has_rows() const { return (axes() & the_rows) != 0; }
  constexpr bool has_cols() const { return has(last_axis); }

  constexpr Edge seen(AxisMap view) const { return {node, map.then(view)}; }

  /// With the last two axes exchanged.
  constexpr Edge transposed(bool really = true) const {
    return really ? Edge{node, map.with(rows_axis, map[last_axis]).with(last_axis, map[rows_axis])} : *this;
  }

  constexpr bool is_matrix() const { return (axes() & ~matrix_axes) == 0; }
  constexpr bool is_transposed() const { return map[last_axis] == rows_axis || map[rows_axis] == last_axis; }

  constexpr bool operator==(const Edge&) const = default;
};

inline constexpr int max_arity = 16;

/// A node has its axes in the order in which a kernel would best compute it: one that works along an axis has that
/// last. Edges give them any other order.
struct Node {
  Op op{};
  Type type{};
  AxisSet axes = 0;  // those that may be longer than 1
  AxisSet over = 0;
  std::uint64_t value = 0;
  FunctionFacts function{};
  int arity = 0;
  Edge in[max_arity]{};
  bool needs_whole_rows = false;  // then it is cheap only with its own last axis last
  bool sparse = false;            // an argument in compressed rows

  /// It leaves out the unused edges, since compilers limit what they evaluate.
  constexpr bool operator==(const Node& other) const {
    if (op != other.op || type != other.type || axes != other.axes || over != other.over || value != other.value ||
        function != other.function || arity != other.arity || needs_whole_rows != other.needs_whole_rows ||
        sparse != other.sparse)
      return false;
    for (int i = 0; i < arity; ++i) {
      if (in[i] != other.in[i]) return false;
    }
    return true;
  }

  constexpr bool has_cols() const { return contains(axes, last_axis); }
  constexpr bool crosses_rows() const {
    return op == Op::outer || op == Op::scatter || (op == Op::reduce && over != the_columns);
  }
  /// Of a reduction that crosses some axes of the rows: the others. Each place on them is a layer.
  constexpr AxisSet layers() const { return op == Op::reduce && crosses_rows() ? axes & the_rows : 0; }
  constexpr bool is_affine() const { return op == Op::index || op == Op::address; }
  /// Then no pass computes its operands for it.
  constexpr bool is_known_to_host() const { return op >= Op::index && op <= Op::on_host; }
  constexpr bool is_elementwise() const { return op == Op::convert || op == Op::map; }
  constexpr bool is_view() const { return op == Op::stored || op == Op::window; }
  constexpr bool is_in_memory() const { return op == Op::array || op == Op::fold || is_view() || crosses_rows(); }
  constexpr bool works_along_rows() const {
    return !is_in_memory() && !is_elementwise() && arity > 0 && !is_known_to_host();
  }

  /// Of an index: slowest first.
  constexpr AxisMap counted_axes() const { return {static_cast<std::uint32_t>(value)}; }

  /// Of a window.
  constexpr int sliced_axis() const { return highest_of(over); }
  constexpr bool trims() const { return (op == Op::window || op == Op::slice) && value == for_difference; }
  constexpr bool is_reversal() const { return op == Op::window && arity == 1; }
};

/// Node `n` with its axes in its own order.
constexpr Edge own(const Node* nodes, int n) { return {n, AxisMap::keeping(nodes[n].axes)}; }

/// The node whose memory node `n` shows.
constexpr int viewed_by(const Node* nodes, int n) {
  while (nodes[n].is_view()) n = nodes[n].in[0].node;
  return n;
}

/// A result that is stored anyway is written where it is first computed.
constexpr Edge written_for(const Node* nodes, Edge result) {
  return nodes[result.node].op == Op::stored ? nodes[result.node].in[0].seen(result.map) : result;
}

/// A value as the user sees it.
struct Term {
  Edge edge;
  int rank = 0;
};

/// A value that goes to the result with that number: all of it, or one part of a join.
struct Write {
  Edge edge;  // with the axes of the result's node, if it is a part
  int result = 0;
  bool is_part = false;
};

/// A condition on run-time extents and host scalars, recorded as the user wrote it so that an error can show it that
/// way.
struct Check {
  enum Kind : std::uint8_t {
    broadcast,     // on these `axes`, a and b broadcast
    same,          // or are equal
    same_first,    // likewise, with their first axes aligned
    contraction,   // the last axis of a is as long as that one of b
    has_elements,  // a is not empty on them
    has_some_for,  // nor that, unless b is empty
    not_negative,  // the host integer a is not negative
    within,        // the host integers from b up to `end` lie on that axis of a
    fits,          // the host integer a fits `type`
    same_shape,    // a has the shape of b
    has_copies,    // on these `axes` a is not empty unless b is, so it has room for what b holds
    unbroadcast,   // on these `axes` a is not longer than b, which it would be had an extent of 1 been broadcast
    folds,         // the same for the gradient a by b, unless a is only returned; then the call sums those axes
  };
  Kind kind{};
  const char* operation = "";
  Term a{}, b{};
  AxisSet axes = every_axis;
  Edge end{};
  Type type{};

  /// Whether a call that fails it can run the program with folds instead.
  constexpr bool asks_for_folds() const { return kind >= has_copies && axes != 0; }
};

/// A condition on data: that some indices name places on an `axis` of `of`. It takes passes of its own, and a wait.
struct Guard {
  const char* operation = "";
  Term of;
  Edge least, greatest;  // of the indices
  bool wraps = false;    // whether negative ones count from the end
  Edge positions_of;     // a value whose column numbers they are known to be, if any
  int axis = no_axis;    // for its columns

  constexpr int indexed_axis() const { return axis == no_axis ? last_axis : axis; }
};

}  // namespace weft::detail
