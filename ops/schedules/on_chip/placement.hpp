// Where the values of a pass lie in a team's memory. One that is no longer needed makes room for others.
#pragma once

#include <weft/ops/bind/bound_pass.hpp>

#include <vector>

namespace weft::detail {

struct Placement {
  /// For tiles of that many rows. Those of an element-wise pass are squares.
  Placement(const BoundPass& pass, int rows);

  std::vector<Index> offsets;  // for each step, or -1
  Index bytes = 0;
};

}  // namespace weft::detail
