// An element of a shape in braces.
#pragma once

#include <weft/backends/spaces.hpp>

#include <concepts>

namespace weft::detail {

/// Lets one list in braces mix integer types.
struct AnyExtent {
  template <std::integral I>
  constexpr AnyExtent(I extent) : value(static_cast<Index>(extent)) {}

  Index value;
};

}  // namespace weft::detail
