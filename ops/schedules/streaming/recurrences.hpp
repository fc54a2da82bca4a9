// Recurrences along a row, which one lane takes column by column.
#pragma once

#include <weft/ops/functions/loop_body.hpp>
#include <weft/ops/schedules/streaming/sweeps.hpp>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace streaming {

/// Keeps or stores the carry of step S, if that is one of the recurrence that I runs.
template <class I, class S, class C, class Carries>
WEFT_INLINE void put_carry([[maybe_unused]] C& c, [[maybe_unused]] Carries& carries, [[maybe_unused]] Index column) {
  if constexpr (S::leader == I::id) {
    using To = WrittenBy<C, S>;
    if (To::kept || !c.idle) cell<S::id>(c.rows)[column * binding<To>(c).col_stride] = cell<S::carry>(carries)[0];
  }
}

template <class I, class S, class C>
WEFT_INLINE void find_carry([[maybe_unused]] C& c) {
  if constexpr (S::leader == I::id) cell<S::id>(c.rows) = row_of<WrittenBy<C, S>>(c);
}

/// Loads `Ways` columns at once, since no load could pass a store.
template <class I, int Ways, class C, class Carries, int... K, int... J, int... Id>
WEFT_INLINE void recur_from(C& c, Carries& carries, Index done, Ids<K...>, Ids<J...>, Ids<Id...>) {
  const auto column = [&](int way) { return I::runs_backwards ? width<I>(c) - 1 - done - way : done + way; };
  SweptValues<C, Place<1>, I::id, 0> values[Ways];
  WEFT_UNROLL
  for (int way = 0; way < Ways; ++way) evaluate_some<false>(c, Place<1>{column(way)}, values[way], typename I::Sweep{});
  WEFT_UNROLL
  for (int way = 0; way < Ways; ++way) {
    evaluate_some<true>(c, Place<1>{column(way)}, values[way], typename I::Sweep{});
    carries =
        I::Function::template step<1>(cell<K>(carries)..., operand<input<I, sizeof...(K) + J>, 1>(c, values[way])...);
    (put_carry<I, At<C, Id>>(c, carries, column(way)), ...);
  }
}

template <class I, class C, int... K, int... Id>
WEFT_INLINE void recur(C& c, Ids<K...> starts, Ids<Id...> all) {
  if (c.lanes.lane() != 0) return;
  constexpr int ways = C::side_by_side && !C::Steps::is_long ? unroll : 1;
  constexpr auto operands = std::make_integer_sequence<int, I::arity - sizeof...(K)>{};
  auto carries = numbered(broadcast<1>(scalar<input<I, K>>(c))...);
  (find_carry<I, At<C, Id>>(c), ...);
  const Index cols = width<I>(c);
  Index done = 0;
  if constexpr (ways > 1) {
    WEFT_ROLLED
    for (; done + ways <= cols; done += ways) recur_from<I, ways>(c, carries, done, starts, operands, all);
  }
  WEFT_ROLLED
  for (; done < cols; ++done) recur_from<I, 1>(c, carries, done, starts, operands, all);
}

}  // namespace streaming
}  // namespace WEFT_SIMD
}  // namespace weft::detail
