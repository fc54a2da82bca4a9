// Conversions on the host that tell when a value is lost.
#pragma once

#include <weft/core/detail/element_type.hpp>

#include <cstddef>

namespace weft::detail {

/// Contiguous elements on the host.
struct Elements {
  std::byte* data;
  ElementType type;
  int size;
};

/// Converts `count` elements. Gives the position of the first whose value the new type does not have, or -1.
Index convert_exactly(const Elements& to, const Elements& from, Index count);

}  // namespace weft::detail
