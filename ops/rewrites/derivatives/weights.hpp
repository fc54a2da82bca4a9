// The rules of element-wise functions and reductions. Each operand has a weight, which serves both directions: forwards
// its product with the tangent is summed where the result is shorter, and backwards where the operand is.
#pragma once

#include <weft/ops/rewrites/derivatives/algebra.hpp>
#include <weft/ops/rewrites/derivatives/moves.hpp>

#include <cstddef>

namespace weft::detail {

/// The partial derivatives of a function, or none, which is an error.
constexpr Operands partials(Graph& graph, const FunctionFacts& function, Edge result, Edges operands) {
  if (const int known = graph.tape->find(function); known >= 0)
    return graph.tape->partials(known)(graph, result, operands);
  graph.underivable = Underivable::function;
  return {};
}

/// For each element, the product of the others. It does not divide, so zeros and underflow do no harm.
constexpr Edge product_of_others(Algebra& algebra, Edge x, AxisSet over) {
  Graph& graph = algebra.graph;
  const Edge one = algebra.number(1, x);
  Delta others{one};
  for (int axis = last_axis; axis >= 0; --axis) {
    if (!contains(over, axis)) continue;
    const auto before = [&](Edge factors) {
      return shifted_in(graph, scanned(graph, facts_of<Prod>, factors, axis), axis, graph.integer(1), one);
    };
    others = algebra.times(others, before(x));
    others = algebra.times(others, flipped(graph, before(flipped(graph, x, axis)), axis));
    x = graph.reduce(facts_of<Prod>, x, only(axis));
  }
  return others.edge;
}

constexpr Edge weight_in_reduction(Algebra& algebra, const Entry& entry) {
  Graph& graph = algebra.graph;
  const Formula x = algebra.formula(entry.operands[0]), result = x.like(entry.results[0]);
  const AxisSet over = x.edge.axes() & ~result.edge.axes();
  if (entry.function.purpose == Purpose::sum)
    return entry.function.counts ? (1 / x.like(graph.length(x.edge, over))).edge : x.like(1).edge;
  if (entry.function == facts_of<Prod>) return product_of_others(algebra, x.edge, over);
  if (entry.function.purpose == Purpose::extreme) {
    const Formula is_extreme = x == result;
    const Formula count = x.like(algebra.summed(graph.convert(is_extreme.edge, x.real), over));
    // Nothing equals a NaN, which then goes to all.
    return where(is_extreme || count == 0, count / (count * count), 0).edge;
  }
  graph.underivable = Underivable::function;
  return {};
}

struct Weights {
  static constexpr void forward(Algebra& algebra, const Entry& entry, Deltas operands, Deltas results) {
    const Operands weights = of(algebra, entry);
    for (int i = 0; i < weights.size; ++i) {
      const Edge operand = entry.operands[i];
      const AxisSet over = operand.axes() & ~entry.results[0].axes();
      const Delta term = times(algebra, entry, operands[i], weights[i], over != 0 ? operand : Edge());
      if (term.exists()) results[0] = algebra.plus(results[0], term.with(algebra.summed(term.edge, over)));
    }
  }

  static constexpr void backward(Algebra& algebra, const Entry& entry, Deltas operands, Deltas results) {
    const Operands weights = of(algebra, entry);
    const Edge result = entry.results[0];
    for (int i = 0; i < weights.size; ++i) {
      if (!operands[i].is_wanted) continue;
      const bool broadcasts = algebra.falls_short(entry.operands[i], result);
      operands[i] = times(algebra, entry, results[0], weights[i], broadcasts ? result : Edge());
    }
  }

 private:
  static constexpr Operands of(Algebra& algebra, const Entry& entry) {
    if (entry.rule == Rule::map) return partials(algebra.graph, entry.function, entry.results[0], entry.operands);
    if (entry.rule == Rule::reduce) return {{weight_in_reduction(algebra, entry)}, 1};
    Operands weights;
    for (std::size_t i = 0; i < entry.operands.size(); ++i)
      weights.push(entry.further.empty() ? algebra.number(1, entry.results[0]) : entry.further[i]);
    return weights;
  }

  /// With a `shape`, it has a term for each element of that. The change is widened first, since the weight may be
  /// sparse.
  static constexpr Delta times(Algebra& algebra, const Entry& entry, Delta change, Edge weight, Edge shape) {
    change.is_masked |= entry.function == facts_of<MaskedProduct>;
    const Delta term = algebra.times(change, weight, entry.function);
    if (!term.exists() || !shape.exists() || !algebra.falls_short(term.edge, shape)) return term;
    return algebra.times(change.with(algebra.widened(change.edge, shape)), weight, entry.function);
  }
};

}  // namespace weft::detail
