// Sweeps over all the columns of a row, and the steps that are one sweep each.
#pragma once

#include <weft/ops/schedules/streaming/cursor.hpp>

#include <cstdint>
#include <utility>

namespace weft::detail::streaming {

template <class I, class C>
WEFT_INLINE bool is_dense(const C& c) {
  if constexpr (I::kept || I::action == Action::load) return binding<I>(c).dense;
  return true;
}

template <class C, int... Swept>
WEFT_INLINE bool all_dense([[maybe_unused]] const C& c, Ids<Swept...>) {
  return (is_dense<At<C, Swept>>(c) && ...);
}

template <class I, class C>
WEFT_INLINE void prefetch_for([[maybe_unused]] const C& c, [[maybe_unused]] Index column) {
  if constexpr (I::width == Width::wide && I::by_row && I::pattern < 0 &&
                (I::action == Action::load || I::action == Action::store)) {
    using T = typename I::Element;
    if (I::action == Action::store && stores_uncached<T, C::pack> && binding<I>(c).uncached) return;
    const T* const next =
        row_of<I>(c) + (I::action == Action::load ? c.batch() * binding<I>(c).row_stride : 0) + column;
    WEFT_UNROLL
    for (int i = 0; i < C::pack * unroll; i += 64 / static_cast<int>(sizeof(T))) prefetch(next + i);
  }
}

/// While a CPU is in its longest sweep, memory brings in the rows that it will read and write next.
template <class C, int... Id>
WEFT_INLINE void prefetch_all(const C& c, Index column, Ids<Id...>) {
  (prefetch_for<At<C, Id>>(c, column), ...);
}

/// Fills in those values of a sweep that are computed, or else those that are read.
template <bool Computed, class C, class P, class Values, int... Swept>
WEFT_INLINE void evaluate_some([[maybe_unused]] C& c, [[maybe_unused]] P place, [[maybe_unused]] Values& values,
                               Ids<Swept...>) {
  (((At<C, Swept>::computes && !At<C, Swept>::kept) == Computed
        ? void(cell<Swept>(values) = evaluate<At<C, Swept>>(c, place, values))
        : void()),
   ...);
}

/// Visits several packs of `Size`, all of which are loaded before any is used, because the body may store.
template <class I, int Size, int FirstWay, class C, class Body, int... Swept, int... Way>
WEFT_INLINE void visit_unrolled(C& c, Index column, Body& body, Ids<Swept...> swept, Ids<Way...>) {
  using First = Place<Size, FirstWay>;
  const Index step = Index{c.lanes.size()} * Size;
  if constexpr (C::on_cpu) {
    const decltype(value_for<I>(c, First{}, swept)) values[] = {value_for<I>(c, First{column + Way * step}, swept)...};
    (body(Place<Size, FirstWay + Way>{column + Way * step}, values[Way]), ...);
    if constexpr (I::prefetches) prefetch_all(c, column, typename C::Steps::All{});
  } else {
    // A GPU issues no load from beyond a branch, such as that of a division.
    Cells<First::template Value, At<C, Swept>...> values[sizeof...(Way)];
    (evaluate_some<false>(c, First{column + Way * step}, values[Way], swept), ...);
    ((evaluate_some<true>(c, First{column + Way * step}, values[Way], swept),
      body(Place<Size, FirstWay + Way>{column + Way * step}, value_from<I, 0>(c, First{}, values[Way]))),
     ...);
  }
}

/// Calls body(place, value) over this lane's share of the columns [begin, end).
template <class I, class C, class Body>
WEFT_INLINE void sweep(C& c, Index begin, Index end, Body body) {
  constexpr int n = C::pack, rest = C::rest_size;
  const int lane = c.lanes.lane(), lanes = c.lanes.size();
  if (binding<I>(c).dense && all_dense(c, typename I::Sweep{})) {
    for (const Index stretch = Index{lanes} * n * unroll; begin + stretch <= end; begin += stretch)
      visit_unrolled<I, n, 0>(c, begin + Index{lane} * n, body, typename I::Sweep{},
                              std::make_integer_sequence<int, unroll>{});
    if constexpr (C::on_cpu && I::prefetches) {
      if (begin < end) prefetch_all(c, begin, typename C::Steps::All{});
    }
  }
  if constexpr (!C::on_cpu) {
    constexpr int ways = (n > 2 ? n : 2) * unroll;  // as many bytes in flight as with packs
    for (; begin + Index{lanes} * ways <= end; begin += Index{lanes} * ways)
      visit_unrolled<I, 1, unroll>(c, begin + lane, body, typename I::Sweep{}, std::make_integer_sequence<int, ways>{});
  }
  for (Index column = begin + Index{lane} * rest; column < end; column += Index{lanes} * rest) {
    const Place<rest> place{column, end - column < rest ? static_cast<int>(end - column) : rest};
    body(place, value_for<I>(c, place, typename I::Sweep{}));
  }
}

/// Reduces `Count` functions of I's sweep at once, term(place, value, i), into this lane's `states`.
template <class I, class Reducer = I, class C, int Count, class State, class Term>
WEFT_INLINE void reduce_own(C& c, State (&states)[Count], Index width, Term term) {
  using T = typename I::Element;
  constexpr int n = C::pack, ways = Count == 1 ? unroll : 1;
  const typename Reducer::Function merge;
  const T nothing = identity<Reducer, T>(c);
  const Index run = Index{c.lanes.size()} * n * unroll * 64;  // as much as is summed in T
  for (Index begin = 0; begin < width; begin += run) {
    Pack<T, n> whole[Count][ways];
    Pack<T, C::rest_size> rest[Count];
    WEFT_UNROLL
    for (int i = 0; i < Count * ways; ++i) {
      whole[i / ways][i % ways] = broadcast<n>(nothing);
      rest[i / ways] = broadcast<C::rest_size>(nothing);
    }
    sweep<I>(c, begin, width - begin < run ? width : begin + run, [&]<class P>(P place, const auto& value) {
      WEFT_UNROLL
      for (int i = 0; i < Count; ++i) {
        if constexpr (P::dense) {
          whole[i][P::way % ways] = map_vectors<T>(merge, whole[i][P::way % ways], term(place, value, i));
        } else {
          rest[i] = map_vectors<T>(merge, rest[i], keep_first(place.count, term(place, value, i), nothing));
        }
      }
    });
    WEFT_UNROLL
    for (int i = 0; i < Count; ++i) {
      WEFT_UNROLL
      for (int way = 1; way < ways; ++way) whole[i][0] = map_vectors<T>(merge, whole[i][0], whole[i][way]);
      if constexpr (C::rest_size == n) {
        states[i] = merge.accumulate(states[i], fold(merge, map_vectors<T>(merge, whole[i][0], rest[i])));
      } else {
        states[i] = merge.accumulate(states[i], merge(fold(merge, whole[i][0]), fold(merge, rest[i])));
      }
    }
  }
}

/// This lane's part of the reduction `Reducer` of I's sweep. If I is kept, the same sweep keeps it.
template <class I, class Reducer, class C>
WEFT_INLINE auto reduce_columns(C& c) {
  using State = typename Reducer::Function::template StateFor<typename I::Element>;
  State state[] = {identity<Reducer, State>(c)};
  auto* const row = I::kept ? row_of<I>(c) : nullptr;
  reduce_own<I, Reducer>(c, state, width<I>(c), [&]([[maybe_unused]] auto place, const auto& value, int) {
    if constexpr (I::kept) store_pack(row + place.column, value);
    return value;
  });
  return state[0];
}

/// Only aligned packs can be stored past the cache. Stores the columns before the first, and gives their number.
template <class I, class C, class T, class Store>
WEFT_INLINE Index write_head(C& c, const T* row, Store store) {
  const auto unaligned = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(row) / sizeof(T) % C::pack);
  const Place<C::pack> head{0, static_cast<int>(unaligned < width<I>(c) ? unaligned : width<I>(c))};
  if (head.count > 0) store(head, value_for<I>(c, head, typename I::Sweep{}));
  // The line that a later row ends in does go through the cache.
  if (binding<I>(c).row_stride % C::pack != 0 || unaligned > 0)
    prefetch(row + c.batch() * binding<I>(c).row_stride + width<I>(c));
  return head.count;
}

/// Stores the row, to its result or to scratch.
template <class I, class C>
WEFT_INLINE void write(C& c) {
  auto* const row = row_of<I>(c);
  if constexpr (I::width == Width::one) {
    if (c.lanes.lane() == 0) *row = scalar<input<I, 0>>(c);
  } else {
    constexpr bool may_bypass = C::on_cpu && !I::kept && stores_uncached<typename I::Element, C::pack>;
    const Index stride = binding<I>(c).col_stride;
    const auto store = [&]<class P>(P place, const auto& value) {
      if constexpr (may_bypass) {
        if (binding<I>(c).uncached && place.count == P::size) return store_uncached(row + place.column, value);
      }
      if constexpr (P::dense || I::kept) {  // Scratch is padded to whole packs.
        store_pack(row + place.column, value);
      } else {
        scatter(row + place.column * stride, stride, place.count, value);
      }
    };
    Index head = 0;
    if constexpr (may_bypass) head = binding<I>(c).uncached ? write_head<I>(c, row, store) : 0;
    sweep<I>(c, head, width<I>(c), store);
  }
}

/// Lines of partial results are padded to whole packs, so their tails need no care.
template <class I, class C>
WEFT_INLINE void accumulate_across(C& c) {
  using State = LongState<typename I::Element>;
  State* const line = partial_of<I>(c);
  sweep<I>(c, 0, width<I>(c), [&]<class P>(P place, const auto& value) {
    State* const at = line + place.column;
    store_pack(at, map_vectors<State>(typename I::Function{}, load_pack<P::size>(at), convert<State>(value)));
  });
}

}  // namespace weft::detail::streaming
