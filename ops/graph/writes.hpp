// What is written for the results of a program.
//
// Most results that join values are never put together. Each part goes straight to its place, in whichever pass suits
// it. A gradient may be longer than its argument, where an extent of 1 was broadcast, and then the call sums it.
#pragma once

#include <weft/ops/graph/graph.hpp>

namespace weft::detail {

constexpr bool is_join(const Graph& graph, Edge e) { return graph.nodes[e.node].op == Op::join && e.map.is_plain(); }

/// The join that has the value of `e`, or else `e`.
constexpr Edge as_join(const Graph& graph, Edge e) {
  for (const auto& known : graph.known_joins) {
    if (known.whole.node == e.node) return known.join.seen(known.whole.map.inverse()).seen(e.map);
  }
  return e;
}

/// Adds the writes of the parts of `join`, in the type of that result, or gives false.
constexpr bool write_parts(Graph& graph, Edge join, bool is_choice, int result, int room) {
  List<Edge, Graph::max_writes> parts;  // last first
  Edge rest = join;
  for (; is_join(graph, rest) && parts.size + 1 < room; rest = graph.nodes[rest.node].in[0])
    parts.push(graph.nodes[rest.node].in[1]);
  parts.push(rest);

  // Whole rows are best written together, unless each part would have to be fetched at every place in them.
  bool has_own_rows = join.has_rows(), fetches_all = is_choice;
  for (const Edge part : parts) has_own_rows &= part.map.is_plain(), fetches_all &= part.has_cols();
  if ((has_own_rows && !fetches_all) || parts.size == 1) return false;
  for (int i = parts.size - 1; i >= 0; --i) {
    Edge part = parts[i];
    if (part.axes() == 0 && join.has_rows()) {
      const Edge layer = graph.window(join, last_axis, graph.integer(0), graph.integer(1));
      part = graph.map(facts_of<InShapeOf>, graph.type(part), {{part, graph.index(layer, 0)}, 2});
    }
    graph.writes.push({graph.convert(part, graph.type(graph.results[result].edge)), result, true});
  }
  return true;
}

/// Whether any node takes node `n`, or is a moved copy of it.
constexpr bool is_used(const Graph& graph, int n) {
  const Node& one = graph.nodes[n];
  for (int user = n + 1; user < graph.nodes.size; ++user) {
    const Node& node = graph.nodes[user];
    if (node.op == one.op && node.value == one.value) return true;
    for (int i = 0; i < node.arity; ++i) {
      if (node.in[i].node == n) return true;
    }
  }
  return false;
}

constexpr bool only_returns_gradient(const Graph& graph, const Check& check) {
  return check.kind == Check::folds && !is_used(graph, check.a.edge.node);
}

/// Adds the write of a result that is such a gradient, or gives false. The result takes the shape of its argument.
constexpr bool write_gradient(Graph& graph, int r) {
  Edge& result = graph.results[r].edge;
  for (const Check& check : graph.checks) {
    if (check.a.edge.node != result.node || !only_returns_gradient(graph, check)) continue;
    graph.writes.push({graph.nodes[result.node].in[0].seen(result.map), r});
    result = graph.convert(check.b.edge, graph.type(result)).seen(check.a.edge.map.inverse()).seen(result.map);
    return true;
  }
  return false;
}

constexpr void find_writes(Graph& graph) {
  for (int r = 0; r < graph.results.size; ++r) {
    if (graph.has_gradients && write_gradient(graph, r)) continue;
    Edge& result = graph.results[r].edge;
    const Node& last = graph.nodes[result.node];
    const Edge given = last.op == Op::convert ? last.in[0].seen(result.map) : result;
    const Edge joined = as_join(graph, given), whole = graph.own(joined.node);
    const int room = Graph::max_writes - graph.writes.size - (graph.results.size - r - 1);
    if (is_join(graph, whole) && !graph.nodes.overflowed &&
        write_parts(graph, whole, joined.node != given.node, r, room)) {
      result = graph.convert(joined, graph.type(result));
    } else {
      graph.writes.push({result, r});
    }
  }
  if (graph.has_gradients) graph.checks.drop_if([&](const Check& c) { return only_returns_gradient(graph, c); });
}

}  // namespace weft::detail
