// The functions that read and sum by indices in the data.
#pragma once

#include <weft/ops/call/on_axes.hpp>
#include <weft/ops/trace/gather.hpp>
#include <weft/ops/trace/scatter.hpp>

#include <tuple>

namespace weft {

/// `take(x, indices, axis)` has the axes of the indices in place of that one. An index outside it, a negative one too,
/// is a RangeError, so the call waits for a pass that checks them.
template <class... A>
requires detail::TakesAxis<2, A...>
constexpr auto take(const A&... arguments) {
  return detail::on_axes<detail::Take<detail::ClippedIndex, true>>("weft::take", arguments...);
}

/// `take(x, indices, axis, weft::OutOfRange::clip)`, or `::wrap`, checks nothing and never waits.
template <class... A>
requires detail::TakesAxisAnd<OutOfRange, 2, A...>
constexpr auto take(const A&... arguments) {
  if (std::get<const OutOfRange&>(std::tie(arguments...)) == OutOfRange::clip)
    return detail::on_axes<detail::Take<detail::ClippedIndex>>("weft::take", arguments...);
  return detail::on_axes<detail::Take<detail::WrappedIndex>>("weft::take", arguments...);
}

/// `searchsorted(sorted, x)` counts, for each element of `x`, those of the ascending vector that are less. NaN is last.
template <class... A>
requires detail::Takes<2, A...>
constexpr auto searchsorted(const A&... arguments) { return detail::Fused<detail::SearchSorted>{}(arguments...); }

/// `interp(x, points, values)` joins the values at the ascending points by straight lines, and keeps the first and the
/// last beyond them. As in NumPy, the result has double precision.
template <class... A>
requires detail::Takes<3, A...>
constexpr auto interp(const A&... arguments) { return detail::Fused<detail::Interp>{}(arguments...); }

/// `segment_sum(values, ids, n)` adds each `values[i, ...]` to `result[ids[i], ...]`, and drops those whose id is
/// outside [0, n). The ids may have several of the values' first axes. The bits do not depend on the order of the
/// values.
template <class... A>
requires detail::Takes<3, A...>
constexpr auto segment_sum(const A&... arguments) { return detail::Fused<detail::SegmentSum>{}(arguments...); }

/// `bincount(ids, n)` tells how often each of 0 to n - 1 is among the ids.
template <class... A>
requires detail::Takes<2, A...>
constexpr auto bincount(const A&... arguments) { return detail::Fused<detail::SegmentSum>{}(arguments...); }

}  // namespace weft
