// Slices, flips and shifts on any axis, with no temporary.
//
// A move of a computed value goes down to its operands, until it meets what lies in memory. There a slice or a flip is
// a window, and a shift fetches each element from its displaced address. A slice that cannot go down is an operation on
// each row, and for any other such move the value is stored first.
#pragma once

#include <weft/ops/functions/addresses.hpp>
#include <weft/ops/graph/graph.hpp>

#include <algorithm>

namespace weft::detail {

class Mover {
 public:
  /// The places from `begin` up to `end`, by nodes with that `value`.
  static constexpr Edge slice(Graph& graph, Edge a, int axis, Edge begin, Edge end, std::uint64_t value = 0) {
    Mover mover(graph, Kind::slice, begin, end);
    mover.value_ = value;
    const Node& node = graph.nodes[a.node];
    if ((node.op == Op::array && !node.sparse) || node.is_view()) return graph.window(a, axis, begin, end, value);
    if (a.has(axis) && mover.can_go_down(a, axis) && !(mover.stores_ && a.map[axis] == last_axis))
      return mover.go_down(a, axis);
    const AxisSet axes = graph.spans_one(begin, end) ? 0 : the_columns;
    return graph.row_operation({.op = Op::slice, .axes = axes, .value = value}, {a, begin, end}, frame_along(a, axis));
  }

  static constexpr Edge flip(Graph& graph, Edge a, int axis) { return Mover(graph, Kind::flip).move(a, axis); }

  /// Each element goes `distance` places further on, and a Displacement tells what becomes of the ends.
  static constexpr Edge shift(Graph& graph, Edge a, int axis, Edge distance, const FunctionFacts& displacement) {
    Mover mover(graph, Kind::shift);
    mover.distance_ = distance, mover.displacement_ = displacement;
    return mover.move(a, axis);
  }

  /// `a` from place `start` of an axis of that `length`, with its ends repeated around it. Gives nothing if that would
  /// store a value, or might call a user's functor on the stand-ins for an empty `a`.
  static constexpr Edge place(Graph& graph, Edge a, int axis, Edge start, Edge length) {
    if (!a.has(axis)) return a;
    Mover mover(graph, Kind::place, graph.integer(0), length);
    mover.distance_ = start, mover.displacement_ = facts_of<Placed>, mover.extent_ = graph.length(a, only(axis));
    return mover.can_go_down(a, axis) && !mover.stores_ && !mover.meets_functor_ ? mover.go_down(a, axis) : Edge();
  }

 private:
  enum class Kind { slice, flip, shift, place };

  static constexpr int most_copies = 256;

  /// A node that is to be moved on one of its own axes.
  struct Part {
    int node = 0, axis = 0;
    Edge moved{};

    constexpr bool operator==(const Part& other) const { return node == other.node && axis == other.axis; }
  };

  constexpr Mover(Graph& graph, Kind kind, Edge begin = {}, Edge end = {})
      : graph_(graph), kind_(kind), begin_(begin), end_(end) {}

  constexpr Edge move(Edge a, int axis) {
    if (!a.has(axis)) return a;
    return can_go_down(a, axis) ? go_down(a, axis) : in_memory({a.node, a.map[axis]}).seen(a.map);
  }

  /// Moves of moves multiply the nodes, which must leave room for the rest of the program.
  constexpr bool can_go_down(Edge a, int axis) {
    return collect({a.node, a.map[axis]}) && graph_.nodes.size + parts_.size <= Graph::capacity / 2;
  }

  constexpr Edge go_down(Edge a, int axis) {
    for (Part& part : parts_) part.moved = copy(part);
    return moved(a, axis);
  }

  /// How many of a node's first operands are moved in its place. Each shift would repeat an operation on whole rows.
  constexpr int moved_operands(const Part& part) const {
    const Node& node = graph_.nodes[part.node];
    if (node.is_in_memory() || node.is_affine()) return 0;
    if (node.op == Op::recurrence && kind_ == Kind::flip) return node.arity;
    if (node.works_along_rows() && (part.axis == last_axis || kind_ == Kind::shift)) return 0;
    return node.op == Op::product ? 1 : node.arity;
  }

  /// Lists the part after all that it needs. Gives false if they are too many, or one is sparse.
  constexpr bool collect(const Part& part) {
    if (std::find(parts_.begin(), parts_.end(), part) != parts_.end()) return true;
    const Node& node = graph_.nodes[part.node];
    if (node.sparse || ++visited_ > most_copies) return false;
    const int operands = moved_operands(part);
    stores_ |= operands == 0 && node.works_along_rows();
    meets_functor_ |= operands > 0 && node.function.guarded && node.function.purpose != Purpose::reads_memory;
    for (int i = 0; i < operands; ++i) {
      if (node.in[i].has(part.axis) && !collect({node.in[i].node, node.in[i].map[part.axis]})) return false;
    }
    parts_.push(part);
    return true;
  }

  constexpr Edge moved(Edge e, int axis) const {
    if (!e.has(axis)) return e;
    return std::find(parts_.begin(), parts_.end(), Part{e.node, e.map[axis]})->moved.seen(e.map);
  }

  constexpr Edge copy(const Part& part) {
    Node node = graph_.nodes[part.node];
    if (node.is_affine()) return affine(part);
    const int operands = moved_operands(part);
    if (operands == 0) return in_memory(part);
    if (is_rolled_back(node, part.axis)) return node.in[0];
    if (drops_axis()) node.axes &= ~only(part.axis);
    if (node.op == Op::recurrence && part.axis == last_axis) node.value ^= backwards;
    Operands in;
    for (int i = 0; i < node.arity; ++i) in.push(i < operands ? moved(node.in[i], part.axis) : node.in[i]);
    const Node& first = graph_.nodes[in[0].node];
    if (node.function == facts_of<Fetch> && first.op == Op::address && graph_.nodes[first.in[0].node].is_in_memory())
      return first.in[0].seen(in[0].map);
    return graph_.copy(node, in);
  }

  /// Whether `node` adds to an address what this move takes away, as in the difference of two fluxes.
  constexpr bool is_rolled_back(const Node& node, int axis) const {
    if (displacement_ != facts_of<Rolled> || node.function != facts_of<Advance>) return false;
    const Node& places = graph_.nodes[node.in[1].node];
    if (places.function != facts_of<Rolled> || !node.in[1].map.is_plain()) return false;
    const Node &position = graph_.nodes[places.in[0].node], &there = graph_.nodes[places.in[1].node],
               &back = graph_.nodes[distance_.node];
    return position.op == Op::index && position.in[0] == position.in[1] && position.counted_axes()[last_axis] == axis &&
           there.op == Op::literal && back.op == Op::literal && there.value + back.value == 0;
  }

  constexpr bool drops_axis() const { return kind_ == Kind::slice && graph_.spans_one(begin_, end_); }

  constexpr Edge window(Edge a, int axis, bool may_cancel = true) {
    if (kind_ == Kind::flip) return graph_.reversed(a, axis, may_cancel);
    return kind_ == Kind::shift ? a : graph_.window(a, axis, begin_, end_, value_);
  }

  constexpr Edge in_memory(const Part& part) {
    const Edge whole = graph_.own(part.node);
    if (!distance_.exists()) return window(whole, part.axis);
    const Edge address = affine({graph_.address(whole).node, part.axis});
    return graph_.copy({.op = Op::map, .type = graph_.type(whole), .axes = whole.axes(), .function = facts_of<Fetch>},
                       {{address}, 1});
  }

  /// Moves an index or an address.
  constexpr Edge affine(const Part& part) {
    Node node = graph_.nodes[part.node];
    const bool counts = node.op == Op::index;
    if (drops_axis()) node.axes &= ~only(part.axis);
    const Edge shape = window(node.in[0], part.axis, !counts || node.in[0] != node.in[1]);
    const Edge from = graph_.copy(node, {{shape, node.in[1]}, node.arity});
    if (!distance_.exists() || (counts && node.counted_axes().inverse()[part.axis] == no_axis)) return from;

    Node map{.op = Op::map, .type = Type::int64, .axes = node.axes, .function = displacement_};
    const Op kind = !counts && displacement_ == facts_of<Rolled> ? Op::period : Op::length;
    const Edge extent = extent_.exists() ? extent_ : graph_.length(shape, only(part.axis), kind);
    const Edge places = graph_.copy(map, {{graph_.index(shape, only(part.axis)), distance_, extent}, 3});
    map.function = facts_of<Advance>;
    return graph_.copy(map, {{from, places, graph_.stride(from, part.axis)}, 3});
  }

  Graph& graph_;
  Kind kind_;
  Edge begin_, end_;            // of the window that a slice or a placing takes
  Edge distance_{}, extent_{};  // of a shift or a placing
  std::uint64_t value_ = 0;
  FunctionFacts displacement_{};
  List<Part, most_copies> parts_;
  int visited_ = 0;
  bool stores_ = false, meets_functor_ = false;
};

}  // namespace weft::detail
