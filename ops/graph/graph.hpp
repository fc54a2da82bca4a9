// The record of a traced program: a flat, numbered list of operations in which equal ones are merged.
//
// Every value is a matrix here, or above rank 2 a stack of them: a vector is one column and a scalar is one cell. A
// transposition is not an operation but a flag on an edge, and the graph moves it outwards, so that
// `row_sum(transpose(x))` is recorded as a flipped `col_sum(x)`. That keeps the rows of the data as the rows that the
// kernels walk. A stack is never flipped.
#pragma once

#include <weft/ops/functions/key.hpp>
#include <weft/ops/graph/list.hpp>
#include <weft/ops/graph/node.hpp>

#include <algorithm>
#include <cstdint>
#include <initializer_list>

namespace weft::detail {

using Operands = List<Edge, max_arity>;

class Graph {
 public:
  static constexpr int capacity = 512, max_results = 16, max_guards = 16;

  /// Records that `position` holds column numbers of `of`.
  struct KnownPosition {
    Edge position, of;

    constexpr bool operator==(const KnownPosition&) const = default;
  };

  LimitedList<Node, capacity> nodes;
  LimitedList<Check, capacity> checks;
  LimitedList<Guard, max_guards> guards;
  LimitedList<KnownPosition, capacity / 4> known_positions;  // those that do not fit are checked like any index
  List<Term, max_results> results;

  // Mistakes that the types of the placeholders do not show.
  bool has_bad_bound = false, has_bad_axis = false;

  constexpr bool has_rows(Edge e) const { return e.flipped ? nodes[e.node].cols : nodes[e.node].rows; }
  constexpr bool has_cols(Edge e) const { return has_rows(e.flip()); }
  constexpr Type type(Edge e) const { return nodes[e.node].type; }

  constexpr Edge leaf(Op op, Type type, std::uint64_t value, int rank = 0) {
    return add({.op = op, .type = type, .rows = rank > 0, .cols = rank > 1, .stacked = rank > 2, .value = value}, {});
  }

  constexpr Edge sparse_argument(Type type, std::uint64_t position) {
    return add({.op = Op::array, .type = type, .rows = true, .cols = true, .value = position, .sparse = true}, {});
  }

  /// `node` as it is, but with these operands.
  constexpr Edge copy(Node node, const Operands& in) {
    node.arity = 0;
    for (const Edge e : in) attach(node, e);
    return {nodes.intern(node)};
  }

  constexpr Edge index(Edge like, Counting counting) {
    const Node& shape = nodes[like.node];
    const Node node{.op = Op::index,
                    .type = Type::int64,
                    .rows = shape.rows,
                    .cols = shape.cols,
                    .stacked = shape.stacked,
                    .value = static_cast<std::uint64_t>(counting) ^ like.flipped};
    return add(node, {Edge{like.node}}).flip(like.flipped);
  }

  constexpr Edge convert(Edge a, Type to) {
    if (type(a) == to) return a;
    if (is_short_float(type(a)) && to != Type::float32) a = convert(a, Type::float32);
    return elementwise({.op = Op::convert, .type = to}, {{a}, 1});
  }

  constexpr Edge map(std::uint64_t function, int cost, Type type, Operands in, bool foreign = false) {
    if (type == Type::boolean && in.size == 2) {
      settle_beside_extreme(in[0], in[1]);
      settle_beside_extreme(in[1], in[0]);
    }
    return elementwise({.op = Op::map, .type = type, .function = function, .cost = cost, .foreign = foreign}, in);
  }

  /// Whether two passes could give `a` different bits, since they may sum a row in different orders.
  constexpr bool varies_by_pass(Edge a) const {
    bool varies[capacity]{};
    for (int n = 0; n <= a.node; ++n) {
      const Node& node = nodes[n];
      if (node.reads_only_shape() || node.crosses_rows() || node.is_view()) continue;
      const bool inexact = node.op == Op::along || node.op == Op::product || node.op == Op::scan;
      varies[n] = inexact && kind_of(node.type) >= reals;
      for (int i = 0; i < node.arity; ++i) varies[n] |= varies[node.in[i].node];
    }
    return varies[a.node];
  }

  /// `a`, stored by one pass for later ones to load.
  constexpr Edge in_memory(Edge a) {
    const int rank = nodes[a.node].stacked ? max_rank : 2;
    return permute(Edge{a.node}, rank, {}, rank).flip(a.flipped);
  }

  /// `op` is along, across or total. A reduction of one element must be that element.
  constexpr Edge reduce(Op op, std::uint64_t function, Edge a) {
    if (a.flipped)
      return reduce(op == Op::along ? Op::across : op == Op::across ? Op::along : op, function, a.flip()).flip();
    const bool reduces = (op != Op::across && has_cols(a)) || (op != Op::along && has_rows(a));
    if (!reduces) return a;
    if (op == Op::along && has_rows(a)) return row_operation({.op = op, .function = function}, {a});
    const bool cols = op == Op::across && has_cols(a);
    return add({.op = cols ? op : Op::total, .type = type(a), .cols = cols, .function = function}, {a});
  }

  /// An operation on whole rows, in the type of its first operand. The caller gives all but its type and its rows.
  constexpr Edge row_operation(Node node, std::initializer_list<Edge> in) {
    node.type = type(*in.begin());
    for (const Edge e : in) {
      node.rows |= has_rows(e);
      node.stacked |= nodes[e.node].stacked;
    }
    node.needs_whole_rows = !node.is_view();
    return add(node, in);
  }

  /// The matrix product, given the keys of the functions that multiply and sum. With a vector it is just those two.
  constexpr Edge matmul(Edge a, Edge b, std::uint64_t times, std::uint64_t sum) {
    if (!has_cols(a) || !has_rows(b)) return map(times, 1, type(a), {{a, b}, 2});
    if (!has_cols(b)) return reduce(Op::along, sum, map(times, 1, type(a), {{a, b.flip()}, 2}));
    if (!has_rows(a)) return reduce(Op::across, sum, map(times, 1, type(a), {{b, a.flip()}, 2}));
    if (a.flipped && b.flipped) return matmul(b.flip(), a.flip(), times, sum).flip();
    Node node{.op = a.flipped ? Op::outer : Op::product, .type = type(a), .rows = true, .cols = true, .function = sum};
    node.stacked = nodes[a.node].stacked;
    node.needs_whole_rows = !a.flipped;
    return add(node, {Edge{a.node}, b});
  }

  /// A view of rank 2 or more with the axes in another order.
  constexpr Edge permute(Edge a, int old_rank, const Permutation& from, int rank) {
    const auto may_be_long = [&](int axis) {
      return axis == last_axis ? has_cols(a) : axis == last_axis - 1 ? has_rows(a) : axis >= max_rank - old_rank;
    };
    return add({.op = Op::permute,
                .type = type(a),
                .rows = rank > 2 || may_be_long(from[last_axis - 1]),
                .cols = may_be_long(from[last_axis]),
                .stacked = rank > 2,
                .value = from.packed},
               {a});
  }

 private:
  /// In `x == max(x)` some element must be found, although a later pass looks for it.
  constexpr void settle_beside_extreme(Edge& x, Edge& extreme) {
    const Node node = nodes[extreme.node];
    const bool is_extreme = node.function == hash_of_name("min") || node.function == hash_of_name("max");
    if (!node.crosses_rows() || !is_extreme || node.in[0].node != x.node || !varies_by_pass(x)) return;
    x = in_memory(x);
    extreme.node = reduce(node.op, node.function, Edge{x.node}).node;
  }

  constexpr void attach(Node& node, Edge e) const {
    node.in[node.arity++] = {e.node, e.flipped && (has_rows(e) || has_cols(e))};
  }

  constexpr Edge add(Node node, std::initializer_list<Edge> in) {
    for (const Edge e : in) attach(node, e);
    return {nodes.intern(node)};
  }

  // The node takes the orientation of the operand that would suffer most from a flip.
  constexpr Edge elementwise(Node node, const Operands& in) {
    bool flip = false;
    int strongest = 0;
    for (const Edge e : in) {
      const Node& operand = nodes[e.node];
      const int claim = 8 * operand.stacked + 4 * (operand.rows && operand.cols) + 2 * operand.needs_whole_rows +
                        (operand.rows || operand.cols);
      if (claim > strongest) flip = e.flipped;
      strongest = std::max(strongest, claim);
    }
    for (const Edge written : in) {
      const Edge e = written.flip(flip);
      node.rows |= has_rows(e);
      node.cols |= has_cols(e);
      node.stacked |= nodes[e.node].stacked;
      node.needs_whole_rows |= !e.flipped && nodes[e.node].needs_whole_rows;
      attach(node, e);
    }
    return {nodes.intern(node), flip};
  }
};

}  // namespace weft::detail
