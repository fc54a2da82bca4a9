// Running reductions along a row.
#pragma once

#include <weft/ops/schedules/streaming/segments.hpp>
#include <weft/ops/schedules/streaming/sweeps.hpp>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace streaming {

/// A CPU scans a few columns by themselves, so that only one merge in those waits for the one before.
template <class I, class C, class State>
WEFT_INLINE void scan_in_order(C& c, State carry) {
  const typename I::Function merge;
  const Index cols = width<I>(c);
  auto* const row = row_of<I>(c);
  const auto next = [&](Index column) { return static_cast<State>(element<I, 0>(c, column)); };
  Index first = 0;
  for (; first + unroll <= cols; first += unroll) {
    State running[unroll] = {next(first)};
    WEFT_UNROLL
    for (int i = 1; i < unroll; ++i) running[i] = merge(running[i - 1], next(first + i));
    WEFT_UNROLL
    for (int i = 0; i < unroll; ++i) row[first + i] = static_cast<typename I::Element>(merge(carry, running[i]));
    carry = merge(carry, running[unroll - 1]);
  }
  for (; first < cols; ++first) row[first] = static_cast<typename I::Element>(carry = merge(carry, next(first)));
}

/// A GPU's lanes each hold a few packs, and scan their totals. `To` is the scan, or the store that it does itself.
template <class I, class To, class C, class State>
WEFT_INLINE void scan_on_lanes(C& c, State carry) {
  using T = typename I::Element;
  constexpr int n = C::pack;
  const typename I::Function merge;
  const Index cols = width<I>(c), stride = binding<To>(c).col_stride;
  const bool loads_packs = all_dense(c, typename I::Sweep{}), stores_packs = binding<To>(c).dense;
  const int span = c.lanes.scan_span(), lane = c.lanes.lane(), own = ((lane & -span) * (unroll - 1) + lane) * n;
  T* const row = row_of<To>(c);
  for (Index begin = 0; begin < cols; begin += Index{c.lanes.size()} * unroll * n) {
    const auto column_of = [&](int way) { return begin + own + way * span * n; };
    const bool is_whole = column_of(unroll - 1) + n <= cols;
    Pack<T, n> values[unroll];
    if (loads_packs && is_whole) {
      WEFT_UNROLL
      for (int way = 0; way < unroll; ++way)
        values[way] = value_for<I>(c, Place<n, 0>{column_of(way)}, typename I::Sweep{});
    } else {
      WEFT_UNROLL
      for (int i = 0; i < unroll * n; ++i) {
        const Index column = column_of(i / n) + i % n;
        values[i / n].set(i % n, column < cols ? element<I, 0>(c, column) : identity<I, T>(c));
      }
    }

    State before[unroll];
    WEFT_UNROLL
    for (int i = 0; i < unroll * n; ++i) {
      const auto value = static_cast<State>(values[i / n][i % n]);
      before[i / n] = i % n == 0 ? value : merge(before[i / n], value);
    }
    const State total = c.lanes.scan(before, identity<I, State>(c), merge);
    if (part_in_launch<I>(c) == Part::chains) carry = chain_segments<I>(c, total);

    WEFT_UNROLL
    for (int way = 0; way < unroll; ++way) {
      State running = merge(carry, before[way]);
      WEFT_UNROLL
      for (int i = 0; i < n; ++i)
        values[way].set(i, static_cast<T>(running = merge.accumulate(running, values[way][i])));
      if (c.idle && To::id != I::id) continue;
      if (stores_packs && is_whole) {
        store_pack(row + column_of(way), values[way]);
      } else {
        WEFT_UNROLL
        for (int i = 0; i < n; ++i) {
          if (column_of(way) + i < cols) row[(column_of(way) + i) * stride] = values[way][i];
        }
      }
    }
    carry = merge(carry, total);
  }
}

template <class I, class C>
WEFT_INLINE void scan(C& c) {
  auto carry = identity<I, StateOf<I>>(c);
  if constexpr (C::Steps::can_be_split) {
    const Part part = part_in_launch<I>(c);
    if (part == Part::combines) return void(combine_segments<I>(c));
    if (part == Part::takes) carry = states_of<I>(c)[c.segment];
    if (part == Part::offers) {
      // Not in blocks of the elements' own type, whose rounding would show as a step from one segment to the next.
      StateOf<I> states[C::pack];
      for (auto& state : states) state = carry;
      sweep<I>(c, 0, width<I>(c), [&]<class P>(P place, const auto& value) {
        WEFT_UNROLL
        for (int i = 0; i < P::size; ++i) {
          if (P::dense || i < place.count) states[i] = I::Function::accumulate(states[i], value[i]);
        }
      });
      for (const auto& state : states) carry = I::Function::merge(carry, state);
      carry = c.lanes.reduce(carry, typename I::Function{});
      if (c.lanes.lane() == 0) states_of<I>(c)[c.segment] = carry;
      return;
    }
  }
  if constexpr (C::on_cpu) {
    scan_in_order<I>(c, carry);
  } else {
    scan_on_lanes<I, At<C, (I::reducer >= 0 ? I::reducer : I::id)>>(c, carry);
  }
}

}  // namespace streaming
}  // namespace WEFT_SIMD
}  // namespace weft::detail
