// How the segments of a split row tell each other their partial results. ../split/schedule.hpp has the plan.
#pragma once

#include <weft/backends/relay.hpp>
#include <weft/ops/schedules/streaming/cursor.hpp>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace streaming {

template <class I, class C>
WEFT_INLINE Duty part_in_launch([[maybe_unused]] const C& c) {
  if constexpr (C::Steps::can_be_split) return binding<I>(c).part;
  return Duty::whole;
}

/// Those of the current row for the reduction or scan I, or for that `column` of a product: one for each segment, and
/// then the whole row's.
template <class I, class Item = StateOf<I>, class C>
WEFT_INLINE Item* states_of(const C& c, Index column = 0) {
  const Index line = I::action == Action::product ? c.row * binding<I>(c).cols + column : c.row;
  return reinterpret_cast<Item*>(c.frame.shared + binding<I>(c).number) + line * (binding<I>(c).depth + 1);
}

/// Gives the state of the whole row. Of a scan, each segment's becomes that of all before it.
template <class I, class C>
WEFT_INLINE auto combine_segments(C& c, Index column = 0) {
  using State = StateOf<I>;
  const typename I::Function merge;
  State* const states = states_of<I>(c, column);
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

/// The same for a step that no longer sweeps the row.
template <class I, class C>
WEFT_INLINE auto state_of_row(C& c, Index column = 0) {
  return part_in_launch<I>(c) == Duty::takes ? states_of<I>(c, column)[binding<I>(c).depth]
                                             : combine_segments<I>(c, column);
}

template <class I, class C>
WEFT_INLINE void take_reduction(C& c) {
  scalar<I::id>(c) = static_cast<typename I::Element>(I::Function::finish(state_of_row<I>(c), binding<I>(c).cols));
}

/// Ends the reduction I of a row or a segment, whose lanes have merged their states.
template <class I, class C, class State>
WEFT_INLINE void end_reduction(C& c, State state) {
  if (part_in_launch<I>(c) == Duty::offers) {
    if (c.lanes.lane() == 0) states_of<I>(c)[c.segment] = static_cast<StateOf<I>>(state);
  } else {
    scalar<I::id>(c) = static_cast<typename I::Element>(I::Function::finish(state, width<I>(c)));
  }
}

/// One group takes a segment of all rows, and so has that part of the partial lines of a sum across them to itself.
template <class I, class C>
WEFT_INLINE void start_segment([[maybe_unused]] C& c) {
  if constexpr (C::Steps::can_be_split) {
    if (!binding<I>(c).shared || c.row > 0) return;
    for (Index line = 0; line < binding<I>(c).depth; ++line) {
      StateOf<I>* const states = partial_of<I>(c) + line * binding<I>(c).row_stride;
      for (Index j = c.lanes.lane(); j < c.frame.wide; j += c.lanes.size())
        states[j] = I::Function::template init<StateOf<I>>();
    }
    c.lanes.sync();
  }
}

template <class C>
WEFT_INLINE void take_ticket(C& c) {
  // If nvcc knew the address to be the same in all lanes, it would have them wait for the ticket at once.
  std::uint64_t* const count = reinterpret_cast<std::uint64_t*>(c.frame.shared) + opaque(c.lanes.lane());
  if (c.lanes.lane() == 0 && c.ticket < 0) c.ticket = static_cast<Index>(next_ticket(count));
}

/// The number of the next segment that no other team has taken, for a launch that chains them.
template <class C>
WEFT_INLINE Index next_segment(C& c) {
  take_ticket(c);
  const Index ticket = c.lanes.lane() == 0 ? c.ticket : 0;
  c.ticket = -1;
  return c.lanes.reduce(ticket, Sum{});
}

/// Memory would idle while a team waits, so it brings a later segment into the cache.
template <class C, int... Id>
WEFT_INLINE void prefetch_segment(const C& c, Ids<Id...>) {
  const auto ask = [&]<class I>(I) {
    if constexpr (I::action == Action::load && I::width == Width::wide) {
      if (binding<I>(c).col_stride == 1)
        prefetch_stretch(row_of<I>(c) + c.frame.ahead * c.frame.wide, static_cast<int>(c.frame.wide));
    }
  };
  if (c.segment + c.frame.ahead < c.frame.segments - 1) (ask(At<C, Id>{}), ...);
}

/// Gives the state of all segments before this one, whose own is `total`, as soon as the other groups have theirs.
///
/// The order of the merges depends on nothing but the segment's number, so every run gives the same bits. Segments go
/// in runs of one for each lane, which are a power of two. The last of a run tells the state so far, and the others
/// only their own.
template <class I, class C, class State>
WEFT_INLINE State chain_segments(C& c, State total) {
  const typename I::Function merge;
  Relay<State>* const relays = states_of<I, Relay<State>>(c);
  const int lane = c.lanes.lane(), last = c.lanes.size() - 1, place = static_cast<int>(c.segment) & last;
  if (lane == 0 && place < last) relays[c.segment].send(total);
  if (lane == last) prefetch_segment(c, typename C::Steps::All{});
  const Index awaited = c.segment - 1 - lane;
  State before = lane <= place && awaited >= 0 ? relays[awaited].receive() : identity<I, State>(c);
  before = c.lanes.reduce(before, merge);
  if (lane == 0 && place == last) relays[c.segment].send(merge(before, total));
  take_ticket(c);  // It would otherwise wait behind the stores.
  return before;
}

}  // namespace streaming
}  // namespace WEFT_SIMD
}  // namespace weft::detail
