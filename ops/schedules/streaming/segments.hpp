// How the segments of a split row tell each other their partial results. ../split/schedule.hpp has the plan.
#pragma once

#include <weft/backends/relay.hpp>
#include <weft/ops/schedules/streaming/cursor.hpp>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace streaming {

template <class I, class C>
WEFT_INLINE Part part_in_launch([[maybe_unused]] const C& c) {
  if constexpr (C::Steps::can_be_split) return binding<I>(c).part;
  return Part::whole;
}

/// Those of the current row for the reduction or scan I: one for each segment, and then the whole row's.
template <class I, class Item = StateOf<I>, class C>
WEFT_INLINE Item* states_of(const C& c) {
  return reinterpret_cast<Item*>(c.frame.shared + binding<I>(c).number) + c.row * (binding<I>(c).depth + 1);
}

/// Gives the state of the whole row. Of a scan, each segment's becomes that of all before it.
template <class I, class C>
WEFT_INLINE auto combine_segments(C& c) {
  using State = StateOf<I>;
  const typename I::Function merge;
  State* const states = states_of<I>(c);
  const Index count = binding<I>(c).depth;
  State all = identity<I, State>(c);
  if constexpr (I::action == Action::scan) {
    for (Index first = 0; first < count; first += c.lanes.size()) {
      const Index s = first + c.lanes.lane();
      State before[] = {s < count ? states[s] : identity<I, State>(c)};
      const State total = c.lanes.scan(before, identity<I, State>(c), merge);
      if (s < count) states[s] = merge(all, before[0]);
      all = merge(all, total);
    }
  } else {
    for (Index s = c.lanes.lane(); s < count; s += c.lanes.size()) all = merge(all, states[s]);
    all = c.lanes.reduce(all, merge);
  }
  if (c.lanes.lane() == 0) states[count] = all;
  return all;
}

/// Gives the state of all segments before this one, whose own is `total`, as soon as the other groups have theirs.
///
/// The order of the merges depends on nothing but the segment's number, so every run gives the same bits. Segments go
/// in runs of one for each lane. The last of a run tells the state so far, and the others only their own.
template <class I, class C, class State>
WEFT_INLINE State chain_segments(C& c, State total) {
  const typename I::Function merge;
  Relay<State>* const relays = states_of<I, Relay<State>>(c);
  const int lane = c.lanes.lane(), last = c.lanes.size() - 1, place = static_cast<int>(c.segment % c.lanes.size());
  if (lane == 0 && place < last) relays[c.segment].send(total);
  const Index awaited = c.segment - 1 - lane;
  State before = lane <= place && awaited >= 0 ? relays[awaited].receive() : identity<I, State>(c);
  before = c.lanes.reduce(before, merge);
  if (lane == 0 && place == last) relays[c.segment].send(merge(before, total));
  return before;
}

}  // namespace streaming
}  // namespace WEFT_SIMD
}  // namespace weft::detail
