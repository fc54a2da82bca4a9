// A thread takes its row through scans, reductions and stores in one sweep, with the running values in registers.
#pragma once

#include <weft/ops/schedules/side_by_side/march.hpp>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace streaming {

/// As many columns as a reduction merges in their own type.
inline constexpr int columns_in_block = 64;

template <class I>
struct Blocked {
  typename I::Element block;
  StateOf<I> earlier;
};

template <class I>
struct RunningOf : std::conditional<I::action == Action::scan, StateOf<I>,
                                    std::conditional_t<I::action == Action::reduce, Blocked<I>, char>> {};
template <class I>
using Running = typename RunningOf<I>::type;

/// Whether step I must wait for the end of the sweep.
template <class Steps, class I, class Inputs = typename I::Inputs>
inline constexpr bool comes_last = false;
template <class Steps, class I, int... In>
inline constexpr bool comes_last<Steps, I, Ids<In...>> = I::action == Action::reduce || I::action >= Action::total ||
                                                         (comes_last<Steps, typename Steps::template At<In>> || ...);

template <class I, class C, class States>
WEFT_INLINE void start_running([[maybe_unused]] C& c, [[maybe_unused]] States& states) {
  if constexpr (I::action == Action::scan) {
    cell<I::id>(states) = identity<I, StateOf<I>>(c);
  } else if constexpr (I::action == Action::reduce) {
    cell<I::id>(states) = {identity<I, typename I::Element>(c), identity<I, StateOf<I>>(c)};
  }
}

/// Takes step I, which loads nothing, to the next column.
template <class I, class C, class Values, class States>
WEFT_INLINE void run_on_to(C& c, int column, Values& values, [[maybe_unused]] States& states) {
  [[maybe_unused]] auto& state = cell<I::id>(states);
  if constexpr (I::action == Action::scan) {
    state = I::Function::accumulate(state, operand<input<I, 0>, 1>(c, values)[0]);
    cell<I::id>(values) = broadcast<1>(static_cast<typename I::Element>(state));
  } else if constexpr (I::action == Action::reduce) {
    state.block = typename I::Function{}(state.block, operand<input<I, 0>, 1>(c, values)[0]);
  } else if constexpr (I::computes) {
    cell<I::id>(values) = compute_from<I, 1>(c, values, typename I::Inputs{});
  } else {
    write_element<I>(c, column, values);
  }
}

template <class I, class C, class States>
WEFT_INLINE void end_block([[maybe_unused]] C& c, [[maybe_unused]] States& states) {
  if constexpr (I::action == Action::reduce) {
    auto& state = cell<I::id>(states);
    state = {identity<I, typename I::Element>(c), I::Function::accumulate(state.earlier, state.block)};
  }
}

template <class I, bool Last, class C, class States>
WEFT_INLINE void run_single([[maybe_unused]] C& c, [[maybe_unused]] States& states) {
  if constexpr (Last && I::action == Action::reduce) {
    end_reduction<I>(c, cell<I::id>(states).earlier);
  } else if constexpr (Last == comes_last<typename C::Steps, I>) {
    run_if_single<I>(c);
  }
}

/// The steps `Read` give the columns that the `Other` ones take.
template <class C, int... Id, int... Read, int... Other>
WEFT_INLINE void sweep_once(C& c, [[maybe_unused]] Ids<Id...> all, Ids<Read...>, Ids<Other...>) {
  constexpr int ways = sizeof...(Read) <= 2 && !C::Steps::stores_rows ? 8 : sizeof...(Read) <= 8 ? 4 : 2;
  Cells<Running, At<C, Other>...> states{};
  (run_single<At<C, Id>, false>(c, states), ...);
  (find_row<At<C, Id>, (At<C, Id>::width != Width::one &&
                        (At<C, Id>::action == Action::load || At<C, Id>::action == Action::store))>(c),
   ...);
  (start_running<At<C, Other>>(c, states), ...);
  const auto end = static_cast<int>(c.frame.wide);
  const auto take = [&]<int Ways>(Ids<Ways>, int column, bool is_whole) {
    Cells<Place<1>::Value, At<C, Read>..., At<C, Other>...> values[Ways];
    WEFT_UNROLL
    for (int way = 0; way < Ways; ++way) {
      const Place<1, unroll, true> place{is_whole || column + way < end ? column + way : column};
      ((cell<Read>(values[way]) = evaluate<At<C, Read>>(c, place, values[way])), ...);
    }
    // Without scans, enough threads are under way to keep memory busy unasked.
    if constexpr (C::Steps::scans) ask_from<Ways>(c, column + c.frame.ahead, end, all);
    WEFT_UNROLL
    for (int way = 0; way < Ways; ++way) {
      if (is_whole || column + way < end) (run_on_to<At<C, Other>>(c, column + way, values[way], states), ...);
    }
    if ((column + Ways) % columns_in_block == 0 || column + Ways >= end) (end_block<At<C, Other>>(c, states), ...);
  };
  int column = 0;
  if constexpr (!C::Steps::scans) {
    // The compiler moves a load down to the test of its column, so only these are all in flight at once.
    constexpr int together = (0 + ... + sizeof(typename At<C, Read>::Element)) <= 4 ? 2 * ways : ways;
    WEFT_ROLLED
    for (; column + together <= end; column += together) take(Ids<together>{}, column, true);
  }
  WEFT_ROLLED
  for (; column < end; column += ways) take(Ids<ways>{}, column, false);
  (run_single<At<C, Id>, true>(c, states), ...);
}

template <class I>
inline constexpr bool takes_columns = I::width != Width::one || I::action == Action::reduce;

template <class C, int... Id>
WEFT_INLINE void run_on(C& c, Index row, Ids<Id...> all) {
  c.move_to(row);
  sweep_once(c, all, IdsWhere<(takes_columns<At<C, Id>> && At<C, Id>::action <= Action::index ? Id : -1)...>{},
             IdsWhere<(takes_columns<At<C, Id>> && At<C, Id>::action > Action::index ? Id : -1)...>{});
}

}  // namespace streaming
}  // namespace WEFT_SIMD
}  // namespace weft::detail
