// How reductions and scans are recorded.
#pragma once

#include <weft/ops/functions/key.hpp>
#include <weft/ops/functions/reductions.hpp>
#include <weft/ops/trace/axes.hpp>
#include <weft/ops/trace/expr.hpp>
#include <weft/ops/trace/map.hpp>

#include <type_traits>

namespace weft::detail {

template <class R>
constexpr Type reduced_type(Type type, Type real) {
  if (std::is_same_v<R, Mean>) return as_quotient(type, real);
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

/// Reduces the last axis (Op::along), the first (Op::across), both keeping it with extent 1, or all (Op::total).
/// Without `NeedsElements`, the minimum or maximum of nothing is the identity, and no error.
template <class R, Op Over, bool NeedsElements = R::needs_elements>
struct Reduce {
  static constexpr bool needs_elements = NeedsElements;

  template <Type T, int Rank, unsigned A, Type Real>
  constexpr auto operator()(const Expr<T, Rank, A, Real>& x) const {
    RequireRows<Over == Op::total ? 1 : Rank>();
    constexpr Type given = reduced_type<R>(T, Real);
    constexpr Op op = Rank >= 2 ? Over : Op::total;
    constexpr unsigned axes = op == Op::along ? A & row_axis : op == Op::across ? A & col_axis : no_axes;
    using Result = Expr<given, Over == Op::total ? 0 : Rank, axes, Real>;
    Graph& graph = *x.graph;

    if constexpr (!reduces<R, T>) {
      return refused<Result>(graph);
    } else if constexpr (op == Op::across && Rank > 2) {
      const Permutation ends = Permutation().swap(max_rank - Rank, last_axis);
      return permuted<Rank>(Reduce<R, Op::along>{}(permuted<Rank>(x, ends)), ends);
    } else {
      const auto kind = op == Op::along ? Check::has_columns : op == Op::across ? Check::has_rows : Check::has_elements;
      if (NeedsElements) graph.checks.push({kind, R::name, x.term(), x.term()});
      const Edge edge = graph.reduce(op, key_of<R>, term_of(graph, x, computed(given)).edge);
      return Result{&graph, graph.convert(edge, held(given))};
    }
  }
};

/// The running reduction along the last axis.
template <class R>
struct Scan {
  template <Type T, int Rank, unsigned A, Type Real>
  constexpr auto operator()(const Expr<T, Rank, A, Real>& x) const {
    RequireRows<Rank>();
    constexpr Type given = reduced_type<R>(T, Real);
    using Result = Expr<given, Rank, A, Real>;
    Graph& graph = *x.graph;
    if (!reduces<R, T>) return refused<Result>(graph);
    Edge edge = rows_of(graph, x, computed(given)).edge;
    if (graph.has_cols(edge)) edge = graph.row_operation({.op = Op::scan, .cols = true, .function = key_of<R>}, {edge});
    return Result{&graph, graph.convert(edge.flip(Rank == 1), held(given))};
  }
};

}  // namespace weft::detail
