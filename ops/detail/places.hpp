// Where the values of a call are, each in its node's own orientation.
#pragma once

#include <weft/ops/detail/matrix.hpp>
#include <weft/ops/detail/plan.hpp>
#include <weft/ops/detail/shapes.hpp>

#include <span>
#include <vector>

namespace weft::detail {

struct Places {
  const Shapes& shapes;
  std::span<const Argument> arguments;
  std::vector<Matrix> nodes;  // for the arguments, all that is stored, and the views of those
  std::vector<Matrix> results;

  /// What a load reads or a step writes, in the pass's orientation.
  Matrix of(const Step& step) const {
    return (step.result >= 0 ? results[step.result] : nodes[step.source.node]).flip(step.source.flipped);
  }
};

}  // namespace weft::detail
