// Slices on any axis, with no temporary.
//
// A slice of what lies in memory is a window on it. One along the rows of a computed value is an operation on each row.
// One across them moves down to the operands, so that only the rows that it keeps are computed.
#pragma once

#include <weft/ops/graph/graph.hpp>

#include <algorithm>

namespace weft::detail {

class Slicer {
 public:
  constexpr Slicer(Graph& graph, Edge begin, Edge end) : graph_(graph), begin_(begin), end_(end) {}

  constexpr Edge slice(Edge a, int axis) {
    const Node& node = graph_.nodes[a.node];
    if ((node.op == Op::array && !node.sparse) || node.is_view()) return graph_.window(a, axis, begin_, end_);
    // Slices of slices multiply the nodes, which must leave room for the rest of the program.
    const bool has_room = graph_.nodes.size + most_copies <= Graph::capacity / 2;
    if (a.has(axis) && a.map[axis] != last_axis && has_room && collect({a.node, a.map[axis]})) {
      for (Part& part : parts_) part.sliced = copy(part);
      return sliced(a, axis);
    }
    const AxisSet axes = graph_.spans_one(begin_, end_) ? 0 : the_columns;
    return graph_.row_operation({.op = Op::slice, .axes = axes}, {a, begin_, end_}, frame_along(a, axis));
  }

 private:
  static constexpr int most_copies = 128;

  /// A node that is to be sliced on one of its own axes.
  struct Part {
    int node = 0, axis = 0;
    Edge sliced{};

    constexpr bool operator==(const Part& other) const { return node == other.node && axis == other.axis; }
  };

  /// How many of a node's first operands are sliced in its place. With none, it is stored and has a window.
  constexpr int sliced_operands(const Part& part) const {
    const Node& node = graph_.nodes[part.node];
    if (node.is_in_memory() || node.op == Op::index || (node.works_along_rows() && part.axis == last_axis)) return 0;
    return node.op == Op::product ? 1 : node.arity;
  }

  /// Lists the part after all that it needs. Gives false if they are too many, or one is sparse.
  constexpr bool collect(const Part& part) {
    if (std::find(parts_.begin(), parts_.end(), part) != parts_.end()) return true;
    const Node& node = graph_.nodes[part.node];
    if (node.sparse || ++visited_ > most_copies) return false;
    for (int i = 0; i < sliced_operands(part); ++i) {
      if (node.in[i].has(part.axis) && !collect({node.in[i].node, node.in[i].map[part.axis]})) return false;
    }
    parts_.push(part);
    return true;
  }

  constexpr Edge sliced(Edge e, int axis) const {
    if (!e.has(axis)) return e;
    return std::find(parts_.begin(), parts_.end(), Part{e.node, e.map[axis]})->sliced.seen(e.map);
  }

  constexpr Edge copy(const Part& part) {
    Node node = graph_.nodes[part.node];
    if (sliced_operands(part) == 0 && node.op != Op::index)
      return graph_.window(graph_.own(part.node), part.axis, begin_, end_);
    if (graph_.spans_one(begin_, end_)) node.axes &= ~only(part.axis);
    Operands in;
    for (int i = 0; i < node.arity; ++i)
      in.push(i < sliced_operands(part) ? sliced(node.in[i], part.axis) : node.in[i]);
    if (node.op == Op::index) in[0] = graph_.window(in[0], part.axis, begin_, end_);
    return graph_.copy(node, in);
  }

  Graph& graph_;
  Edge begin_, end_;
  List<Part, most_copies> parts_;
  int visited_ = 0;
};

}  // namespace weft::detail
