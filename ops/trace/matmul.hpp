// How matrix products are recorded.
#pragma once

#include <weft/backends/math.hpp>
#include <weft/ops/functions/reductions.hpp>
#include <weft/ops/trace/axes.hpp>
#include <weft/ops/trace/map.hpp>

namespace weft::detail {

/// The multiplication inside a matmul. Unlike `*`, it may be contracted with the sum that takes it.
struct MatmulTerm : Function<Accepts::numbers, Gives::common, Evaluation::simd> {
  static constexpr const char* name = "matmul";
  template <class V>
  WEFT_INLINE V operator()(V a, V b) const {
    return math::times(a, b);
  }
};

struct Matmul {
  template <class A, class B>
  constexpr auto operator()(const A& a, const B& b) const {
    using Left = Facts<A>;
    using Right = Facts<B>;
    static_assert(Left::rank > 0 && Right::rank > 0, "weft::matmul takes no scalars; scale with *");
    static_assert(Right::rank <= 2, "weft::matmul: the right operand must be a vector or a matrix");
    constexpr Type real = real_of<A, B>, given = promote({Left::type, Right::type}, real);
    constexpr int rank = Left::rank + Right::rank - 2;
    constexpr unsigned rows = Left::rank >= 2 ? Left::axes & row_axis : no_axes;
    constexpr unsigned cols = Right::rank == 2 ? Right::axes & col_axis : no_axes;
    Graph& graph = graph_of(a, b);

    if constexpr (Left::rank == 0 || Right::rank == 0 || Right::rank > 2) {
      return refused<Expr<given, std::max(Left::rank, Right::rank), both_axes, real>>(graph);
    } else {
      // A vector on the left is a row, and so is the result.
      const Term left = rows_of(graph, a, computed(given)), right = term_of(graph, b, computed(given));
      graph.checks.push({Check::contraction, "matmul", left, right});
      const Edge product = graph.matmul(left.edge, right.edge, key_of<MatmulTerm>, key_of<Sum>);
      const Edge edge = graph.convert(product.flip(Left::rank == 1), held(given));
      if constexpr (Left::rank > 2 && Right::rank == 1) {
        return without_last_axis(Expr<given, Left::rank, row_axis, real>{&graph, edge});
      } else {
        return Expr<given, rank, (rank >= 2 || rows == no_axes ? rows | cols : col_axis), real>{&graph, edge};
      }
    }
  }
};

}  // namespace weft::detail
