// How the operations that give each element a neighbour's value are recorded.
#pragma once

#include <weft/ops/axis.hpp>
#include <weft/ops/functions/operators.hpp>
#include <weft/ops/graph/moves.hpp>
#include <weft/ops/trace/parts.hpp>

#include <algorithm>
#include <type_traits>

namespace weft::detail {

/// A distance that has the same effect on an axis of that extent, and is no greater. `Periodic` is as for roll.
template <bool Periodic>
struct Shortened : InnerFunction<1> {
  static constexpr const char* name = Periodic ? "periodic_distance" : "bounded_distance";
  Index operator()(Index distance, Index extent) const {
    return Periodic && extent > 0 ? distance % extent : std::clamp(distance, -extent, extent);
  }
};

template <bool Periodic, class X, class Distance>
constexpr Edge distance_along(const X& x, AxisSet along, const Distance& given) {
  constexpr bool on_host = Facts<Distance>::type == Type::any_int;
  static_assert(on_host, "weft: the distance of roll or shift must be an integer on the host, not a real or an array");
  Graph& graph = *x.graph;
  if (!on_host) return graph.integer(0);
  const Edge distance = term_of(graph, given, Type::int64).edge;
  const Node& node = graph.nodes[distance.node];
  const bool is_short = node.op == Op::literal && node.value + 1 <= 2;
  return is_short ? distance : host_integer<Shortened<Periodic>>(graph, distance, graph.length(x.edge, along));
}

constexpr Edge rolled(Graph& graph, Edge x, int axis, Edge distance) {
  return noted(graph, {Rule::roll, axis}, Mover::shift(graph, x, axis, distance, facts_of<Rolled>), {x}, {distance});
}

/// With the nearest element beyond the ends.
constexpr Edge shifted(Graph& graph, Edge x, int axis, Edge distance) {
  return noted(graph, {Rule::shift, axis}, Mover::shift(graph, x, axis, distance, facts_of<Shifted>), {x}, {distance});
}

constexpr Edge flipped(Graph& graph, Edge x, int axis) {
  return noted(graph, {Rule::flip, axis}, Mover::flip(graph, x, axis), {x});
}

/// `roll`, or else `shift` with the nearest element beyond the ends.
template <bool Periodic>
struct Shift {
  template <Type T, int Rank, unsigned A, Type Real, class Distance>
  constexpr auto operator()(AxisSet along, const Expr<T, Rank, A, Real>& x, const Distance& distance) const {
    RequireRows<Rank>();
    const Edge places = distance_along<Periodic>(x, along, distance);
    return Expr<T, Rank, A, Real>{x.graph, (Periodic ? rolled : shifted)(*x.graph, x.edge, highest_of(along), places)};
  }
};

/// Whether a Displacement has gone the whole distance.
struct IsInside : InnerFunction<0, Evaluation::simd> {
  static constexpr const char* name = "is_inside";
  template <class V>
  WEFT_INLINE auto operator()(V displacement, V distance) const {
    return displacement + distance == 0;
  }
};

/// Where a shift of `x` by that distance has one of its elements.
constexpr Edge stays_inside(Graph& graph, Edge x, int axis, Edge distance) {
  const Operands place{{graph.index(x, only(axis)), distance, graph.length(x, only(axis))}, 3};
  const Operands both{{graph.map(facts_of<Shifted>, Type::int64, place), distance}, 2};
  return graph.map(facts_of<IsInside>, Type::boolean, both);
}

struct ChooseFill : Choose {
  static constexpr const char* name = "shift";
};

struct ShiftAndFill {
  static constexpr bool counts_axes_of_first = true;

  template <Type T, int Rank, unsigned A, Type Real, class Distance, class Fill>
  constexpr auto operator()(AxisSet along, const Expr<T, Rank, A, Real>& x, const Distance& given,
                            const Fill& fill) const {
    Graph& graph = *x.graph;
    const Edge distance = distance_along<false>(x, along, given);
    const int axis = highest_of(along);
    const Expr<Type::boolean, 0, a_cell, Real> is_inside{&graph, stays_inside(graph, x.edge, axis, distance)};
    const auto result = Map<ChooseFill>{}(is_inside, Shift<false>{}(along, x, given), fill);
    noted(graph, {Rule::shift_in, axis}, result.edge, {x.edge, edge_if_traced(fill)}, {distance});
    return result;
  }
};

struct Flip {
  template <Type T, int Rank, unsigned A, Type Real>
  constexpr auto operator()(AxisSet along, const Expr<T, Rank, A, Real>& x) const {
    RequireRows<Rank>();
    return Expr<T, Rank, A, Real>{x.graph, flipped(*x.graph, x.edge, highest_of(along))};
  }
};

struct Diff {
  template <Type T, int Rank, unsigned A, Type Real>
  constexpr auto operator()(AxisSet along, const Expr<T, Rank, A, Real>& x) const {
    RequireRows<Rank>();
    Graph& graph = *x.graph;
    const Edge one = graph.integer(1), end = graph.length(x.edge, along);
    const auto part = [&](Edge first, Edge last) {
      return Expr<T, Rank, (Rank > 1 ? a_matrix : a_row), Real>{
          &graph, sliced(graph, x.edge, highest_of(along), first, last, for_difference)};
    };
    const auto later = part(one, end), earlier = part(graph.integer(0), host_integer<Subtract>(graph, end, one));
    return Map<std::conditional_t<T == Type::boolean, NotEqual, Subtract>>{}(later, earlier);
  }
};

}  // namespace weft::detail
