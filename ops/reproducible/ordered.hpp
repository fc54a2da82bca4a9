// Rewrites, at compile time, the reductions that have no state whose result is the same in any order.
//
// A product of reals goes through its factors one after another, and complex sums become real ones. A mean is of all
// elements, since a sample would depend on the ranks.
#pragma once

#include <weft/ops/elementwise.hpp>
#include <weft/ops/trace/recurrence.hpp>

namespace weft::detail {

class Sequencing {
 public:
  constexpr explicit Sequencing(const Graph& old) : renamed_(old.nodes.size) {
    for (int n = 0; n < old.nodes.size; ++n) renamed_[n] = rewritten(old.nodes[n]);
    for (Check check : old.checks) {
      for (Edge* e : {&check.a.edge, &check.b.edge, &check.end}) *e = renamed(*e);
      graph.checks.push(check);
    }
    for (Guard guard : old.guards) {
      for (Edge* e : {&guard.of.edge, &guard.least, &guard.greatest, &guard.positions_of}) *e = renamed(*e);
      graph.guards.push(guard);
    }
    for (const Term result : old.results) graph.results.push({renamed(result.edge), result.rank});
    for (const Write write : old.writes) graph.writes.push({renamed(write.edge), write.result, write.is_part});
  }

  Graph graph;

 private:
  template <Type T>
  using Product =
      LoopBody<Ids<2>, BodyStep<0, BodyAction::parameter, T, void, 0>, BodyStep<1, BodyAction::parameter, T, void, 1>,
               BodyStep<2, BodyAction::compute, T, Multiply, 0, 0, 1>>;

  constexpr Edge renamed(Edge e) const { return e.exists() ? renamed_[e.node].seen(e.map) : e; }

  constexpr Edge rewritten(Node node) {
    node.function.samples = false;
    Operands in;
    for (int i = 0; i < node.arity; ++i) in.push(renamed(node.in[i]));
    const bool multiplies = kind_of(node.type) >= reals && node.function == facts_of<Prod>;
    if (!multiplies && (kind_of(node.type) != complexes || node.function.purpose != Purpose::sum))
      return graph.copy(node, in);
    const Edge value = graph.convert(multiplies ? product(node, in[0]) : sum_of_parts(node, in), node.type);
    if (value.map.is_plain()) return value;
    return graph.copy({.op = Op::map, .type = node.type, .axes = node.axes, .function = facts_of<Positive>},
                      {{value}, 1});
  }

  constexpr Edge running_product(Edge x, int axis) {
    const Type type = graph.type(x);
    const Note note{
        .axis = axis,
        .function = type == Type::float64 ? facts_of<Product<Type::float64>> : facts_of<Product<Type::complex128>>};
    Edge running;
    add_recurrence(graph, note, {{graph.convert(graph.integer(1), type), x}, 2}, {}, x, {&running, 1});
    return running;
  }

  /// Without that axis. A product with ones is exact in any order, and the last of no elements is 1.
  constexpr Edge last_along(Edge x, int axis) {
    const Edge length = graph.length(x, only(axis)), last = host_integer<Subtract>(graph, length, graph.integer(1));
    const Edge is_last = graph.map(facts_of<Equal>, Type::boolean, {{graph.index(x, only(axis)), last}, 2});
    const auto of_reals = [&](Edge reals) {
      return graph.reduce(facts_of<Prod>, where(Formula(graph, is_last, Type::float64), reals, 1).edge, only(axis));
    };
    if (graph.type(x) == Type::float64) return of_reals(x);
    const auto of_part = [&](const FunctionFacts& part) { return of_reals(graph.map(part, Type::float64, {{x}, 1})); };
    const Edge re = of_part(facts_of<RealPart>), im = of_part(facts_of<ImaginaryPart>);
    return graph.map(facts_of<FromParts>, Type::complex128,
                     {{re, where(Formula(graph, length, Type::float64) > 0, im, 0).edge}, 2});
  }

  constexpr Edge product(const Node& node, Edge x) {
    x = graph.convert(x, long_type(node.type));
    if (node.op == Op::scan) return running_product(x, last_axis);
    for (int axis = last_axis; axis >= 0; --axis) {
      if (contains(node.over, axis) && x.has(axis)) x = last_along(running_product(x, axis), axis);
    }
    return x;
  }

  constexpr Edge sum_of_parts(Node node, const Operands& in) {
    const Type part = part_of(node.type);
    const bool has_factors = in.size == 2;
    node.type = has_factors ? Type::float64 : part;  // Two of the sums may nearly cancel.
    const auto of = [&](bool first_is_imaginary, bool second_is_imaginary = false) {
      Operands parts;
      for (const Edge whole : in) {
        const bool is_imaginary = parts.size == 0 ? first_is_imaginary : second_is_imaginary;
        const Edge taken = graph.map(is_imaginary ? facts_of<ImaginaryPart> : facts_of<RealPart>, part, {{whole}, 1});
        parts.push(graph.convert(taken, node.type));
      }
      return Formula(graph, graph.convert(graph.copy(node, parts), Type::float64));
    };
    const Formula re = has_factors ? of(false, false) - of(true, true) : of(false);
    const Formula im = has_factors ? of(false, true) + of(true, false) : of(true);
    return graph.map(facts_of<FromParts>, Type::complex128, {{re.edge, im.edge}, 2});
  }

  PerItem<Edge> renamed_;
};

/// A Source, as Trace is, with the rewritten graph.
template <class Source>
struct InOrder {
  static constexpr bool has_distributed_sparse = Source::has_distributed_sparse;
  static constexpr Graph graph = Sequencing(Source::graph).graph;
};

}  // namespace weft::detail
