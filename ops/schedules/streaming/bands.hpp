// How a CPU sums very long dense rows across: a batch of rows goes through a sweep one band of columns at a time, so
// that the partial results, and the vectors that all rows share, come into the cache once for the batch.
#pragma once

#include <weft/ops/schedules/streaming/segments.hpp>
#include <weft/ops/schedules/streaming/sweeps.hpp>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace streaming {

/// Whole runs of reduce_own(), so that a sum has the same bits as in one sweep.
inline constexpr Index band_columns = 8192;

/// A reduction that has a sweep of its own.
template <class I, class C>
concept SweepsToReduce = (I::action == Action::reduce) && (Input<C, I, 0>::reducer != I::id);

template <class I, class C>
inline constexpr bool goes_by_bands =
    C::on_cpu && !C::Steps::sparse && C::Steps::sums_wide_across && (I::sums_wide_across || SweepsToReduce<I, C>);

/// Runs step I on `count` rows from the `first`.
template <class I, class C>
WEFT_INLINE void run_by_bands(C& c, Index first, int count) {
  using State = StateOf<I>;
  c.move_to(first);
  const bool sweeps = part_in_launch<I>(c) < Duty::combines;
  const Index cols = sweeps ? width<I>(c) : 0;
  [[maybe_unused]] State states[max_batch];
  Share band{};
  do {
    band = {band.last, cols - band.last > band_columns ? band.last + band_columns : cols};
    WEFT_NO_UNROLL
    for (int i = 0; i < count; ++i) {
      c.in_batch = i;
      c.move_to(first + i);
      if (skips<I>(c) || !c.at.template lies_in<I::action == Action::reduce>(binding<I>(c))) continue;
      if constexpr (I::action == Action::reduce) {
        states[i] = reduce_columns<I, I>(c, band, band.first == 0 ? identity<I, State>(c) : states[i]);
        if (band.last == cols) sweeps ? end_reduction<I>(c, states[i]) : take_reduction<I>(c);
      } else {
        if (band.first == 0) start_segment<I>(c);
        accumulate_across<I>(c, band);
      }
    }
  } while (band.last < cols);
}

}  // namespace streaming
}  // namespace WEFT_SIMD
}  // namespace weft::detail
