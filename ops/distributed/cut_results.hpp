// Which results of a program may be cut between the ranks, as far as the types of its arguments tell. Those that cannot
// be are plain tensors. For the others, Splits decides at each call.
#pragma once

#include <weft/core/detail/distributed.hpp>
#include <weft/ops/graph/graph.hpp>

#include <span>

namespace weft::detail {

class PossibleCuts {
 public:
  struct Given {
    CutAxis cut;
    int rank;
  };

  /// Takes what is known of each argument.
  constexpr PossibleCuts(const Graph& graph, std::span<const Given> arguments) : axes_(graph.nodes.size) {
    int n = 0;  // nvcc cannot evaluate it as part of the loop.
    for (const Node& node : graph.nodes)
      axes_[n++] = node.op == Op::array ? of_argument(node, arguments[node.value]) : infer(node);
  }

  constexpr CutAxis operator[](Term result) const {
    const AxisSet axes = of(result.edge);
    return axes == 0 ? CutAxis::none : axes == only(max_rank - result.rank) ? CutAxis::first : CutAxis::any;
  }

 private:
  static constexpr AxisSet of_argument(const Node& node, Given given) {
    if (given.cut == CutAxis::none) return 0;
    return given.cut == CutAxis::first ? only(highest_of(node.axes) + 1 - given.rank) : node.axes;
  }

  constexpr AxisSet of(Edge e) const { return e.map.image_of(axes_[e.node]); }

  constexpr AxisSet infer(const Node& node) const {
    AxisSet axes = 0;
    for (int i = 0; i < (node.op == Op::index ? 1 : node.arity); ++i) axes |= of(node.in[i]);
    if (node.trims() || node.is_reversal()) return axes;
    switch (node.op) {
      case Op::length:
      case Op::stride:
      case Op::scatter:
        return 0;
      case Op::reduce:
      case Op::window:
        return axes & ~node.over;
      case Op::slice:
      case Op::join:
        return axes & the_rows;
      case Op::product:
      case Op::outer:
        return (of(node.in[0].transposed(node.op == Op::outer)) & the_rows) | (of(node.in[1]) & the_columns);
      default:
        return axes;
    }
  }

  PerItem<AxisSet> axes_;
};

}  // namespace weft::detail
