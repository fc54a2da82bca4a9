// Arithmetic on tangents and cotangents.
//
// Either may be shorter than its value, and then broadcasts to it. A cotangent may also be longer, on an axis where the
// value's extent turns out to be 1, and then stands for its sum along that axis. So no program pays for a reduction
// that few calls need, and those calls make it last, on the gradient. Where that is too late, a check sends them to the
// program with folds.
#pragma once

#include <weft/ops/functions/reductions.hpp>
#include <weft/ops/rewrites/derivatives/extent_sources.hpp>
#include <weft/ops/trace/map.hpp>
#include <weft/ops/trace/matmul.hpp>

#include <span>

namespace weft::detail {

/// A product in which 0 times anything is 0, so that what a choice has dropped adds no NaN.
struct MaskedProduct : Function<Accepts::ordered, Gives::common, Evaluation::simd, 3, zero_of_either> {
  static constexpr const char* name = "masked_product";
  template <class V>
  WEFT_INLINE V operator()(V a, V b) const {
    return math::select(math::either(math::equal(a, V{}), math::equal(b, V{})), V{}, math::rounded_product(a, b));
  }
};

/// As InShapeOf, for operands of one type.
struct Widen : InnerFunction<0, Evaluation::simd> {
  static constexpr const char* name = "widen";
  template <class V>
  WEFT_INLINE V operator()(V value, V) const {
    return value;
  }
};

WEFT_DERIVATIVE(MaskedProduct, y, x);
WEFT_DERIVATIVE(Widen, 1);
WEFT_DERIVATIVE(Alias, 1);

/// How often broadcasting repeats each of so many elements, to give that many.
struct Copies : InnerFunction<1> {
  static constexpr const char* name = "copies";
  Index operator()(Index own, Index all) const { return own == 0 || all == 0 ? 1 : all / own; }
};

/// A tangent or a cotangent. Without an edge it is zero.
struct Delta {
  Edge edge{};
  bool is_masked = false;  // a choice has set some of it to 0
  bool is_wanted = false;  // of an operand, in a sweep backwards

  constexpr bool exists() const { return edge.exists(); }
  constexpr bool has_dropped() const { return is_masked || !exists(); }
  constexpr Delta with(Edge other) const { return {other, is_masked}; }
};

using Deltas = std::span<Delta>;

class Algebra {
 public:
  constexpr explicit Algebra(Graph& of) : graph(of), sources(of) {
    learn_derivative<Alias>(graph);
    learn_derivative<Choose>(graph);
    learn_derivative<InShapeOf>(graph);
    learn_derivative<MatmulTerm>(graph);
    learn_derivative<Prod>(graph);
    learn_derivative<Widen>(graph);
  }

  Graph& graph;
  ExtentSources sources;

  constexpr Formula formula(Edge e) const { return {graph, e}; }

  /// In the type in which that value is held.
  constexpr Edge number(double value, Edge like) const { return formula(like).like(value).edge; }
  constexpr Edge or_zero(Delta change, Edge like) const { return change.exists() ? change.edge : number(0, like); }

  /// Whether `value` might have to be broadcast to the shape of `like`.
  constexpr bool falls_short(Edge value, Edge like) {
    return (like.axes() & ~value.axes()) != 0 || sources.beyond(like, value) != 0;
  }

  constexpr Edge widened(Edge value, Edge like) {
    if (!falls_short(value, like)) return value;
    const Type type = graph.type(value);
    return graph.map(facts_of<Widen>, type, {{value, graph.convert(outline(like), type)}, 2});
  }

  /// A cotangent, widened to its value. On those axes it is no longer than that.
  constexpr Edge exact(Edge cotangent, Edge value, AxisSet axes) {
    const Edge whole = widened(cotangent, value);
    const AxisSet doubtful = sources.beyond(whole, value) & axes;
    if (doubtful == 0) return whole;
    if (graph.folds) return folded(cotangent, value);
    graph.checks.push(
        {Check::unbroadcast, "the derivative", {whole, max_rank}, {shape_of(graph, value), max_rank}, doubtful});
    graph.has_gradients = true;
    return whole;
  }

  constexpr Edge summed(Edge terms, AxisSet over) const { return graph.reduce(facts_of<Sum>, terms, over); }

  /// Without a weight it is zero. A `function` other than Multiply is for the terms of a matmul.
  constexpr Delta times(Delta change, Edge weight, const FunctionFacts& function = facts_of<Multiply>) {
    if (!change.exists() || !weight.exists() || is_literal(graph, weight, 0)) return {};
    if (is_literal(graph, weight, 1)) return change;
    const Formula x = formula(change.edge);
    if (is_literal(graph, weight, -1)) {
      const Node& earlier = graph.nodes[x.edge.node];
      return change.with(earlier.function == facts_of<Negate> ? earlier.in[0].seen(x.edge.map) : (-x).edge);
    }
    const Node& node = graph.nodes[weight.node];
    if (node.function == facts_of<Choose> && is_literal(graph, node.in[2], 0)) {
      const Delta taken = times(change, node.in[1].seen(weight.map));
      return taken.exists() ? Delta{where(x.like(node.in[0].seen(weight.map)), taken.edge, 0).edge, true} : Delta();
    }
    const Formula factor = x.like(graph.convert(weight, x.real));
    if (x.is(1)) return change.with(factor.edge);
    if (change.is_masked) return change.with(Formula::of<MaskedProduct>(x, factor).edge);
    return change.with((function == facts_of<MatmulTerm> ? Formula::of<MatmulTerm>(x, factor) : x * factor).edge);
  }

  /// Of two tangents, or of cotangents that are equally long.
  constexpr Delta plus(Delta a, Delta b) const {
    if (!a.exists() || !b.exists()) return a.exists() ? a : b;
    return {(formula(a.edge) + formula(b.edge)).edge, a.is_masked || b.is_masked};
  }

  /// Of two cotangents of `value`.
  constexpr Delta joined(Delta a, Delta b, Edge value) {
    if (!a.exists() || !b.exists()) return plus(a, b);
    // An extent of 1 may have been broadcast to a different length for each.
    const AxisSet of_a = sources.beyond(a.edge, b.edge, value), of_b = sources.beyond(b.edge, a.edge, value);
    if (const AxisSet axes = graph.folds ? of_a | of_b : of_a & of_b; axes != 0) {
      a.edge = exact(a.edge, value, axes);
      if (graph.folds) b.edge = exact(b.edge, value, axes);
    }
    const Edge first = spread(a.edge, b.edge, value), second = spread(b.edge, a.edge, value);
    return plus(a.with(first), b.with(second));
  }

  /// The gradient by `argument`, in that type, from its cotangent.
  constexpr Edge gradient(Edge cotangent, Edge argument, Type type) {
    if (argument.axes() == 0) return cotangent;
    if (graph.folds) return graph.convert(exact(cotangent, argument, every_axis), type);
    const Edge terms = graph.convert(widened(cotangent, argument), type), like = shape_of(graph, argument);
    const AxisSet doubtful = sources.beyond(terms, argument);
    const Edge result = alias(graph, terms, Tag::gradient, graph.checks.size);
    graph.checks.push({Check::folds, "the gradient", {result, max_rank}, {like, max_rank}, doubtful});
    graph.has_gradients = true;
    return noted(graph, {Rule::gradient}, result, {terms}, {like});
  }

 private:
  /// Zeros in the shape of a value, which is not computed for them.
  constexpr Edge outline(Edge of) const { return graph.index(shape_of(graph, of), 0); }

  /// The terms are summed in place, so no other node may share theirs.
  constexpr Edge folded(Edge cotangent, Edge value) {
    const Type type = graph.type(cotangent);
    const Edge like = outline(value);
    const Edge terms = graph.map(facts_of<Widen>, type, {{cotangent, graph.convert(like, type)}, 2}, 1);
    const Edge shape = like.seen(terms.map.inverse());
    const Edge sums =
        graph.copy({.op = Op::fold, .type = type, .axes = shape.axes()}, {{graph.own(terms.node), shape}, 2});
    return noted(graph, {Rule::gradient}, sums.seen(terms.map), {terms}, {value});
  }

  /// Where `other` is longer than both, the sum will count the cotangent many times over. So each copy gets its share.
  constexpr Edge spread(Edge cotangent, Edge other, Edge value) {
    const AxisSet axes = sources.beyond(other, cotangent, value);
    if (axes == 0) return cotangent;
    const auto both = [&](Edge a, Edge b) { return graph.map(facts_of<InShapeOf>, Type::int64, {{a, outline(b)}, 2}); };
    const Edge own = both(outline(value), cotangent), all = both(own, other);
    graph.checks.push({Check::has_copies, "the derivative", {all, max_rank}, {own, max_rank}, axes});
    graph.has_gradients = true;
    const Formula x = formula(cotangent);
    return (x * (1 / x.like(host_integer<Copies>(graph, graph.length(own, axes), graph.length(all, axes))))).edge;
  }
};

}  // namespace weft::detail
