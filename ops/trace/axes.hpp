// How the operations that reorder, add, drop or count axes are recorded.
#pragma once

#include <weft/ops/trace/expr.hpp>

namespace weft::detail {

/// `x`, of rank 3 or more before or after, as a view with other axes.
template <int NewRank, Type T, int Rank, unsigned A, Type Real>
constexpr auto permuted(const Expr<T, Rank, A, Real>& x, const Permutation& from) {
  return Expr<T, NewRank, both_axes, Real>{x.graph, x.graph->permute(x.edge, Rank, from, NewRank)};
}

/// Reverses the axes.
struct Transpose {
  template <Type T, int Rank, unsigned A, Type Real>
  constexpr auto operator()(const Expr<T, Rank, A, Real>& x) const {
    if constexpr (Rank > 2) {
      Permutation reversed;
      for (int i = 0; i < Rank / 2; ++i) reversed.swap(max_rank - Rank + i, last_axis - i);
      return permuted<Rank>(x, reversed);
    } else {
      constexpr unsigned swapped = Rank == 2 && (A == row_axis || A == col_axis) ? A ^ both_axes : A;
      return Expr<T, Rank, swapped, Real>{x.graph, x.edge.flip(Rank == 2)};
    }
  }
};

/// `x[..., None]`.
template <Type T, int Rank, unsigned A, Type Real>
constexpr auto with_last_axis(const Expr<T, Rank, A, Real>& x) {
  using Result = Expr<T, Rank + 1, A == no_axes ? no_axes : row_axis, Real>;
  return Result{x.graph,
                Rank < 2 ? x.edge : x.graph->permute(x.edge, Rank, Permutation::moving(0, last_axis), Rank + 1)};
}

/// `x[..., 0]`, for a last axis of extent 1.
template <Type T, int Rank, unsigned A, Type Real>
constexpr auto without_last_axis(const Expr<T, Rank, A, Real>& x) {
  if constexpr (Rank > 2) {
    return permuted<Rank - 1>(x, Permutation::moving(last_axis, 0));
  } else {
    constexpr unsigned axes = Rank == 2 && A != no_axes ? col_axis : no_axes;
    return Expr<T, Rank - 1, axes, Real>{x.graph, x.edge};
  }
}

/// Each element's position.
template <Counting By>
struct Position {
  template <Type T, int Rank, unsigned A, Type Real>
  constexpr auto operator()(const Expr<T, Rank, A, Real>& x) const {
    static_assert(By != Counting::rows || Rank == 2, "weft::row_index takes a matrix");
    static_assert(By != Counting::columns || Rank > 0, "weft::col_index takes no scalar");
    return Expr<Type::count, Rank, A, Real>{x.graph, x.graph->index(x.edge, Rank < 2 ? Counting::rows : By)};
  }
};

}  // namespace weft::detail
