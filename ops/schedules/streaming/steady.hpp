// Finds the columns of a row in which no shift meets an end. trends.hpp tells why.
#pragma once

#include <weft/ops/schedules/streaming/cursor.hpp>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace streaming {

template <class C, class Sweep>
inline constexpr bool can_settle = false;
template <class C, int... Swept>
inline constexpr bool can_settle<C, Ids<Swept...>> = (is_settled<At<C, Swept>, C, Place<1, unroll, true>> || ...);

/// Notes what step S is from the `first` column on, and tells whether that holds up to the `last`.
template <class S, class C, class Values>
WEFT_INLINE bool settle([[maybe_unused]] C& c, [[maybe_unused]] Index column, [[maybe_unused]] Values& first,
                        [[maybe_unused]] Values& last) {
  if constexpr (TrendOf<C, S>::is_steady) {
    return (scalar<S::id>(c) = cell<S::id>(first)[0]) == cell<S::id>(last)[0];
  } else if constexpr (TrendOf<C, S>::fetch_source >= 0) {
    const Index address = cell<input<S, 0>>(first)[0], stride = bytes_between<S>(c);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    cell<S::id>(c.rows) = reinterpret_cast<typename S::Element*>(address - column * stride);
    return address < end_of_addresses && (!C::on_cpu || stride == Index{sizeof(typename S::Element)});
  } else {
    return true;
  }
}

/// The most columns within `columns` that it finds, or none at their end. They start a whole number of packs in.
template <class C, int... Swept>
WEFT_INLINE Share find_steady(C& c, Share columns, Ids<Swept...>) {
  constexpr int unit = C::rest_size;
  // A GPU's thread has a short piece of the row, which mostly has no end.
  Index margin = C::on_cpu && (TrendOf<C, At<C, Swept>>::is_steady || ...) ? unit : 0;
  for (; 2 * margin < columns.last - columns.first; margin = margin == 0 ? unit : 2 * margin) {
    const Share inner{columns.first + margin, columns.last - margin};
    Cells<Place<1>::Value, At<C, Swept>...> first, last;
    (fill<At<C, Swept>>(c, Place<1>{inner.first}, first, typename At<C, Swept>::Inputs{}), ...);
    (fill<At<C, Swept>>(c, Place<1>{inner.last - 1}, last, typename At<C, Swept>::Inputs{}), ...);
    if ((settle<At<C, Swept>>(c, inner.first, first, last) && ...)) return inner;
  }
  return {columns.last, columns.last};
}

}  // namespace streaming
}  // namespace WEFT_SIMD
}  // namespace weft::detail
