// The streaming kernel with one thread of a GPU to each row. Neighbouring threads take neighbouring rows, so it suits
// rows that lie side by side in memory. What they keep lies so too.
//
// An element-wise pass does all its writes in one sweep. A thread then finds the neighbours of its element once, and
// marches on with them. So does one that also scans, with the running values in registers.
#pragma once

#include <weft/ops/schedules/streaming/kernel.hpp>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace streaming {

template <class I, class C, class Values>
WEFT_INLINE void write_element([[maybe_unused]] C& c, [[maybe_unused]] Index column, [[maybe_unused]] Values& values) {
  if constexpr (I::action == Action::store) {
    *marched_to<I>(c, column) = operand<input<I, 0>, 1>(c, values)[0];
  } else if constexpr (I::action == Action::total) {
    scalar<I::id>(c) = I::Function::accumulate(scalar<I::id>(c), operand<input<I, 0>, 1>(c, values)[0]);
  }
}

/// Those from the `end` on are loaded as the one before it, and not written.
template <class P, int Ways, class C, int... Swept, int... Id>
WEFT_INLINE void write_columns(C& c, int column, int end, Ids<Swept...> swept, Ids<Id...>) {
  Cells<P::template Value, At<C, Swept>...> values[Ways];
  const auto place = [&](int way) { return P{way == 0 || column + way < end ? column + way : end - 1}; };
  WEFT_UNROLL
  for (int way = 0; way < Ways; ++way) evaluate_some<false>(c, place(way), values[way], swept);
  WEFT_UNROLL
  for (int way = 0; way < Ways; ++way) {
    evaluate_some<true>(c, place(way), values[way], swept);
    if (way == 0 || column + way < end) (write_element<At<C, Id>>(c, column + way, values[way]), ...);
  }
}

/// The registers hold too few loads to keep memory busy, so each thread asks the cache for its own elements some
/// columns ahead. Its neighbours ask for theirs.
template <class I, class C, int... Id>
WEFT_INLINE void ask_for([[maybe_unused]] C& c, [[maybe_unused]] Index column, Ids<Id...>) {
  if constexpr (I::action == Action::load && I::moves_row) {
    prefetch(marched_to<I>(c, column));
  } else if constexpr (((TrendOf<C, At<C, Id>>::fetch_source == I::id) || ...)) {
    const auto& at = binding<I>(c);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto* const row = reinterpret_cast<const std::byte*>(at.number + c.template offset_of<I>());
    if (!at.is_loaded) prefetch(marched_to(row, column, at.col_stride));
  }
}

template <class I, class C>
WEFT_INLINE void run_if_single([[maybe_unused]] C& c) {
  if constexpr (I::width == Width::one && I::action != Action::literal) run_step<I>(c);
}

template <class C, int... Id>
WEFT_INLINE void march(C& c, Ids<Id...> all) {
  using Steady = Place<1, unroll, true>;
  constexpr IdsWhere<(At<C, Id>::width != Width::one && At<C, Id>::action <= Action::map ? Id : -1)...> swept{};
  constexpr int reads = (0 + ... + int{At<C, Id>::width != Width::one && reads_memory<At<C, Id>>});
  constexpr int ways = reads <= 16 ? 4 : reads <= 28 ? 2 : 1;
  (run_if_single<At<C, Id>>(c), ...);
  (find_row<At<C, Id>, At<C, Id>::moves_row>(c), ...);
  const auto end = static_cast<int>(width<At<C, sizeof...(Id) - 1>>(c));
  const auto ask = [&](int column) {
    if (column < end) (ask_for<At<C, Id>>(c, column, all), ...);
  };
  WEFT_ROLLED
  for (int column = 0; column <= c.frame.ahead; ++column) ask(column);
  const Share steady = find_steady(c, {0, end}, swept);
  const auto first = static_cast<int>(steady.first), last = static_cast<int>(steady.last);
  WEFT_ROLLED
  for (int column = 0; column < end; ++column) {
    if (column == first) {
      WEFT_ROLLED
      for (; column < last; column += ways) {
        WEFT_UNROLL
        for (int way = 0; way < ways; ++way) ask(column + c.frame.ahead + way);
        write_columns<Steady, ways>(c, column, last, swept, all);
      }
      if ((column = last) == end) break;
    }
    write_columns<Place<1>, 1>(c, column, end, swept, all);
  }
}

template <class I>
struct RunningOf : std::conditional<I::action == Action::scan, StateOf<I>, char> {};
template <class I>
using Running = typename RunningOf<I>::type;

/// Takes step I, which loads nothing, to the next column.
template <class I, class C, class Values, class States>
WEFT_INLINE void run_on_to(C& c, int column, Values& values, [[maybe_unused]] States& states) {
  if constexpr (I::action == Action::scan) {
    auto& state = cell<I::id>(states);
    state = I::Function::accumulate(state, operand<input<I, 0>, 1>(c, values)[0]);
    cell<I::id>(values) = broadcast<1>(static_cast<typename I::Element>(state));
  } else if constexpr (I::computes) {
    cell<I::id>(values) = compute_from<I, 1>(c, values, typename I::Inputs{});
  } else {
    write_element<I>(c, column, values);
  }
}

template <class C, int... Id, int... Read, int... Other>
WEFT_INLINE void run_on(C& c, Ids<Id...> all, Ids<Read...>, Ids<Other...>) {
  constexpr int ways = sizeof...(Read) <= 8 ? 4 : 2;
  (run_if_single<At<C, Id>>(c), ...);
  (find_row<At<C, Id>, (At<C, Id>::width != Width::one &&
                        (At<C, Id>::action == Action::load || At<C, Id>::action == Action::store))>(c),
   ...);
  Cells<Running, At<C, Other>...> states{};
  const auto start = [&]<class I>(I) {
    if constexpr (I::action == Action::scan) cell<I::id>(states) = identity<I, StateOf<I>>(c);
  };
  (start(At<C, Other>{}), ...);
  const auto end = static_cast<int>(c.frame.wide);
  WEFT_ROLLED
  for (int column = 0; column < end; column += ways) {
    Cells<Place<1>::Value, At<C, Read>..., At<C, Other>...> values[ways];
    WEFT_UNROLL
    for (int way = 0; way < ways; ++way) {
      const Place<1, unroll, true> place{column + way < end ? column + way : column};
      ((cell<Read>(values[way]) = evaluate<At<C, Read>>(c, place, values[way])), ...);
      if (column + way + c.frame.ahead < end) (ask_for<At<C, Id>>(c, column + way + c.frame.ahead, all), ...);
    }
    WEFT_UNROLL
    for (int way = 0; way < ways; ++way) {
      if (column + way < end) (run_on_to<At<C, Other>>(c, column + way, values[way], states), ...);
    }
  }
}

/// As Pass::runs_on.
template <class I>
inline constexpr bool lets_run_on = I::action <= Action::map ||
                                    (I::width == Width::wide &&
                                     (I::action == Action::scan || I::action == Action::store ||
                                      I::action == Action::total));

template <class C, int... Id>
WEFT_INLINE bool try_to_run_on([[maybe_unused]] C& c, [[maybe_unused]] Index row, [[maybe_unused]] Ids<Id...> all) {
  if constexpr (C::Steps::scans && !C::Steps::fetches && !C::Steps::is_long && (lets_run_on<At<C, Id>> && ...)) {
    if (!c.frame.runs_on) return false;
    c.move_to(row);
    run_on(c, all, IdsWhere<(At<C, Id>::width != Width::one && At<C, Id>::action <= Action::index ? Id : -1)...>{},
           IdsWhere<(At<C, Id>::width != Width::one && At<C, Id>::action > Action::index ? Id : -1)...>{});
    return true;
  } else {
    return false;
  }
}

template <class C, int... Id, int... Sums>
WEFT_INLINE void run_side_by_side(C c, Ids<Id...>, Ids<Sums...>) {
  set_literals(c, typename C::Steps::Literals{});
  (start_partial<At<C, Sums>>(c), ...);
  const Index rows = c.frame.rows * c.frame.segments;
  WEFT_ROLLED
  for (Index i = c.lanes.group(); i < rows; i += c.lanes.groups()) {
    c.doubts = {};
    if constexpr (C::Steps::foldable && !C::Steps::is_long) {
      c.move_to(i);
      march(c, typename C::Steps::All{});
    } else if (!try_to_run_on(c, i, typename C::Steps::All{})) {
      (run_step_on_rows<At<C, Id>>(c, i, 1), ...);
    }
  }
  [[maybe_unused]] const auto finish = [&]<class I>(I) {
    const auto state = c.lanes.reduce_team(scalar<I::id>(c), typename I::Function{});
    if (c.lanes.rank() == 0) *c.frame.template own<StateOf<I>>(I::slot, c.lanes.team()) = state;
  };
  (finish(At<C, Sums>{}), ...);
}

}  // namespace streaming

template <class Name, class PassFrame>
struct SideBySideKernel {
  PassFrame frame;

  template <LaneGroup Lanes>
  WEFT_INLINE void operator()(Lanes& team) const {
    using PassCode = CodeNamed<Name>;
    ThreadLane<Lanes> lane(team);
    streaming::run_side_by_side(streaming::Cursor<PassCode, ThreadLane<Lanes>, 1>{frame, lane},
                                typename PassCode::Standalone{}, typename PassCode::Accumulations{});
  }
};

}  // namespace WEFT_SIMD
}  // namespace weft::detail
