// The record of a traced program: a flat, numbered list of operations in which equal ones are merged.
//
// Every value is a matrix here: a vector is one column and a scalar is one cell. A transposition is not an operation
// but a flag on an edge, and the graph moves it outwards, so that `row_sum(transpose(x))` is recorded as a flipped
// `col_sum(x)`. That keeps the rows of the data as the rows that the kernels walk.
#pragma once

#include <weft/ops/detail/list.hpp>
#include <weft/ops/detail/types.hpp>

#include <cstdint>
#include <initializer_list>

namespace weft::detail {

enum class Op : std::uint8_t {
  array,    // the argument at position `value`
  scalar,   // the host scalar at position `value`
  literal,  // the number with the bits `value`
  index,    // each element's position on axis `value`, in the shape of in[0]
  convert,  // in[0] in another type
  map,      // an element-wise function, with broadcasting
  along,    // a reduction of each row
  across,   // a reduction of each column
  total,    // a reduction of everything
  product,  // in[0] in[1]: rows times a side matrix
  outer,    // transpose(in[0]) in[1]: a sum over the rows of their outer products
};

struct Edge {
  int node = -1;
  bool flipped = false;

  constexpr Edge flip(bool really = true) const { return {node, flipped != really}; }
  constexpr bool operator==(const Edge&) const = default;
};

using Operands = List<Edge, 3>;

struct Node {
  Op op{};
  Type type{};
  bool rows = false, cols = false;  // false where the extent is known to be 1
  std::uint64_t value = 0;
  std::uint64_t function = 0;  // a key: see function_key.hpp
  int cost = 0;                // roughly, in additions
  int arity = 0;
  Edge in[3]{};
  bool needs_whole_rows = false;  // then it is cheap only unflipped

  constexpr bool operator==(const Node&) const = default;
  constexpr bool crosses_rows() const { return op == Op::across || op == Op::total || op == Op::outer; }
};

/// A value as the user sees it.
struct Term {
  Edge edge;
  int rank = 0;
};

/// A condition on run-time extents, recorded as the user wrote it so that an error can show it that way.
struct Check {
  enum Kind : std::uint8_t { broadcast, contraction, has_columns, has_rows, has_elements };
  Kind kind{};
  const char* operation = "";
  Term a, b;
};

class Graph {
 public:
  static constexpr int capacity = 512, max_results = 16;

  List<Node, capacity> nodes;
  List<Check, capacity> checks;
  List<Term, max_results> results;

  constexpr bool has_rows(Edge e) const { return e.flipped ? nodes[e.node].cols : nodes[e.node].rows; }
  constexpr bool has_cols(Edge e) const { return has_rows(e.flip()); }
  constexpr Type type(Edge e) const { return nodes[e.node].type; }

  constexpr Edge leaf(Op op, Type type, std::uint64_t value, int rank = 0) {
    return add({.op = op, .type = type, .rows = rank > 0, .cols = rank > 1, .value = value}, {});
  }

  constexpr Edge index(Edge like, int axis) {
    const Node& shape = nodes[like.node];
    const bool counts_columns = (axis == 1) != like.flipped;
    return add({.op = Op::index, .type = Type::int64, .rows = shape.rows, .cols = shape.cols, .value = counts_columns},
               {Edge{like.node}})
        .flip(like.flipped);
  }

  constexpr Edge convert(Edge a, Type to) {
    return type(a) == to ? a : elementwise({.op = Op::convert, .type = to}, {{a}, 1});
  }

  constexpr Edge map(std::uint64_t function, int cost, Type type, const Operands& in) {
    return elementwise({.op = Op::map, .type = type, .function = function, .cost = cost}, in);
  }

  /// `op` is along, across or total. A reduction of one element must be that element.
  constexpr Edge reduce(Op op, std::uint64_t function, Edge a) {
    if (a.flipped)
      return reduce(op == Op::along ? Op::across : op == Op::across ? Op::along : op, function, a.flip()).flip();
    const bool reduces = (op != Op::across && has_cols(a)) || (op != Op::along && has_rows(a));
    if (!reduces) return a;
    const bool rows = op == Op::along && has_rows(a), cols = op == Op::across && has_cols(a);
    return add({.op = rows || cols ? op : Op::total,
                .type = type(a),
                .rows = rows,
                .cols = cols,
                .function = function,
                .needs_whole_rows = rows},
               {a});
  }

  /// The matrix product, given the keys of the functions that multiply and sum. With a vector it is just those two.
  constexpr Edge matmul(Edge a, Edge b, std::uint64_t times, std::uint64_t sum) {
    if (!has_cols(a) || !has_rows(b)) return map(times, 1, type(a), {{a, b}, 2});
    if (!has_cols(b)) return reduce(Op::along, sum, map(times, 1, type(a), {{a, b.flip()}, 2}));
    if (!has_rows(a)) return reduce(Op::across, sum, map(times, 1, type(a), {{b, a.flip()}, 2}));
    if (a.flipped && b.flipped) return matmul(b.flip(), a.flip(), times, sum).flip();
    Node node{.op = a.flipped ? Op::outer : Op::product, .type = type(a), .rows = true, .cols = true, .function = sum};
    node.needs_whole_rows = !a.flipped;
    return add(node, {Edge{a.node}, b});
  }

 private:
  constexpr Edge add(Node node, std::initializer_list<Edge> in) {
    for (const Edge e : in) node.in[node.arity++] = {e.node, e.flipped && (has_rows(e) || has_cols(e))};
    return {nodes.intern(node)};
  }

  // The node takes the orientation of the operand that would suffer most from a flip.
  constexpr Edge elementwise(Node node, const Operands& in) {
    bool flip = false;
    int strongest = 0;
    for (const Edge e : in) {
      const Node& operand = nodes[e.node];
      const int claim =
          4 * (operand.rows && operand.cols) + 2 * operand.needs_whole_rows + (operand.rows || operand.cols);
      if (claim > strongest) flip = e.flipped;
      if (claim > strongest) strongest = claim;
    }
    for (const Edge written : in) {
      const Edge e = written.flip(flip);
      node.rows |= has_rows(e);
      node.cols |= has_cols(e);
      node.needs_whole_rows |= !e.flipped && nodes[e.node].needs_whole_rows;
      node.in[node.arity++] = {e.node, e.flipped && (has_rows(e) || has_cols(e))};
    }
    return {nodes.intern(node), flip};
  }
};

}  // namespace weft::detail
