// How the operations that reorder, add, drop or count axes are recorded.
#pragma once

#include <weft/ops/axis.hpp>
#include <weft/ops/trace/expr.hpp>

#include <cstddef>
#include <span>

namespace weft::detail {

/// The one of six axes that `number` names in an array of that rank, or no_axis.
constexpr int axis_named(Index number, int rank) {
  if (number < -rank || number >= rank) return no_axis;
  return static_cast<int>(number < 0 ? max_rank + number : max_rank - rank + number);
}

/// The same for several, in a program. A mistake is noted for a static_assert, and the trace goes on.
constexpr AxisSet axes_named(Graph& graph, std::span<const Index> numbers, int rank) {
  AxisSet axes = 0;
  for (const Index number : numbers) {
    const int axis = axis_named(number, rank);
    graph.has_bad_axis |= axis == no_axis;
    graph.has_repeated_axis |= axis != no_axis && contains(axes, axis);
    axes |= only(axis == no_axis ? last_axis : axis);
  }
  return axes;
}

template <int NewRank,
          unsigned NewOutline = (NewRank >= 2   ? a_matrix
                                 : NewRank == 1 ? a_row
                                                : a_cell),
          Type T, int Rank, unsigned A, Type Real>
constexpr auto rearranged(const Expr<T, Rank, A, Real>& x, AxisMap view = AxisMap::keeping()) {
  return Expr<T, NewRank, NewOutline, Real>{x.graph, x.edge.seen(view)};
}

/// Reverses the axes.
struct Transpose {
  template <Type T, int Rank, unsigned A, Type Real>
  constexpr auto operator()(const Expr<T, Rank, A, Real>& x) const {
    AxisMap reversed;
    for (int i = 0; i < Rank; ++i) reversed = reversed.with(max_rank - Rank + i, last_axis - i);
    constexpr unsigned outline = Rank > 2 ? a_matrix : Rank == 2 && (A == a_column || A == a_row) ? A ^ a_matrix : A;
    return rearranged<Rank, outline>(x, reversed);
  }
};

template <Type T, int Rank, unsigned A, Type Real, std::size_t Count>
constexpr auto permuted(const Expr<T, Rank, A, Real>& x, const Axes<Count>& order) {
  AxisMap view;
  const bool is_whole = axes_named(*x.graph, order.numbers, Rank) == axes_of_rank(Rank) && !x.graph->has_bad_axis;
  for (int i = 0; i < Rank && is_whole && Count == Rank; ++i)
    view = view.with(max_rank - Rank + i, axis_named(order.numbers[i], Rank));
  return rearranged<Rank>(x, view);
}

/// `x` with an axis of extent 1, which is that one of the result's.
template <Type T, int Rank, unsigned A, Type Real>
constexpr auto with_axis(const Expr<T, Rank, A, Real>& x, int axis) {
  const Expr<(is_weak(T) ? stored(T) : T), Rank, A, Real> array{x.graph, x.edge};
  return rearranged<Rank + 1>(array, AxisMap::moving(last_axis - Rank, axis));
}

/// `x[..., None]`.
template <Type T, int Rank, unsigned A, Type Real>
constexpr auto with_last_axis(const Expr<T, Rank, A, Real>& x) {
  return rearranged<Rank + 1, (A == a_cell ? a_cell : a_column)>(with_axis(x, last_axis));
}

/// `x` without `Count` axes, which have extent 1.
template <int Count, Type T, int Rank, unsigned A, Type Real>
constexpr auto without_axes(const Expr<T, Rank, A, Real>& x, AxisSet axes) {
  return rearranged<(Rank > Count ? Rank - Count : 0)>(x, AxisMap::packing(every_axis & ~axes));
}

/// `x[..., 0]`, for a last axis of extent 1.
template <Type T, int Rank, unsigned A, Type Real>
constexpr auto without_last_axis(const Expr<T, Rank, A, Real>& x) {
  constexpr unsigned outline = Rank > 2 ? a_matrix : Rank == 2 && A != a_cell ? a_row : a_cell;
  return rearranged<Rank - 1, outline>(without_axes<1>(x, the_columns));
}

/// Each element's row-major position among some axes.
struct Position {
  template <Type T, int Rank, unsigned A, Type Real>
  constexpr auto operator()(AxisSet counted, const Expr<T, Rank, A, Real>& x) const {
    return Expr<Type::count, Rank, A, Real>{x.graph, x.graph->index(x.edge, counted)};
  }
};

/// The number of elements on some axes, as a host integer.
template <Type T, int Rank, unsigned A, Type Real>
constexpr auto length_of(const Expr<T, Rank, A, Real>& x, AxisSet axes) {
  return Expr<Type::any_int, 0, a_cell, Real>{x.graph, x.graph->length(x.edge, axes)};
}

/// An `Operation`, which takes a set of axes before its operands, as a program on those.
template <class Operation, AxisSet Set>
struct OnAxes {
  template <class... X>
  constexpr auto operator()(const X&... x) const {
    return Operation{}(Set, x...);
  }
};

}  // namespace weft::detail
