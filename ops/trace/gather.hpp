// How the operations that look elements up are recorded.
#pragma once

#include <weft/ops/axis.hpp>
#include <weft/ops/functions/addresses.hpp>
#include <weft/ops/functions/operators.hpp>
#include <weft/ops/functions/tables.hpp>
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
  return noted(graph, {.rule = Rule::gather, .axis = axis, .view = view},
               graph.map(facts_of<Fetch>, graph.type(x), {{address}, 1}), {x}, {indices});
}

// These give int64 places on an axis of that extent.

constexpr Edge clipped(Graph& graph, Edge indices, Edge extent) {
  // Most are int32, in which this takes a fraction of the instructions.
  const Type given = graph.type(indices), type = given == Type::int32 ? given : stored(computed(given));
  const Edge last = host_integer<LastIndex>(graph, extent, graph.integer(type == Type::int32 ? INT32_MAX : INT64_MAX));
  const Operands in{{graph.convert(indices, type), graph.convert(last, type)}, 2};
  return graph.convert(graph.map(facts_of<ClippedIndex>, type, in), Type::int64);
}

constexpr Edge wrapped(Graph& graph, Edge indices, Edge extent) {
  const Type type = graph.type(indices);
  return graph.convert(graph.map(facts_of<WrappedIndex>, type, {{indices, graph.convert(extent, type)}, 2}),
                       Type::int64);
}

/// `Inside` brings each index into the axis. With `Checks`, one that needs it is an error.
template <class Inside, bool Checks = false>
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
      const Edge extent = graph.length(x.edge, along);
      const Edge inside = std::is_same_v<Inside, ClippedIndex>
                              ? clipped(graph, term_of(graph, given, held(Facts<J>::type)).edge, extent)
                              : wrapped(graph, indices.edge, extent);
      const AxisMap others = count == 0 ? AxisMap::moving(axis, 0) : AxisMap::moving_up(axis, count - 1);
      return Result{&graph,
                    fetch(graph, x.edge, axis, inside.seen(AxisMap::moving_up(last_axis, last_axis - axis)), others)};
    }
  }
};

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
      const Layers layers(graph, table, last_axis);
      const Operands in{
          {term_of(graph, values, common).edge, layers.first, layers.stride, graph.length(table, the_columns)}, 4};
      return Result{&graph, graph.map(facts_of<Search<false>>, Type::int64, in)};
    }
  }
};

/// What `interp` gives, in operations that have derivatives. At a point it takes the line to its right, but at the last
/// the one to its left, as JAX does.
constexpr Edge chord(Graph& graph, Edge at, Edge points, Edge values) {
  const Layers table(graph, points, last_axis);
  const Edge count = graph.length(points, the_columns), one = graph.integer(1);
  const auto integer = [&](const FunctionFacts& f, const Operands& in) { return graph.map(f, Type::int64, in); };
  const Edge after = integer(facts_of<Search<true>>, {{at, table.first, table.stride, count}, 4});
  const Edge left =
      clipped(graph, integer(facts_of<Subtract>, {{after, one}, 2}), host_integer<Subtract>(graph, count, one));
  const Edge right = clipped(graph, integer(facts_of<Add>, {{left, one}, 2}), count);
  const Formula x(graph, at);
  const auto of = [&](Edge vector, Edge place) { return x.like(fetch(graph, vector, last_axis, place)); };
  const Formula x0 = of(points, left), x1 = of(points, right), y0 = of(values, left), y1 = of(values, right);
  const Formula share = where(x > x1, 1, where(x >= x0 && x1 > x0, (x - x0) / where(x1 > x0, x1 - x0, 1), 0));
  return (y0 + share * (y1 - y0)).edge;
}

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
      const Edge count = graph.length(xs, the_columns);
      const auto line = [&](auto part) {
        const Layers from(graph, xs, last_axis), to(graph, part(values.edge), last_axis);
        const Edge y = graph.map(facts_of<Interpolate>, Type::float64,
                                 {{at, from.first, from.stride, to.first, to.stride, count}, 6});
        return graph.tape == nullptr ? y : with_derivative_of(graph, y, chord(graph, at, xs, part(values.edge)));
      };
      return Result{&graph, by_parts(graph, given, line)};
    }
  }
};

}  // namespace weft::detail
