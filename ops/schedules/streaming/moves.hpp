// The steps that move values between the columns of a row.
#pragma once

#include <weft/ops/schedules/streaming/cursor.hpp>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace streaming {

/// Column `j` of a slice, a join or a take.
template <class I, class C>
WEFT_INLINE typename I::Element picked(C& c, Index j) {
  const Index n = binding<I>(c).number;
  if constexpr (I::action == Action::slice) {
    return element<I, 0>(c, n + j);
  } else if constexpr (I::action == Action::join) {
    return j < n ? element<I, 0>(c, j) : element<I, 1>(c, j - n);
  } else {
    const Index column = column_named(element<I, 1>(c, j), n);
    const Index origin = Input<C, I, 0>::width == Width::wide ? c.skipped() : 0;
    return column < 0 ? typename I::Element{} : element<I, 0>(c, column - origin);
  }
}

template <class I, class C>
WEFT_INLINE void pick_row(C& c) {
  auto* const row = row_of<I>(c);
  for (Index j = c.lanes.lane(), cols = binding<I>(c).cols; j < cols; j += c.lanes.size())
    row[j * C::kept_stride] = picked<I>(c, j);
}

}  // namespace streaming
}  // namespace WEFT_SIMD
}  // namespace weft::detail
