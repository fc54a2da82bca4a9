// How the operations that pick and join columns are recorded.
#pragma once

#include <weft/ops/graph/host_integer.hpp>
#include <weft/ops/trace/reduce.hpp>

#include <algorithm>
#include <cstdint>

namespace weft::detail {

struct Columns {
  template <Type T, int Rank, unsigned A, Type Real, class First, class Last>
  constexpr auto operator()(const Expr<T, Rank, A, Real>& x, const First& first, const Last& last) const {
    RequireRows<Rank>();
    constexpr bool on_host = Facts<First>::type == Type::any_int && Facts<Last>::type == Type::any_int;
    constexpr bool real = Facts<First>::type == Type::any_float || Facts<Last>::type == Type::any_float;
    static_assert(!real,
                  "weft::columns: a bound is a real number, which a division such as n / 2 always gives in a program; "
                  "divide outside it, and pass the integer as an argument");
    static_assert(on_host || real, "weft::columns: the bounds must be integers on the host, not arrays");
    using Result = Expr<T, Rank, A, Real>;
    Graph& graph = *x.graph;
    if (!on_host) return refused<Result>(graph);

    const Edge from = rows_of(x).edge;
    const Edge begin = term_of(graph, first, Type::int64).edge, end = term_of(graph, last, Type::int64).edge;
    for (const Edge bound : {begin, end})
      graph.has_bad_bound |= !host_integer(graph.nodes.items, bound, [](std::uint64_t) { return 0; });
    const Node &lower = graph.nodes[begin.node], &upper = graph.nodes[end.node], &source = graph.nodes[from.node];
    const bool single = lower.op == Op::literal && upper.op == Op::literal && upper.value - lower.value == 1;
    const Op op = source.op == Op::array || source.is_view() ? Op::window : Op::slice;
    const Edge edge = graph.row_operation({.op = op, .cols = !single}, {from, begin, end});
    graph.checks.push({Check::within_columns, "columns", {from, Rank}, {edge, Rank}});
    return Result{&graph, edge.flip(Rank == 1)};
  }
};

struct Hstack {
  template <class... X>
  constexpr auto operator()(const X&... x) const {
    constexpr int rank = std::max({1, Facts<X>::rank...});
    static_assert(((Facts<X>::rank == rank || Facts<X>::rank == 0) && ...),
                  "weft::hstack takes arrays of one rank, and scalars; make a vector a column with per_row(y)");
    constexpr Type real = real_of<X...>, given = promote({Facts<X>::type...}, real);
    Graph& graph = graph_of(x...);
    (require_fit(graph, "hstack", x, given), ...);

    Edge joined;
    Term first_array;
    for (const Term part : {rows_of(graph, x, held(given))...}) {
      if (part.rank > 0 && first_array.rank > 0) graph.checks.push({Check::same_rows, "hstack", first_array, part});
      if (first_array.rank == 0) first_array = part;
      joined = joined.node < 0 ? part.edge : graph.row_operation({.op = Op::join, .cols = true}, {joined, part.edge});
    }
    constexpr unsigned axes = ((Facts<X>::axes & row_axis) | ... | col_axis);
    constexpr Type type = is_weak(given) ? stored(given) : given;
    return Expr<type, rank, axes, real>{&graph, joined.flip(rank == 1)};
  }
};

/// Has the call check, before it writes anything, that the int64 `indices` name columns of `x`.
constexpr void guard_indices(Graph& graph, const char* operation, Term x, Edge indices, bool wraps) {
  Guard guard{
      operation, x, graph.reduce(Op::total, key_of<Min>, indices), graph.reduce(Op::total, key_of<Max>, indices),
      wraps,     {}};
  for (const auto& known : graph.known_positions) {
    if (known.position.node == indices.node) guard.positions_of = known.of;
  }
  graph.guards.push(guard);
}

/// take_along_row, for a caller that checks the shapes and the indices.
template <Type T, int Rank, unsigned A, Type Real, class I>
constexpr auto take_unchecked(const Expr<T, Rank, A, Real>& x, const I& indices) {
  Graph& graph = *x.graph;
  const Term from = rows_of(x), at = rows_of(graph, indices, Type::int64);
  const Edge edge = graph.row_operation({.op = Op::take, .cols = graph.has_cols(at.edge)}, {from.edge, at.edge});
  return Expr<T, Rank, (A & row_axis) | Facts<I>::axes, Real>{&graph, edge.flip(Rank == 1)};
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

    const Term from = rows_of(x), at = rows_of(graph, indices, Type::int64);
    graph.checks.push({Check::rows_broadcast, "take_along_row", from, at});
    guard_indices(graph, "take_along_row", from, at.edge, true);
    return take_unchecked(x, indices);
  }
};

}  // namespace weft::detail
