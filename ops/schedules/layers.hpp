// What every kernel does for totals that keep some axes of the rows, as `sum(x, Axes{0, 2})` does.
//
// Those axes are the fastest of the rows, so the rows go through all layers again and again. A group owns some places
// of each Domain::period, and with them the partial results of those numbers.
#pragma once

#include <weft/backends/lanes.hpp>
#include <weft/ops/bind/frame.hpp>
#include <weft/ops/plan/code.hpp>

namespace weft::detail {

/// Writes that partial result of step I, or else finishes it at that `offset` in the result.
template <class I, class PassFrame>
WEFT_INLINE void put_layer(const PassFrame& frame, Index number, Index offset, StateOf<I> state) {
  using T = typename I::Element;
  std::byte* const data = frame.bindings[I::slot].data;
  if (frame.finishes_layers) {
    reinterpret_cast<T*>(data)[offset] = static_cast<T>(I::Function::finish(state, frame.wide));
  } else {
    reinterpret_cast<StateOf<I>*>(data)[number] = state;
  }
}

/// The same with the state of one more row.
template <class I, class PassFrame>
WEFT_INLINE void add_to_layer(const PassFrame& frame, Index number, Index offset, StateOf<I> state) {
  const auto* const states = reinterpret_cast<const StateOf<I>*>(frame.bindings[I::slot].data);
  put_layer<I>(frame, number, offset, frame.finishes_layers ? state : I::Function::merge(states[number], state));
}

/// Starts a CPU thread's partial results for the totals `Id`. Then calls `body(rows, origin)` for its rows of each
/// period, which begins at the `origin`.
template <class PassCode, class Body, int... Id>
WEFT_INLINE void for_each_period(const FrameOf<PassCode>& frame, const SingleLane& lane, Ids<Id...>, Body body) {
  const Share own = even_share(frame.period, lane.group(), lane.groups());
  const auto start = [&]<class I>(I) {
    for (Index number = own.first; number < own.last && !frame.finishes_layers; ++number)
      put_layer<I>(frame, number, 0, I::Function::template init<StateOf<I>>());
  };
  (start(typename PassCode::template At<Id>{}), ...);
  const Index rows = frame.rows * frame.segments;
  for (Index origin = 0; origin + own.first < rows; origin += frame.period)
    body(Share{origin + own.first, origin + own.last < rows ? origin + own.last : rows}, origin);
}

}  // namespace weft::detail
