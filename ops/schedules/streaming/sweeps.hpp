// Sweeps over all the columns of a row, and the steps that are one sweep each.
#pragma once

#include <weft/ops/schedules/streaming/steady.hpp>

#include <utility>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace streaming {

template <class I, class C>
WEFT_INLINE bool is_dense(const C& c) {
  if constexpr (I::kept || I::action == Action::load) return binding<I>(c).dense;
  return true;
}

template <class C, int... Swept>
WEFT_INLINE bool all_dense([[maybe_unused]] const C& c, Ids<Swept...>) {
  return (is_dense<At<C, Swept>>(c) && ...);
}

/// Whether the sweep I can move whole packs.
template <class I, class C>
WEFT_INLINE bool sweeps_packs(const C& c) {
  return binding<I>(c).dense && all_dense(c, typename I::Sweep{});
}

template <class I>
inline constexpr bool is_prefetched = I::width == Width::wide&& I::moves_row&& I::pattern < 0;

template <class I, bool Wanted, class C>
WEFT_INLINE void find_row([[maybe_unused]] C& c) {
  if constexpr (Wanted) cell<I::id>(c.rows) = row_of<I>(c);
}

/// Works out the addresses that the sweep I needs. A CPU's compiler would do that anew for each few packs.
template <class I, class C, int... Swept, int... Id>
WEFT_INLINE void find_rows(C& c, Ids<Swept...>, Ids<Id...>) {
  (find_row<At<C, Swept>, (At<C, Swept>::kept || At<C, Swept>::action == Action::load)>(c), ...);
  (find_row<At<C, Id>, (I::prefetches && is_prefetched<At<C, Id>>)>(c), ...);
}

/// The sweeps that prefetch each take their part of the row.
template <class I, int Part, class C>
WEFT_INLINE void prefetch_for([[maybe_unused]] C& c, [[maybe_unused]] Index column) {
  if constexpr (is_prefetched<I>) {
    using T = typename I::Element;
    if (I::action == Action::store && stores_uncached<T, C::pack> && binding<I>(c).uncached) return;
    if (I::action == Action::load && c.frame.ahead == 0) return;
    constexpr int parts = C::Steps::prefetchers > 1 ? C::Steps::prefetchers : 1;
    const T* const next = cell<I::id>(c.rows) +
                          (I::action == Action::load ? c.frame.ahead * binding<I>(c).row_stride : 0) +
                          static_cast<std::size_t>(Part * binding<I>(c).cols + column) / parts;
    WEFT_UNROLL
    for (int i = 0; i < C::pack * unroll / parts; i += cache_line / static_cast<int>(sizeof(T))) prefetch(next + i);
  }
}

/// While a CPU is in the sweep I, memory brings in the rows that it will read and write next.
template <class I, class C, int... Id>
WEFT_INLINE void prefetch_all(C& c, Index column, Ids<Id...>) {
  (prefetch_for<At<C, Id>, C::Steps::template prefetchers_before<I::id>>(c, column), ...);
}

/// Whether a sweep that needs step S computes it, rather than reading it.
template <class S>
inline constexpr bool is_computed = S::computes && !S::kept;

/// Fills in those values of a sweep that are computed, or else those that are read.
template <bool Computed, class C, class P, class Values, int... Swept>
WEFT_INLINE void evaluate_some([[maybe_unused]] C& c, [[maybe_unused]] P place, [[maybe_unused]] Values& values,
                               Ids<Swept...>) {
  (((is_computed<At<C, Swept>> && !is_settled<At<C, Swept>, C, P>) == Computed
        ? void(cell<Swept>(values) = evaluate<At<C, Swept>>(c, place, values))
        : void()),
   ...);
}

/// Gives step S its value in each of several packs of a CPU, which follow one another from the `first`.
template <class S, bool Computed = is_computed<S>, class C, class P, class Values, int... Way>
WEFT_INLINE void evaluate_ways(C& c, [[maybe_unused]] P first, Values* values, Ids<Way...>) {
  if constexpr (!Computed || (is_computed<S> && is_settled<S, C, P>)) {
    ((cell<S::id>(values[Way]) = evaluate<S>(c, P{first.column + Index{Way} * P::size}, values[Way])), ...);
  } else if constexpr (GoesTogether<S, P::size>) {
    typename P::template Value<S> packs[] = {operand<input<S, 0>, P::size>(c, values[Way])...};
    compute_together<S>(packs);
    ((cell<S::id>(values[Way]) = packs[Way]), ...);
  } else {
    ((cell<S::id>(values[Way]) = compute_from<S, P::size>(c, values[Way], typename S::Inputs{})), ...);
  }
}

/// Visits several packs of `Size`, all of which are loaded before any is used, because the body may store.
template <class I, int Size, int FirstWay, class C, class Body, int... Swept, int... Way>
WEFT_INLINE void visit_unrolled(C& c, Index column, Body& body, [[maybe_unused]] Ids<Swept...> swept,
                                [[maybe_unused]] Ids<Way...> ways) {
  using First = Place<Size, FirstWay>;
  const Index step = Index{c.lanes.size()} * Size;
  constexpr bool together =
      (GoesTogether<I, Size> || ... || (GoesTogether<At<C, Swept>, Size> && is_computed<At<C, Swept>>));
  if constexpr (C::on_cpu && together) {
    Cells<First::template Value, At<C, Swept>..., I> values[sizeof...(Way)];
    (evaluate_ways<At<C, Swept>>(c, First{column}, values, ways), ...);
    if constexpr (I::computes) evaluate_ways<I, true>(c, First{column}, values, ways);
    const auto result = [&](auto& own) {
      if constexpr (I::computes) {
        return cell<I::id>(own);
      } else {
        return value_from<I, 0>(c, First{}, own);
      }
    };
    (body(Place<Size, FirstWay + Way>{column + Way * step}, result(values[Way])), ...);
  } else if constexpr (C::on_cpu) {
    const decltype(value_for<I>(c, First{}, swept)) values[] = {value_for<I>(c, First{column + Way * step}, swept)...};
    (body(Place<Size, FirstWay + Way>{column + Way * step}, values[Way]), ...);
  } else {
    // A GPU issues no load from beyond a branch, such as that of a division.
    Cells<First::template Value, At<C, Swept>...> values[sizeof...(Way)];
    (evaluate_some<false>(c, First{column + Way * step}, values[Way], swept), ...);
    ((evaluate_some<true>(c, First{column + Way * step}, values[Way], swept),
      body(Place<Size, FirstWay + Way>{column + Way * step}, value_from<I, 0>(c, First{}, values[Way]))),
     ...);
  }
  if constexpr (C::on_cpu && I::prefetches) prefetch_all<I>(c, column, typename C::Steps::All{});
}

/// The single elements that a GPU's lane has in flight: as many registers as with packs.
template <class C>
inline constexpr int single_ways = (C::pack > 2 ? 4 : 2) * unroll;

/// The part of sweep() that has several accesses in flight. Gives the first column that is left.
template <class I, class C, class Body>
WEFT_INLINE Index sweep_unrolled(C& c, Index begin, Index end, Body& body, bool in_packs) {
  constexpr int n = C::pack;
  const int lane = c.lanes.lane(), lanes = c.lanes.size();
  if (!C::side_by_side && in_packs) {
    if constexpr (C::on_cpu) find_rows<I>(c, typename I::Sweep{}, typename C::Steps::All{});
    for (const Index stretch = Index{lanes} * n * unroll; begin + stretch <= end; begin += stretch)
      visit_unrolled<I, n, 0>(c, begin + Index{lane} * n, body, typename I::Sweep{},
                              std::make_integer_sequence<int, unroll>{});
    if constexpr (C::on_cpu && I::prefetches) {
      if (begin < end) prefetch_all<I>(c, begin, typename C::Steps::All{});
    }
  }
  if constexpr (!C::on_cpu) {
    constexpr int ways = single_ways<C>;
    for (; begin + Index{lanes} * ways <= end; begin += Index{lanes} * ways)
      visit_unrolled<I, 1, unroll>(c, begin + lane, body, typename I::Sweep{}, std::make_integer_sequence<int, ways>{});
    if constexpr (!C::Steps::sparse) {  // With the lanes of a cluster, what is left can be much of the row.
      WEFT_ROLLED
      for (; begin + Index{lanes} * 3 <= end; begin += Index{lanes} * 3)
        visit_unrolled<I, 1, unroll>(c, begin + lane, body, typename I::Sweep{}, Ids<0, 1, 2>{});
    }
  }
  return begin;
}

/// A CPU's sweep of all whole packs where displacements are steady, as any other costs several times as much.
template <class I, class C, class Body>
WEFT_INLINE Index sweep_steady(C& c, Share columns, Body& body) {
  Index column = columns.first;
  if constexpr (C::Steps::is_long) {
    find_rows<I>(c, typename I::Sweep{}, typename C::Steps::All{});
  } else {
    column = sweep_unrolled<I>(c, column, columns.last, body, true);
  }
  for (; column + C::pack <= columns.last; column += C::pack)
    body(Place<C::pack, 0>{column}, value_for<I>(c, Place<C::pack, 0>{column}, typename I::Sweep{}));
  return column;
}

template <class I, class C, class Body>
WEFT_INLINE void visit_rest(C& c, Index column, Index end, Body& body) {
  constexpr int rest = C::rest_size;
  const Place<rest> place{column, end - column < rest ? static_cast<int>(end - column) : rest};
  body(place, value_for<I>(c, place, typename I::Sweep{}));
}

/// sweep(), with one access at a time.
template <class I, class C, class Body>
WEFT_INLINE void sweep_rest(C& c, Index begin, Index end, Body&& body) {
  const Index step = Index{c.lanes.size()} * C::rest_size;
  for (Index column = begin + Index{c.lanes.lane()} * C::rest_size; column < end; column += step)
    visit_rest<I>(c, column, end, body);
}

/// Calls body(place, value) over this lane's share of the columns [begin, end).
template <class I, class C, class Body>
WEFT_INLINE void sweep(C& c, Index begin, Index end, Body body, bool takes_packs = true) {
  const bool in_packs = takes_packs && sweeps_packs<I>(c);
  if constexpr (C::on_cpu && can_settle<C, typename I::Sweep>) {
    const Share steady = in_packs ? find_steady(c, {begin, end}, typename I::Sweep{}) : Share{end, end};
    for (Index column = begin; column < end; column += C::pack) {
      if (column == steady.first && (column = sweep_steady<I>(c, steady, body)) == end) break;
      visit_rest<I>(c, column, end, body);
    }
  } else {
    if constexpr (C::unrolls) begin = sweep_unrolled<I>(c, begin, end, body, in_packs);
    sweep_rest<I>(c, begin, end, body);
  }
}

/// Reduces `Count` functions of I's sweep at once, term(place, value, i), into this lane's `states`.
template <class I, class Reducer = I, class C, int Count, class State, class Term>
WEFT_INLINE void reduce_own(C& c, State (&states)[Count], Share columns, Term term) {
  using T = typename I::Element;
  constexpr int n = C::pack, ways = Count > 1 ? 1 : C::on_cpu || n <= 4 ? unroll : unroll / 2;
  const typename Reducer::Function merge;
  const T nothing = identity<Reducer, T>(c);
  // As much as is summed in T. On a GPU, a row that is not dense goes into the one element of `rest`.
  const Index run = Index{c.lanes.size()} * 64 *
                    (C::on_cpu || (C::unrolls && !C::side_by_side && sweeps_packs<I>(c)) ? n * unroll : C::rest_size);
  for (Index begin = columns.first; begin < columns.last; begin += run) {
    Pack<T, n> whole[Count][ways];
    Pack<T, C::rest_size> rest[Count];
    WEFT_UNROLL
    for (int i = 0; i < Count * ways; ++i) {
      whole[i / ways][i % ways] = broadcast<n>(nothing);
      rest[i / ways] = broadcast<C::rest_size>(nothing);
    }
    sweep<I>(c, begin, columns.last - begin < run ? columns.last : begin + run,
             [&]<class P>(P place, const auto& value) {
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

/// The same for binned sums, in whose order nothing shows.
template <class I, class Reducer = I, class C, int Count, class Term>
WEFT_INLINE void reduce_own(C& c, Binned<double> (&states)[Count], Share columns, Term term) {
  BinnedFor<C::rest_size> sums[Count];
  sweep<I>(c, columns.first, columns.last, [&]<class P>(P place, const auto& value) {
    WEFT_UNROLL
    for (int i = 0; i < Count; ++i) {
      const auto terms = term(place, value, i);
      sums[i].add(P::dense ? terms : keep_first(place.count, terms, decltype(terms[0]){}));
    }
  });
  WEFT_UNROLL
  for (int i = 0; i < Count; ++i) states[i] = states[i] + sums[i].folded();
}

/// Takes this lane's part of the reduction `Reducer` of I's sweep on from the state `before`, over those columns. If I
/// is kept, the same sweep keeps it.
template <class I, class Reducer, class C, class State>
WEFT_INLINE State reduce_columns(C& c, Share columns, State before) {
  State state[] = {before};
  auto* const row = I::kept ? row_of<I>(c) : nullptr;
  reduce_own<I, Reducer>(c, state, columns, [&]([[maybe_unused]] auto place, const auto& value, int) {
    if constexpr (I::kept) store_pack(row + place.column * C::kept_stride, value);
    return value;
  });
  return state[0];
}

template <class I, class Reducer, class C>
WEFT_INLINE auto reduce_columns(C& c) {
  return reduce_columns<I, Reducer>(c, {0, width<I>(c)}, identity<Reducer, StateOf<Reducer>>(c));
}

/// Lines of partial results are padded to whole packs, so their tails need no care.
template <class I, class C>
WEFT_INLINE void accumulate_across(C& c, Share columns) {
  using State = StateOf<I>;
  State* const line = partial_of<I>(c);
  sweep<I>(c, columns.first, columns.last, [&]<class P>(P place, const auto& value) {
    if constexpr (IsBinned<I>) {
      BinnedLine(line).add(place.column, convert<double>(value));
    } else {
      State* const at = line + place.column;
      store_pack(at, map_vectors<State>(typename I::Function{}, load_pack<P::size>(at), convert<State>(value)));
    }
  });
}

}  // namespace streaming
}  // namespace WEFT_SIMD
}  // namespace weft::detail
