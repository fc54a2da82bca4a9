// The rules of products of matrices. With a vector, a product is a function and a sum, and needs none.
#pragma once

#include <weft/ops/rewrites/derivatives/algebra.hpp>

namespace weft::detail {

class Products {
 public:
  static constexpr void forward(Algebra& algebra, const Entry& entry, Deltas operands, Deltas results) {
    for (const int i : {0, 1}) {
      if (!operands[i].exists()) continue;
      Edge factors[] = {entry.operands[0], entry.operands[1]};
      factors[i] = algebra.widened(operands[i].edge, factors[i]);
      const Edge term = (entry.rule == Rule::outer ? outer : product)(algebra.graph, factors[0], factors[1]);
      results[0] = algebra.plus(results[0], operands[i].with(term));
    }
  }

  static constexpr void backward(Algebra& algebra, const Entry& entry, Deltas operands, Deltas results) {
    Graph& graph = algebra.graph;
    const Edge a = entry.operands[0], b = entry.operands[1], result = entry.results[0];
    const auto along = [&](AxisSet summed) { return algebra.exact(results[0].edge, result, summed); };
    const bool is_outer = entry.rule == Rule::outer;
    if (operands[0].is_wanted) {
      // A view of a sparse matrix would be dense.
      const Edge cotangent = along(is_outer || graph.has_sparse ? the_columns : 0);
      operands[0] =
          results[0].with(is_outer ? product(graph, b, cotangent.transposed())
                                   : product(graph, cotangent, stretched(algebra, b, cotangent).transposed()));
    }
    if (operands[1].is_wanted) operands[1] = results[0].with((is_outer ? product : outer)(graph, a, along(the_rows)));
  }

 private:
  static constexpr Edge product(Graph& graph, Edge rows, Edge side) {
    return graph.matmul(rows, side, facts_of<MatmulTerm>, facts_of<Sum>);
  }

  /// It sums over all the axes of the rows.
  static constexpr Edge outer(Graph& graph, Edge a, Edge b) {
    if (a.is_matrix() && b.is_matrix()) return product(graph, a.transposed(), b);
    return graph.copy({.op = Op::outer, .type = graph.type(a), .axes = matrix_axes, .function = facts_of<Sum>},
                      {{a, b}, 2});
  }

  /// A side matrix with as many columns as the cotangent, which a single column of its own may have been broadcast to.
  static constexpr Edge stretched(Algebra& algebra, Edge side, Edge cotangent) {
    if (!contains(algebra.sources.beyond(cotangent, side), last_axis)) return side;
    Graph& graph = algebra.graph;
    const Edge view =
        graph.window(side, last_axis, graph.integer(0), graph.length(cotangent, the_columns), for_broadcast);
    return noted(graph, {Rule::weighted}, view, {side});
  }
};

}  // namespace weft::detail
