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
    return column < 0 ? typename I::Element{} : element<I, 0>(c, column);
  }
}

template <class I, class C>
WEFT_INLINE void pick_row(C& c) {
  auto* const row = row_of<I>(c);
  for (Index j = c.lanes.lane(), cols = binding<I>(c).cols; j < cols; j += c.lanes.size()) row[j] = picked<I>(c, j);
}

/// Each lane scans a few neighbouring columns, and the lanes then scan their totals.
template <class I, class C>
WEFT_INLINE void scan(C& c) {
  using T = typename I::Element;
  using State = LongState<T>;
  const typename I::Function merge;
  const Index cols = binding<I>(c).cols;
  T* const row = row_of<I>(c);
  State carry = identity<I, State>(c);
  for (Index begin = 0; begin < cols; begin += Index{c.lanes.size()} * unroll) {
    const Index first = begin + Index{c.lanes.lane()} * unroll;
    State running[unroll];
    WEFT_UNROLL
    for (int i = 0; i < unroll; ++i)
      running[i] = first + i < cols ? static_cast<State>(element<I, 0>(c, first + i)) : identity<I, State>(c);
    WEFT_UNROLL
    for (int i = 1; i < unroll; ++i) running[i] = merge(running[i - 1], running[i]);
    const State before = c.lanes.scan(carry, running[unroll - 1], merge);
    WEFT_UNROLL
    for (int i = 0; i < unroll; ++i) {
      if (first + i < cols) row[first + i] = static_cast<T>(merge(before, running[i]));
    }
  }
}

}  // namespace streaming
}  // namespace WEFT_SIMD
}  // namespace weft::detail
