// How the operations that pick and join parts of an axis are recorded.
#pragma once

#include <weft/ops/functions/operators.hpp>
#include <weft/ops/graph/moves.hpp>
#include <weft/ops/trace/reduce.hpp>

#include <algorithm>
#include <cstdint>
#include <span>

namespace weft::detail {

constexpr Edge sliced(Graph& graph, Edge x, int axis, Edge begin, Edge end, std::uint64_t value = 0) {
  return noted(graph, {.rule = Rule::slice, .axis = axis, .value = value},
               Mover::slice(graph, x, axis, begin, end, value), {x}, {begin, end});
}

/// `AsColumns` tells which of its two names the user wrote.
template <bool AsColumns>
struct Slice {
  template <Type T, int Rank, unsigned A, Type Real, class First, class Last>
  constexpr auto operator()(AxisSet along, const Expr<T, Rank, A, Real>& x, const First& first,
                            const Last& last) const {
    RequireRows<Rank>();
    constexpr bool on_host = Facts<First>::type == Type::any_int && Facts<Last>::type == Type::any_int;
    constexpr bool real = Facts<First>::type == Type::any_float || Facts<Last>::type == Type::any_float;
    static_assert(
        !real,
        "weft: a bound of slice or columns is a real number, which a division such as n / 2 always gives in a "
        "program; write floor_divide(n, 2)");
    static_assert(on_host || real, "weft: the bounds of slice and columns must be integers on the host, not arrays");
    using Result = Expr<T, Rank, A, Real>;
    Graph& graph = *x.graph;
    if (!on_host) return refused<Result>(graph);

    const Term begin = term_of(graph, first, Type::int64), end = term_of(graph, last, Type::int64);
    graph.checks.push({Check::within, AsColumns ? "columns" : "slice", x.term(), begin, along, end.edge});
    return Result{&graph, sliced(graph, x.edge, highest_of(along), begin.edge, end.edge)};
  }
};

/// The value of a `join` of these parts as a choice between them, which needs no whole row. Failing that, the join.
constexpr Edge choose_among(Graph& graph, std::span<const Edge> parts, int axis, Edge join) {
  if (parts.size() == 1) return join;
  const Edge position = graph.index(join, only(axis)), length = graph.length(join, only(axis));
  // No mask is as narrow as a short integer.
  const Type type = graph.type(join), chosen = kind_of(type) == integers && size_of(type) < 4 ? Type::int32 : type;
  Edge whole, start = graph.integer(0);
  for (const Edge part : parts) {
    Edge placed = Mover::place(graph, part, axis, start, length);
    if (!placed.exists()) return join;
    placed = graph.convert(placed, chosen);
    const Edge is_earlier = graph.map(facts_of<Less>, Type::boolean, {{position, start}, 2});
    whole = whole.exists() ? graph.map(facts_of<Choose>, chosen, {{is_earlier, whole, placed}, 3}) : placed;
    start = host_integer<Add>(graph, start, graph.length(part, only(axis)));
  }
  whole = graph.convert(whole, type);
  graph.known_joins.push({whole, join});
  return whole;
}

/// The rows have the order that they have in `model`.
constexpr Edge concatenated(Graph& graph, std::span<const Edge> parts, int axis, Edge model) {
  const AxisMap frame = frame_along(model, axis);
  Edge joined;
  for (const Edge part : parts)
    joined = joined.exists() ? graph.row_operation({.op = Op::join, .axes = the_columns}, {joined, part}, frame) : part;
  return noted(graph, {Rule::join, axis}, choose_among(graph, parts, axis, joined), parts, {model});
}

template <bool AsHstack>
struct Concatenate {
  template <class... X>
  constexpr auto operator()(AxisSet along, const X&... x) const {
    constexpr int rank = std::max({1, Facts<X>::rank...});
    static_assert(((Facts<X>::rank == rank || Facts<X>::rank == 0) && ...),
                  "weft: concatenate and hstack take arrays of one rank, and scalars; make a vector a column with "
                  "per_row(y), or give any array another axis with expand_dims");
    constexpr Type real = real_of<X...>, given = promote({Facts<X>::type...}, real);
    const char* const name = AsHstack ? "hstack" : "concatenate";
    Graph& graph = graph_of(x...);
    (require_fit(graph, name, x, given), ...);

    const Term parts[] = {term_of(graph, x, held(given))...};
    List<Edge, sizeof...(X)> edges;
    Term model;
    for (const Term part : parts) {
      edges.push(part.edge);
      if (part.rank > 0 && model.rank > 0) graph.checks.push({Check::same, name, model, part, every_axis & ~along});
      if (model.rank == 0) model = part;
    }
    constexpr unsigned outline = !AsHstack && rank > 1 ? a_matrix : ((Facts<X>::outline & a_column) | ... | a_row);
    constexpr Type type = is_weak(given) ? stored(given) : given;
    return Expr<type, rank, outline, real>{&graph, concatenated(graph, edges.span(), highest_of(along), model.edge)};
  }
};

/// Has the call check, before it writes anything, that the int64 `indices` name places on that axis of `x`.
constexpr void guard_indices(Graph& graph, const char* operation, Term x, Edge indices, bool wraps,
                             int axis = no_axis) {
  Guard guard{operation,
              x,
              graph.reduce(facts_of<Min>, indices, every_axis),
              graph.reduce(facts_of<Max>, indices, every_axis),
              wraps,
              {},
              axis};
  for (const auto& known : graph.known_positions) {
    if (known.position.node == indices.node) guard.positions_of = known.of;
  }
  graph.guards.push(guard);
}

/// take_along_row, for a caller that checks the shapes and the indices.
template <Type T, int Rank, unsigned A, Type Real, class I>
constexpr auto take_unchecked(const Expr<T, Rank, A, Real>& x, const I& indices) {
  Graph& graph = *x.graph;
  const Edge from = x.edge, at = term_of(graph, indices, Type::int64).edge;
  const Edge edge = graph.row_operation({.op = Op::take, .axes = at.axes() & the_columns}, {from, at});
  return Expr<T, Rank, (A & a_column) | Facts<I>::outline, Real>{&graph, edge};
}

struct TakeAlongRow {
  template <Type T, int Rank, unsigned A, Type Real, class I>
  constexpr auto operator()(const Expr<T, Rank, A, Real>& x, const I& indices) const {
    RequireRows<Rank>();
    static_assert(kind_of(Facts<I>::type) == integers, "weft::take_along_row: the indices must be integers");
    static_assert(Facts<I>::rank == Rank,
                  "weft::take_along_row: the indices must have the array's rank; for one in each row, say per_row(i)");
    Graph& graph = *x.graph;
    if (kind_of(Facts<I>::type) != integers || Facts<I>::rank != Rank)
      return refused<decltype(take_unchecked(x, indices))>(graph);

    const Term at = term_of(graph, indices, Type::int64);
    graph.checks.push({Check::broadcast, "take_along_row", x.term(), at, the_rows});
    guard_indices(graph, "take_along_row", x.term(), at.edge, true);
    return take_unchecked(x, indices);
  }
};

}  // namespace weft::detail
