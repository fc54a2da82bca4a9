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
  constexpr PossibleCuts(const Graph& graph, std::span<const Given> arguments) {
    int n = 0;  // nvcc cannot evaluate it as part of the loop.
    for (const Node& node : graph.nodes)
      axes_[n++] = node.op == Op::array ? of_argument(node, arguments[node.value]) : infer(node);
  }

  constexpr CutAxis operator[](Term result) const {
    const unsigned axes = of(result.edge);
    return axes == 0 ? CutAxis::none : axes == 1U << (max_rank - result.rank) ? CutAxis::first : CutAxis::any;
  }

 private:
  // A set of the six axes has a bit for each.
  static constexpr unsigned columns = 1U << last_axis, rows = columns >> 1;

  static constexpr unsigned of_argument(const Node& node, Given given) {
    if (given.cut == CutAxis::none) return 0;
    const unsigned axes = given.cut == CutAxis::first ? 1 : (1U << given.rank) - 1;
    return axes << ((node.cols ? max_rank : last_axis) - given.rank);
  }

  constexpr unsigned of(Edge e) const {
    const unsigned axes = axes_[e.node];
    return e.flipped ? (axes & ~(rows | columns)) | (axes & rows) << 1 | (axes & columns) >> 1 : axes;
  }

  constexpr unsigned infer(const Node& node) const {
    unsigned axes = 0;
    for (int i = 0; i < node.arity; ++i) axes |= of(node.in[i]);
    switch (node.op) {
      case Op::length:
      case Op::total:
        return 0;
      case Op::along:
      case Op::slice:
      case Op::window:
      case Op::join:
        return axes & ~columns;
      case Op::across:
        return axes & columns;
      case Op::product:
      case Op::outer:
        return (of(node.in[0].flip(node.op == Op::outer)) & ~columns) | (of(node.in[1]) & columns);
      case Op::permute: {
        unsigned moved = 0;
        for (int axis = 0; axis < max_rank; ++axis) moved |= (axes >> Permutation{node.value}[axis] & 1) << axis;
        return moved;
      }
      default:
        return axes;
    }
  }

  unsigned axes_[Graph::capacity]{};
};

}  // namespace weft::detail
