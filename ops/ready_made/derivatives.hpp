// The derivatives of the ready-made operators, in closed form. Those of the steps that keep their values accurate would
// cost more, and overflow where the values do not.
//
// Each function here takes the operator's result and gives it back. An alias may stand for a value in between, of which
// only the shape and the change count.
#pragma once

#include <weft/ops/functions/reductions.hpp>
#include <weft/ops/trace/formula.hpp>

namespace weft::detail {

/// A derivative through complex values is refused later.
constexpr bool is_being_derived(const Graph& graph, Edge x) {
  return graph.tape != nullptr && kind_of(graph.type(x)) == reals;
}

constexpr Edge weighted(Graph& graph, Edge result, Edges operands, Edges weights) {
  return noted(graph, {Rule::weighted}, result, operands, weights);
}

/// dp = p (dx - sum(p dx))
constexpr Edge as_softmax(Graph& graph, Edge x, Edge value) {
  if (!is_being_derived(graph, x)) return value;
  const Formula p(graph, alias(graph, value));
  const Edge sum = alias(graph, graph.reduce(facts_of<Sum>, value, the_columns), Tag::first_step);
  const Edge centred = alias(graph, value, Tag::second_step);
  weighted(graph, centred, {x, weighted(graph, sum, {x}, {p.edge})}, {p.like(1).edge, p.like(-1).edge});
  return weighted(graph, p.edge, {centred}, {p.edge});
}

/// Of log(row_sum(e)), where e is exp(z).
constexpr Edge as_log_of_sum(Graph& graph, Edge z, Edge e, Edge value) {
  if (!is_being_derived(graph, z)) return value;
  const Formula p = Formula(graph, e) / Formula(graph, graph.reduce(facts_of<Sum>, e, the_columns));
  return weighted(graph, alias(graph, value), {z}, {as_softmax(graph, z, p.edge)});
}

constexpr Edge as_product(Graph& graph, Edge value, Edge a, Edge b) {
  return is_being_derived(graph, value) ? weighted(graph, alias(graph, value), {a, b}, {b, a}) : value;
}

/// Of y = r x with r = 1 / sqrt(share * row_sum(x x) + epsilon), or with a `mean` the same of x less that:
/// dy = r (dx - dmean + y dq) and dr = r r dq, where dq = -share * row_sum(y dx) - r depsilon / 2.
constexpr Edge as_scaled(Graph& graph, Edge x, Edge mean, Edge epsilon, Edge value, Edge factor, Formula share) {
  const Formula y(graph, alias(graph, value)), r = y.like(alias(graph, factor));
  const Edge sum = weighted(graph, alias(graph, factor, Tag::first_step), {x}, {y.edge});
  const Edge q =
      weighted(graph, alias(graph, factor, Tag::second_step), {sum, epsilon}, {(-share).edge, (r / -2).edge});
  weighted(graph, r.edge, {q}, {(r * r).edge});
  const Edge unscaled = alias(graph, value, Tag::first_step);
  weighted(graph, unscaled, {x, mean, q}, {y.like(1).edge, y.like(-1).edge, y.edge});
  return weighted(graph, y.edge, {unscaled}, {r.edge});
}

/// Of layer_norm if it `Centres`, and else of rms_norm. Their slope is `scale` times `factor`.
template <bool Centres, class X, class Epsilon, class Y, class Real>
constexpr Y as_norm(const X& x, const Epsilon& epsilon, const Y& y, const Real& scale, const Real& factor) {
  Graph& graph = *x.graph;
  if (!is_being_derived(graph, x.edge)) return y;
  const Formula r = Formula(graph, factor.edge) * Formula(graph, scale.edge);
  const Edge mean = Centres ? graph.reduce(facts_of<Mean>, graph.convert(x.edge, r.real), the_columns) : Edge();
  const Formula share = 1 / r.like(graph.length(x.edge, the_columns));
  return {&graph, as_scaled(graph, x.edge, mean, edge_if_traced(epsilon), y.edge, r.edge, share)};
}

/// Of x / scale / length.
constexpr Edge as_unit_vector(Graph& graph, Edge x, Edge value, Edge scale, Edge length) {
  if (!is_being_derived(graph, x)) return value;
  const Formula r = 1 / Formula(graph, length) / Formula(graph, scale);
  return as_scaled(graph, x, {}, {}, value, r.edge, r.like(1));
}

/// dv = 2 mean((x - mean(x)) dx), where x - mean(x) is (away - rest) / scale.
constexpr void note_variance(Graph& graph, Edge x, AxisSet over, Edge variance, Edge away, Edge rest = {},
                             Edge scale = {}) {
  const Formula given(graph, x), apart = rest.exists() ? given.like(away) - rest : given.like(away);
  const Edge deviation = alias(graph, scale.exists() ? (apart / scale).edge : apart.edge);
  weighted(graph, deviation, {x, graph.reduce(facts_of<Mean>, x, over)}, {given.like(1).edge, given.like(-1).edge});
  weighted(graph, variance, {x}, {(given.like(deviation) * (2 / given.like(graph.length(x, over)))).edge});
}

}  // namespace weft::detail
