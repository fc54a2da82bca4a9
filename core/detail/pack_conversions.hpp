// A host's conversions between floats and the 16-bit types, in SIMD. The way through double takes many times as long.
#pragma once

#include <weft/backends/walk.hpp>
#include <weft/core/detail/element_type.hpp>

namespace weft::detail {

/// Gives false, and does nothing, for other types or streams, or unless both are contiguous along the walk's first
/// axis.
bool convert_in_packs(const Stream& stream, const Walk& walk, ElementType to, ElementType from);

}  // namespace weft::detail
