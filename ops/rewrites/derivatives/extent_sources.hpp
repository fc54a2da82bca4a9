// What is known at compile time of the extents of a graph's values.
//
// An axis that may be longer than 1 may also be 1 in a call, and broadcast. So each extent is the broadcast of a set of
// sources, such as an axis of an argument. A value cannot be longer than one that has all its sources.
#pragma once

#include <weft/ops/functions/operators.hpp>
#include <weft/ops/trace/alias.hpp>

#include <bit>
#include <cstdint>

namespace weft::detail {

/// A value with the shape that `e` stands for. The node of a gradient may be longer than its argument.
constexpr Edge shape_of(const Graph& graph, Edge e) {
  if (!is_gradient(graph.nodes[e.node])) return e;
  for (const Check& check : graph.checks) {
    if (check.kind == Check::folds && check.a.edge.node == e.node)
      return check.b.edge.seen(check.a.edge.map.inverse()).seen(e.map);
  }
  return e;
}

class ExtentSources {
 public:
  constexpr explicit ExtentSources(const Graph& graph) : graph_(graph) {}

  /// The axes on which `a` may have another extent than the broadcast of `b` and `c`, and not 1.
  constexpr AxisSet beyond(Edge a, Edge b, Edge c = {}) {
    catch_up();
    AxisSet axes = 0;
    for (int axis = lowest_of(a.axes()); axis < max_rank; ++axis) {
      const Set own = of(a, axis), others = of(b, axis) | of(c, axis);
      if ((own & unknown) != 0 || ((own & ~others) != 0 && (own & ~with_equals(others)) != 0)) axes |= only(axis);
    }
    return axes;
  }

  /// Those of its axes that may be longer than 1, as far as its sources tell.
  constexpr AxisSet long_axes(Edge e) { return beyond(e, {}); }

  /// Takes it as known that they are equally long on that axis.
  constexpr void equate(Edge a, Edge b, int axis) {
    catch_up();
    equate(of(a, axis), of(b, axis));
  }

 private:
  using Set = std::uint64_t;

  /// It stands for all the sources that have no bit of their own.
  static constexpr Set unknown = Set{1} << 63;

  /// The distance from one Count to another, or with an `other` below -1, an axis of a node.
  struct Source {
    Set from = 0, to = 0;
    int node = -1, other = -1;
    Index number = 0;

    constexpr bool operator==(const Source&) const = default;
  };

  /// A host integer: `offset` and an extent, or a node, or nothing.
  struct Count {
    Set extent = 0;
    int node = -1;
    Index offset = 0;
  };

  struct Equality {
    Set one = 0, other = 0;

    constexpr bool operator==(const Equality&) const = default;
  };

  constexpr Set of(Edge e, int axis) const {
    const int own = e.map[axis];
    return own == no_axis ? 0 : sets_[e.node * max_rank + own];
  }

  constexpr Set set_of(const Source& source) {
    const int bit = sources_.intern(source);
    return sources_.overflowed ? unknown : Set{1} << bit;
  }

  constexpr void equate(Set one, Set other) {
    if (one != other && ((one | other) & unknown) == 0) equalities_.intern({one, other});
  }

  constexpr Set with_equals(Set set) const {
    for (Set before = ~set; before != set;) {
      before = set;
      for (const Equality& both : equalities_) {
        if ((both.one & ~set) == 0 || (both.other & ~set) == 0) set |= both.one | both.other;
      }
    }
    return set;
  }

  constexpr void catch_up() {
    for (; nodes_ < graph_.nodes.size; ++nodes_) {
      const Edge node = graph_.own(nodes_), shape = shape_of(graph_, node);
      for (int axis = lowest_of(node.axes()); axis < max_rank; ++axis) {
        if (node.has(axis))
          sets_[nodes_ * max_rank + axis] = shape.node == nodes_ ? infer(nodes_, axis) : of(shape, axis);
      }
    }
    for (; checks_ < graph_.checks.size; ++checks_) {
      const Check& check = graph_.checks[checks_];
      if (check.kind == Check::contraction)
        equate(of(check.a.edge, last_axis), of(check.b.edge, highest_of(check.axes)));
      if (check.kind != Check::same && check.kind != Check::same_shape && check.kind != Check::unbroadcast) continue;
      for (int axis = 0; axis < max_rank; ++axis) {
        if (contains(check.axes, axis)) equate(of(check.a.edge, axis), of(check.b.edge, axis));
      }
    }
  }

  /// As Shapes::infer does at run time.
  constexpr Set infer(int n, int axis) {
    const Node& node = graph_.nodes[n];
    const bool is_last = axis == last_axis;
    if (node.op == Op::array || node.op == Op::scatter || (node.op == Op::join && is_last))
      return set_of({.node = n, .other = -2 - axis});
    if ((node.op == Op::slice && is_last) || (node.op == Op::window && node.arity == 3 && axis == node.sliced_axis()))
      return between(count(node.in[1]), count(node.in[2]));
    if (node.op == Op::fold) return of(node.in[1], axis);
    if (node.op == Op::outer) return of(node.in[is_last ? 1 : 0], last_axis);
    if (node.op == Op::product || (node.op == Op::take && is_last)) return of(node.in[is_last ? 1 : 0], axis);
    Set all = 0;
    for (int i = 0; i < (node.op == Op::index ? 1 : node.arity); ++i) all |= of(node.in[i], axis);
    return all;
  }

  constexpr Count count(Edge e) const {
    const Node& node = graph_.nodes[e.node];
    if (node.op == Op::on_host) return count(node.in[0]);
    const auto is_small = [](const Node& number) {
      return number.op == Op::literal && (number.value + (1 << 30)) >> 31 == 0;
    };
    if (is_small(node)) return {.offset = static_cast<Index>(node.value)};
    if (node.op == Op::length && std::popcount(node.over) <= 1) {
      const Set extent = node.over == 0 ? 0 : of(node.in[0], highest_of(node.over));
      if ((extent & unknown) == 0) return {.extent = extent, .offset = extent == 0 ? 1 : 0};
    }
    const bool adds = node.function == facts_of<Add>;
    if ((!adds && node.function != facts_of<Subtract>) || !is_small(graph_.nodes[node.in[1].node]))
      return {.node = e.node};
    Count sum = count(node.in[0]);
    sum.offset += (adds ? 1 : -1) * count(node.in[1]).offset;
    return sum;
  }

  constexpr Set between(Count begin, Count end) {
    if (begin.extent == end.extent && begin.node == end.node) begin.extent = end.extent = 0, begin.node = end.node = -1;
    const Source source{begin.extent, end.extent, begin.node, end.node, end.offset - begin.offset};
    if (source == Source{.number = 1}) return 0;
    return end.extent != 0 && source == Source{.to = end.extent} ? end.extent : set_of(source);
  }

  const Graph& graph_;
  int nodes_ = 0, checks_ = 0;  // that it has seen
  Set sets_[Graph::capacity * max_rank]{};
  LimitedList<Source, 63> sources_;
  LimitedList<Equality, 128> equalities_;  // those that do not fit go unused
};

}  // namespace weft::detail
