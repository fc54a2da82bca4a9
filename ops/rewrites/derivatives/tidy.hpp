// Takes out of a graph what only served to find its derivatives: the aliases, and the nodes that nothing needs.
#pragma once

#include <weft/ops/trace/alias.hpp>

#include <span>

namespace weft::detail {

class Tidying {
 public:
  /// It leaves the nodes before the `first` as they are, and renumbers the edges in `results`.
  static constexpr void run(Graph& graph, int first, std::span<Edge> results) {
    if (!graph.nodes.overflowed) Tidying(graph, first).rebuild(results);
  }

 private:
  constexpr Tidying(Graph& graph, int first) : graph_(graph), first_(first), end_(graph.nodes.size) {}

  /// The edges that lead into the nodes from elsewhere.
  template <class Visit>
  constexpr void for_each_root(std::span<Edge> results, Visit visit) {
    for (Edge& result : results) visit(result);
    for (Check& check : graph_.checks) visit(check.a.edge), visit(check.b.edge), visit(check.end);
    for (Guard& guard : graph_.guards)
      visit(guard.of.edge), visit(guard.least), visit(guard.greatest), visit(guard.positions_of);
    for (auto& known : graph_.known_positions) visit(known.position), visit(known.of);
    for (auto& known : graph_.known_joins) visit(known.whole), visit(known.join);
  }

  constexpr void rebuild(std::span<Edge> results) {
    for_each_root(results, [&](Edge e) { need(e); });
    for (int n = end_ - 1; n >= first_; --n) {
      for (int i = 0; i < graph_.nodes[n].arity && is_needed_[n]; ++i) need(graph_.nodes[n].in[i]);
    }
    graph_.drop_from(first_);
    for (int n = first_; n < end_; ++n) {
      if (is_needed_[n]) renamed_[n] = add_again(graph_.nodes[n]);
    }
    for_each_root(results, [&](Edge& e) { rename(e); });
  }

  constexpr void need(Edge e) {
    if (e.exists()) is_needed_[e.node] = true;
  }

  constexpr void rename(Edge& e) const {
    if (e.node >= first_) e.node = renamed_[e.node];
  }

  constexpr int add_again(Node node) {
    Operands in;
    for (int i = 0; i < node.arity; ++i) rename(node.in[i]), in.push(node.in[i]);
    // A move can leave an alias whose axes are in another order than its operand's.
    const bool goes = is_alias(node) && !is_gradient(node) && in[0].map == AxisMap::keeping(node.axes);
    return goes ? in[0].node : graph_.copy(node, in).node;
  }

  Graph& graph_;
  int first_, end_;
  bool is_needed_[Graph::capacity]{};
  int renamed_[Graph::capacity]{};
};

}  // namespace weft::detail
