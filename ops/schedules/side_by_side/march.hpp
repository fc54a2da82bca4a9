// A thread does all the writes of an element-wise pass in one sweep. It finds the neighbours of its element once, and
// marches on with them.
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

/// The registers hold too few loads to keep memory busy, so each thread asks the cache for its own elements of step I,
/// in that many columns. Its neighbours ask for theirs. None asks for what they all share: such requests would queue at
/// one place.
template <class I, int Count, class C, int... Id>
WEFT_INLINE void ask_for([[maybe_unused]] C& c, [[maybe_unused]] int column, Ids<Id...>) {
  if constexpr (I::action == Action::load && I::moves_row) {
    if (binding<I>(c).row_stride == 0) return;
    WEFT_UNROLL
    for (int i = 0; i < Count; ++i) prefetch(marched_to<I>(c, column + i));
  } else if constexpr (((TrendOf<C, At<C, Id>>::fetch_source == I::id) || ...)) {
    const auto& at = binding<I>(c);
    if (at.is_loaded || at.row_stride == 0) return;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto* const row = reinterpret_cast<const std::byte*>(at.number + c.template offset_of<I>());
    WEFT_UNROLL
    for (int i = 0; i < Count; ++i) prefetch(marched_to(row, column + i, at.col_stride));
  }
}

/// The same for all steps. Near the `end`, it asks for some columns again, or for none.
template <int Count, class C, int... Id>
WEFT_INLINE void ask_from(C& c, int column, int end, Ids<Id...> all) {
  if (column >= end || Count > end) return;
  (ask_for<At<C, Id>, Count>(c, column + Count <= end ? column : end - Count, all), ...);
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
  WEFT_ROLLED
  for (int column = 0; column <= c.frame.ahead; ++column) ask_from<1>(c, column, end, all);
  const Share steady = find_steady(c, {0, end}, swept);
  const auto first = static_cast<int>(steady.first), last = static_cast<int>(steady.last);
  WEFT_ROLLED
  for (int column = 0; column < end; ++column) {
    if (column == first) {
      WEFT_ROLLED
      for (; column < last; column += ways) {
        ask_from<ways>(c, column + c.frame.ahead, end, all);
        write_columns<Steady, ways>(c, column, last, swept, all);
      }
      if ((column = last) == end) break;
    }
    write_columns<Place<1>, 1>(c, column, end, swept, all);
  }
}

}  // namespace streaming
}  // namespace WEFT_SIMD
}  // namespace weft::detail
