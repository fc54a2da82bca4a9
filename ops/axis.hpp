// Names the axis that a reduction takes away.
#pragma once

#include <weft/backends/spaces.hpp>

#include <concepts>

namespace weft {

/// As in NumPy, 0 is the first axis and -1 the last: `sum(x, weft::Axis{0})`.
struct Axis {
  template <std::integral I>
  constexpr explicit Axis(I axis) : number(static_cast<Index>(axis)) {}

  Index number;
};

}  // namespace weft
