// What is written for the results of a program.
//
// A result that joins values across their rows, or joins vectors, is never put together. Each part goes straight to its
// place, in whichever pass suits it.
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

constexpr void find_writes(Graph& graph) {
  for (int r = 0; r < graph.results.size; ++r) {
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
}

}  // namespace weft::detail
