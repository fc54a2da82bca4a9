// The graph of a reproducible program. Each function gives way to its counterpart, and each NaN that is computed for a
// result becomes the same one. That comes after the lowering of sparse rows, which knows only the plain functions.
#pragma once

#include <weft/ops/reproducible/functions.hpp>
#include <weft/ops/reproducible/ordered.hpp>
#include <weft/ops/run/compiled.hpp>

#include <algorithm>
#include <cstdint>
#include <type_traits>

namespace weft::detail {

/// A function, and the greatest kind among its operands and its result.
struct Use {
  std::uint64_t key = 0;
  Kind kind = bools;

  static constexpr Use of(const Graph& graph, const Node& node) {
    Kind kind = kind_of(node.type);
    for (int i = 0; i < node.arity; ++i) kind = std::max(kind, kind_of(graph.type(node.in[i])));
    return {node.function.key, kind};
  }

  constexpr bool operator==(const Use&) const = default;
};

constexpr Edge with_one_nan(Graph& graph, Edge value) {
  const Type type = graph.type(value);
  const Node& source = graph.nodes[viewed_by(graph.nodes.items, value.node)];
  if (kind_of(type) < reals || source.op == Op::array || source.function.purpose == Purpose::binned_sum) return value;
  const Node& last = graph.nodes[value.node];
  const Edge wide = is_short_float(type) && last.op == Op::convert && graph.type(last.in[0]) == Type::float32
                        ? last.in[0].seen(value.map)
                        : graph.convert(value, held(type));
  return graph.convert(graph.map(facts_of<WithOneNan>, held(type), {{wide}, 1}), type);
}

template <class Source>
class WithCounterparts {
  static constexpr auto uses = [] {
    List<Use, 256> all;
    for (const Node& node : Source::graph.nodes) {
      if (node.function.key != 0) all.intern(Use::of(Source::graph, node));
    }
    return all;
  }();

  template <int U>
  using Plain = typename FunctionWith<uses[U].key>::Type;

  /// Nothing, for one that stays.
  template <int U, class F = typename Counterpart<Plain<U>, uses[U].kind>::type>
  static constexpr FunctionFacts replacement() {
    if constexpr (std::is_same_v<F, Plain<U>>) {
      return {};
    } else {
      return facts_of<F>;
    }
  }

  template <int... U>
  static constexpr Graph rewritten(Ids<U...>) {
    constexpr List<FunctionFacts, sizeof...(U)> replacements{{replacement<U>()...}};
    Graph graph = Source::graph;
    for (Node& node : graph.nodes) {
      if (node.function.key == 0) continue;
      const FunctionFacts& other =
          replacements[static_cast<int>(std::find(uses.begin(), uses.end(), Use::of(graph, node)) - uses.begin())];
      if (other.key == 0) continue;
      const bool is_term = node.function.purpose == Purpose::product_term;
      node.function = other;
      if (is_term) node.function.purpose = Purpose::product_term;
    }
    for (Write& write : graph.writes) write.edge = with_one_nan(graph, write.edge);
    return graph;
  }

 public:
  static constexpr Graph graph = rewritten(std::make_integer_sequence<int, uses.size>{});
  static_assert(
      !graph.nodes.overflowed,
      "weft::reproducible: a program has at most 2048 distinct operations, among them those that this adds; split "
      "it in two");
};

template <class Source, bool ByColumns>
struct Reproduced
    : WithCounterparts<
          std::conditional_t<Source::graph.has_sparse, Lowered<InOrder<Source>, ByColumns>, InOrder<Source>>> {};

}  // namespace weft::detail
