// Equal values are one node, but may have different derivatives, as x and stop_gradient(x) do. An alias is another node
// with the same value. Once the derivatives are taken, aliases leave the graph.
#pragma once

#include <weft/ops/trace/expr.hpp>
#include <weft/ops/trace/tape.hpp>

#include <cstdint>

namespace weft::detail {

struct Alias : InnerFunction<0, Evaluation::simd> {
  static constexpr const char* name = "alias";
  template <class V>
  WEFT_INLINE V operator()(V x) const {
    return x;
  }
};

/// What tells the aliases of one value apart. The last two are each the first of many.
enum class Tag : std::uint64_t { stopped = 1, result, first_step, second_step, variable, gradient = 1ULL << 32 };

/// One of what lies in memory is a view, so that the graph treats both alike.
constexpr Edge alias(Graph& graph, Edge a, Tag tag = Tag::result, int number = 0) {
  const Node& of = graph.nodes[a.node];
  const bool is_view = of.is_in_memory();
  const Node node{.op = is_view ? Op::stored : Op::map,
                  .type = of.type,
                  .axes = of.axes,
                  .value = static_cast<std::uint64_t>(tag) + static_cast<std::uint64_t>(number),
                  .function = is_view ? FunctionFacts() : facts_of<Alias>,
                  .needs_whole_rows = !is_view && of.needs_whole_rows};
  return graph.copy(node, {{graph.own(a.node)}, 1}).seen(a.map);
}

constexpr bool is_alias(const Node& node) {
  return node.op == Op::stored ? node.value != 0 : node.function == facts_of<Alias>;
}

/// Such an alias stays, for its Check::folds.
constexpr bool is_gradient(const Node& node) {
  return is_alias(node) && node.value >= static_cast<std::uint64_t>(Tag::gradient);
}

/// `a`, as something that a derivative can be taken by.
constexpr Edge variable(Graph& graph, Edge a) {
  return noted(graph, {Rule::weighted}, alias(graph, a, Tag::variable, graph.nodes.size), {a});
}

/// `value`, which changes as the `model` does.
constexpr Edge with_derivative_of(Graph& graph, Edge value, Edge model) {
  return noted(graph, {Rule::weighted}, alias(graph, value), {model});
}

constexpr Edge stopped(Graph& graph, Edge x) {
  if (kind_of(graph.type(x)) < reals || graph.nodes[x.node].sparse || (graph.tape == nullptr && !graph.is_step))
    return x;
  // Steps that differ only in this must not become one function.
  const Operands twice{{x, x}, 2};
  const Edge same =
      graph.is_step ? graph.map(facts_of<InShapeOf>, graph.type(x), twice) : alias(graph, x, Tag::stopped);
  return noted(graph, {Rule::weighted}, same, {});
}

struct StopGradient {
  template <Traced X>
  constexpr X operator()(const X& x) const {
    return {x.graph, stopped(*x.graph, x.edge)};
  }
};

}  // namespace weft::detail
