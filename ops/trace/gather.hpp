// How the operations that look elements up are recorded.
#pragma once

#include <weft/ops/axis.hpp>
#include <weft/ops/functions/addresses.hpp>
#include <weft/ops/functions/operators.hpp>
#include <weft/ops/trace/parts.hpp>

#include <algorithm>

namespace weft::detail {

/// The address of the first layer of `x` on that axis, and the bytes from there to the next.
struct Layers {
  Edge first, stride;

  constexpr Layers(Graph& graph, Edge x, int axis)
      : first(graph.address(graph.window(x, axis, graph.integer(0), graph.integer(1)))),
        stride(x.has(axis) ? graph.stride(graph.address(x), axis) : graph.integer(0)) {}
};

/// The layers of `x` that the indices name, which must lie on that axis. `view` moves the other axes out of their way.
constexpr Edge fetch(Graph& graph, Edge x, int axis, Edge indices, AxisMap view = AxisMap::keeping()) {
  const Layers layers(graph, x, axis);
  const Edge address =
      graph.map(facts_of<Advance>, Type::int64, {{layers.first.seen(view), indices, layers.stride}, 3});
  return graph.map(facts_of<Fetch>, graph.type(x), {{address}, 1});
}

/// `Rule` brings each index into the axis. With `Checks`, one that needs it is an error.
template <class Rule, bool Checks = false>
struct Take {
  static constexpr bool counts_axes_of_first = true;

  template <Type T, int Rank, unsigned A, Type Real, class J>
  constexpr auto operator()(AxisSet along, const Expr<T, Rank, A, Real>& x, const J& given) const {
    RequireRows<Rank>();
    constexpr int count = Facts<J>::rank, rank = std::clamp(Rank + count - 1, 0, max_rank);
    constexpr bool are_integers = kind_of(Facts<J>::type) == integers;
    static_assert(are_integers, "weft::take: the indices must be integers");
    static_assert(Rank + count - 1 <= max_rank, "weft::take: the result would have more than 6 axes");
    Graph& graph = *x.graph;
    using Result = decltype(rearranged<rank>(x));
    if constexpr (!are_integers || Rank + count - 1 > max_rank) {
      return refused<Result>(graph);
    } else {
      const int axis = highest_of(along);
      const Term indices = term_of(graph, given, computed(Facts<J>::type));
      graph.checks.push({Check::has_some_for, "take", x.term(), indices, along});
      if (Checks) guard_indices(graph, "take", x.term(), graph.convert(indices.edge, Type::int64), false, axis);
      const Type type = graph.type(indices.edge);
      const Edge extent = graph.convert(graph.length(x.edge, along), type);
      const Edge inside = graph.convert(graph.map(facts_of<Rule>, type, {{indices.edge, extent}, 2}), Type::int64);
      const AxisMap others = count == 0 ? AxisMap::moving(axis, 0) : AxisMap::moving_up(axis, count - 1);
      return Result{&graph,
                    fetch(graph, x.edge, axis, inside.seen(AxisMap::moving_up(last_axis, last_axis - axis)), others)};
    }
  }
};

/// Where each of the `values` belongs among the `sorted` ones, of the same type.
template <bool OrEqual>
constexpr Edge search(Graph& graph, Edge sorted, Edge values) {
  const Layers layers(graph, sorted, last_axis);
  return graph.map(facts_of<Search<OrEqual>>, Type::int64,
                   {{values, layers.first, layers.stride, graph.length(sorted, the_columns)}, 4});
}

struct SearchSorted {
  template <class Sorted, class Values>
  constexpr auto operator()(const Sorted& sorted, const Values& values) const {
    constexpr Type real = real_of<Sorted, Values>;
    constexpr Type common = computed(promote({Facts<Sorted>::type, stored(Facts<Values>::type)}, real));
    static_assert(Facts<Sorted>::rank == 1, "weft::searchsorted: the first operand must be a vector");
    using Result = Expr<Type::count, Facts<Values>::rank, Facts<Values>::outline, real>;
    Graph& graph = graph_of(sorted, values);
    if constexpr (Facts<Sorted>::rank != 1 || !takes_kind<Accepts::ordered, kind_of(common)>()) {
      return refused<Result>(graph);
    } else {
      const Edge table = term_of(graph, sorted, common).edge;
      return Result{&graph, search<false>(graph, table, term_of(graph, values, common).edge)};
    }
  }
};

struct Interp {
  template <class X, class Points, class Values>
  constexpr auto operator()(const X& x, const Points& points, const Values& values) const {
    constexpr bool are_vectors = Facts<Points>::rank == 1 && Facts<Values>::rank == 1;
    static_assert(are_vectors, "weft::interp: the points and their values must be vectors");
    constexpr Type given = kind_of(Facts<Values>::type) == complexes ? Type::complex128 : Type::float64;
    constexpr Type common = promote({Facts<X>::type, Facts<Points>::type}, Type::float64);
    using Result = Expr<given, Facts<X>::rank, Facts<X>::outline, real_of<X, Points, Values>>;
    Graph& graph = graph_of(x, points, values);
    if constexpr (!are_vectors || !takes_kind<Accepts::ordered, kind_of(common)>()) {
      return refused<Result>(graph);
    } else {
      graph.checks.push({Check::same, "interp", points.term(), values.term(), the_columns});
      graph.checks.push({Check::has_elements, "interp", points.term(), points.term()});
      const Edge at = term_of(graph, x, Type::float64).edge, xs = graph.convert(points.edge, Type::float64);
      const Edge after = search<true>(graph, xs, at), count = graph.length(xs, the_columns);
      const auto inside = [&](Edge i) { return graph.map(facts_of<ClippedIndex>, Type::int64, {{i, count}, 2}); };
      const Edge left = inside(graph.map(facts_of<Subtract>, Type::int64, {{after, graph.integer(1)}, 2}));
      const Edge right = inside(after);
      const Edge x0 = fetch(graph, xs, last_axis, left), x1 = fetch(graph, xs, last_axis, right);
      const Edge y0 = fetch(graph, values.edge, last_axis, left), y1 = fetch(graph, values.edge, last_axis, right);
      const auto line = [&](auto part) {
        return graph.map(facts_of<Interpolate>, Type::float64, {{at, x0, x1, part(y0), part(y1)}, 5});
      };
      return Result{&graph, by_parts(graph, given, line)};
    }
  }
};

}  // namespace weft::detail
