// How reductions and scans are recorded.
#pragma once

#include <weft/ops/functions/reductions.hpp>
#include <weft/ops/trace/axes.hpp>
#include <weft/ops/trace/expr.hpp>
#include <weft/ops/trace/map.hpp>

#include <type_traits>

namespace weft::detail {

template <class R>
constexpr Type reduced_type(Type type, Type real) {
  if (!R::template takes<std::int64_t>) return as_quotient(type, real);
  if (R::needs_elements || kind_of(type) > integers || type >= Type::count) return type;
  return type == Type::boolean ? Type::count : is_unsigned(type) ? Type::uint64 : Type::int64;
}

/// Whether the reduction takes that type. If not, it does not compile.
template <class R, Type T>
inline constexpr bool reduces = takes_kind<(R::needs_elements ? Accepts::ordered : Accepts::numbers), kind_of(T)>();

template <int Rank>
struct RequireRows {
  static_assert(Rank > 0, "weft: row_*, col_* and the other operations on rows need an array, not a scalar");
};

/// Reduces some axes, and keeps them with extent 1. Without `NeedsElements`, the minimum or maximum of nothing is the
/// identity, and no error.
template <class R, bool NeedsElements = R::needs_elements>
struct Reduce {
  template <Type T, int Rank, unsigned A, Type Real>
  constexpr auto operator()(AxisSet over, const Expr<T, Rank, A, Real>& x) const {
    constexpr Type given = reduced_type<R>(T, Real);
    using Result = Expr<given, Rank, A, Real>;
    Graph& graph = *x.graph;
    if constexpr (!reduces<R, T>) {
      return refused<Result>(graph);
    } else {
      if (NeedsElements) graph.checks.push({Check::has_elements, R::name, x.term(), x.term(), over});
      const Edge terms = term_of(graph, x, computed(given)).edge, edge = graph.reduce(facts_of<R>, terms, over);
      // The graph may take the axes one by one, but equal extremes share alike on all.
      if (R::needs_elements) noted(graph, {.rule = Rule::reduce, .function = facts_of<R>}, edge, {terms});
      return Result{&graph, graph.convert(edge, held(given))};
    }
  }
};

/// Such a `Reducer` as a program on the last axis, or on the first.
template <class Reducer, bool OnLast = true>
struct AtEnd {
  template <Type T, int Rank, unsigned A, Type Real>
  constexpr auto operator()(const Expr<T, Rank, A, Real>& x) const {
    RequireRows<Rank>();
    constexpr unsigned outline = Rank < 2 ? a_cell : OnLast ? A & a_column : Rank == 2 ? A & a_row : a_matrix;
    return rearranged<Rank, outline>(Reducer{}(only(OnLast || Rank == 0 ? last_axis : max_rank - Rank), x));
  }
};

/// A `Reducer` that takes its `Count` axes away.
template <class Reducer, int Count>
struct Dropping {
  template <class... X>
  constexpr auto operator()(AxisSet over, const X&... x) const {
    return without_axes<Count>(Reducer{}(over, x...), over);
  }
};

constexpr Edge scanned(Graph& graph, const FunctionFacts& reduction, Edge x, int axis) {
  if (!x.has(axis)) return x;
  return graph.row_operation({.op = Op::scan, .axes = the_columns, .function = reduction}, {x}, frame_along(x, axis));
}

/// The running reduction along one axis.
template <class R>
struct Scan {
  template <Type T, int Rank, unsigned A, Type Real>
  constexpr auto operator()(AxisSet along, const Expr<T, Rank, A, Real>& x) const {
    RequireRows<Rank>();
    constexpr Type given = reduced_type<R>(T, Real);
    using Result = Expr<given, Rank, A, Real>;
    Graph& graph = *x.graph;
    if (!reduces<R, T>) return refused<Result>(graph);
    learn_derivative<R>(graph);
    const Edge edge = scanned(graph, facts_of<R>, term_of(graph, x, computed(given)).edge, highest_of(along));
    return Result{&graph, graph.convert(edge, held(given))};
  }
};

}  // namespace weft::detail
