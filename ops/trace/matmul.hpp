// How matrix products are recorded.
#pragma once

#include <weft/backends/math.hpp>
#include <weft/ops/functions/reductions.hpp>
#include <weft/ops/trace/axes.hpp>
#include <weft/ops/trace/map.hpp>

#include <algorithm>
#include <bit>

namespace weft::detail {

/// The multiplication inside a matmul. Unlike `*`, it may be contracted with the sum that takes it.
struct MatmulTerm : Function<Accepts::numbers, Gives::common, Evaluation::simd, 1, zero_of_either> {
  static constexpr const char* name = "matmul";
  static constexpr Purpose purpose = Purpose::product_term;
  template <class V>
  WEFT_INLINE V operator()(V a, V b) const {
    return math::times(a, b);
  }
};

WEFT_DERIVATIVE(MatmulTerm, y, x);

struct Matmul {
  template <class A, class B>
  constexpr auto operator()(const A& a, const B& b) const {
    using Left = Facts<A>;
    using Right = Facts<B>;
    static_assert(Left::rank > 0 && Right::rank > 0, "weft::matmul takes no scalars; scale with *");
    constexpr bool has_stacks = Left::rank >= 2 && Right::rank > 2;
    constexpr int most = std::max(Left::rank, Right::rank);
    static_assert(!has_stacks || most < max_rank, "weft::matmul: with a stack on the right, both have at most 5 axes");
    constexpr Type real = real_of<A, B>, given = promote({Left::type, Right::type}, real);
    Graph& graph = graph_of(a, b);

    if constexpr (Left::rank == 0 || Right::rank == 0 || (has_stacks && most == max_rank)) {
      return refused<Expr<given, most, a_matrix, real>>(graph);
    } else {
      const Term left = term_of(graph, a, computed(given)), right = term_of(graph, b, computed(given));
      graph.checks.push({Check::contraction, "matmul", left, right, only(Right::rank == 1 ? last_axis : rows_axis)});
      if (has_stacks) graph.checks.push({Check::broadcast, "matmul", left, right, every_axis & ~matrix_axes});

      // A vector on the left is a row, and one on the right a column. The result lacks what they gained.
      const Edge product = has_stacks ? of_stacks(graph, left.edge, right.edge)
                                      : graph.matmul(left.edge, right.edge.transposed(Right::rank == 1),
                                                     facts_of<MatmulTerm>, facts_of<Sum>);
      constexpr AxisSet gained = (Left::rank == 1 ? only(rows_axis) : 0) | (Right::rank == 1 ? the_columns : 0);
      constexpr int rank = std::max(most, 2) - std::popcount(gained);
      constexpr unsigned rows = Left::rank >= 2 ? Left::outline & a_column : a_cell;
      constexpr unsigned cols = Right::rank >= 2 ? Right::outline & a_row : a_cell;
      constexpr unsigned outline = Right::rank > 2 || (Left::rank > 2 && Right::rank == 1) ? a_matrix
                                   : rank >= 2 || rows == a_cell                           ? rows | cols
                                                                                           : a_row;
      const Edge edge = graph.convert(product, held(given)).seen(AxisMap::packing(every_axis & ~gained));
      return Expr<given, rank, outline, real>{&graph, edge};
    }
  }

 private:
  /// The sum over k of a[..., i, None, k] * b[..., None, k, j].
  static constexpr Edge of_stacks(Graph& graph, Edge a, Edge b) {
    const Operands factors{
        {a.seen(AxisMap::moving(0, rows_axis)), b.transposed().seen(AxisMap::moving(0, rows_axis - 1))}, 2};
    const Edge terms = graph.map(facts_of<MatmulTerm>, graph.type(a), factors);
    return graph.reduce(facts_of<Sum>, terms, the_columns).seen(AxisMap::packing(the_rows));
  }
};

}  // namespace weft::detail
