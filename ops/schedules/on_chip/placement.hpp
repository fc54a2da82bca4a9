// Where the values of a pass lie in a team's memory. One that is no longer needed makes room for others.
#pragma once

#include <weft/ops/bind/bound_pass.hpp>

#include <vector>

namespace weft::detail {

struct Placement {
  /// For tiles of that many rows. Only those of an element-wise pass need the `columns`: others have whole rows.
  Placement(const BoundPass& pass, int tile_rows, int tile_columns);

  int rows, columns;
  std::vector<Index> offsets;  // for each step, or -1
  Index bytes = 0;
};

}  // namespace weft::detail
