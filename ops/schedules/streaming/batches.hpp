// How a GPU sums long dense rows across: a batch of rows is added up in registers, a stretch of columns at a time, so
// that the partial results in memory are read and written once for the batch and not once for each row.
#pragma once

#include <weft/ops/schedules/streaming/sweeps.hpp>

#include <algorithm>
#include <type_traits>
#include <utility>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace streaming {

template <class C, int Id, class I, int... Swept>
constexpr bool is_operand_in_sweep(Ids<Swept...>) {
  return (is_among<Id>(typename I::Inputs{}) || ... || is_among<Id>(typename At<C, Swept>::Inputs{}));
}

template <class C, class All = typename C::Steps::All>
class Saved;

/// For each row of a batch, those of its values of one to a row that the sums need. They lie outside the cursor, all of
/// which would leave the registers if a part were indexed at run time.
template <class C, int... Id>
class Saved<C, Ids<Id...>> {
  template <class S>
  static constexpr bool is_saved =
      S::width == Width::one&& S::by_row &&
      ((At<C, Id>::sums_wide_across && is_operand_in_sweep<C, S::id, At<C, Id>>(typename At<C, Id>::Sweep{})) || ...);

  static constexpr int row_bytes =
      (0 + ... + (is_saved<At<C, Id>> ? static_cast<int>(sizeof(typename At<C, Id>::Element)) : 0));

 public:
  /// For a stack of over 1 KiB, the driver would set more memory aside for every thread that the GPU can hold.
  static constexpr int most_rows = std::clamp(512 / std::max(row_bytes, 1), 1, max_gpu_batch);

  WEFT_INLINE void save(C& c, int i) { (copy<Id, true>(c, i), ...); }
  WEFT_INLINE void restore(C& c, int i) { (copy<Id, false>(c, i), ...); }

 private:
  struct Nothing {};
  // Through an alias, Clang 14 would check the access to these members from inside Cells.
  template <class S>
  struct ColumnOf : std::conditional<is_saved<S>, typename S::Element[most_rows], Nothing> {};
  template <class S>
  using Column = typename ColumnOf<S>::type;

  template <int S, bool Saves>
  WEFT_INLINE void copy([[maybe_unused]] C& c, [[maybe_unused]] int i) {
    if constexpr (is_saved<At<C, S>> && Saves) cell<S>(values_)[i] = scalar<S>(c);
    if constexpr (is_saved<At<C, S>> && !Saves) scalar<S>(c) = cell<S>(values_)[i];
  }

  Cells<Column, At<C, Id>...> values_;
};

/// Adds `Ways` packs of each row, from `column`, to the partial results. `FirstWay` is as in Place.
template <class I, int Size, int FirstWay, int Ways, class C>
WEFT_INLINE void add_stretch(C& c, Saved<C>& saved, Share rows, Index column) {
  using State = StateOf<I>;
  State* const line = partial_of<I>(c) + column;
  const Index step = Index{c.lanes.size()} * Size;
  Pack<State, Size> sums[Ways];
  WEFT_UNROLL
  for (int way = 0; way < Ways; ++way) sums[way] = load_pack<Size>(line + way * step);
  auto add = [&]<class P>(P, const auto& value) {
    auto& sum = sums[P::way - FirstWay];
    sum = map_vectors<State>(typename I::Function{}, sum, convert<State>(value));
  };
  WEFT_ROLLED
  for (int i = 0; i < rows.last - rows.first; ++i) {
    c.at = {c.frame, rows.first + i};
    saved.restore(c, i);
    visit_unrolled<I, Size, FirstWay>(c, column, add, typename I::Sweep{}, std::make_integer_sequence<int, Ways>{});
  }
  WEFT_UNROLL
  for (int way = 0; way < Ways; ++way) store_pack(line + way * step, sums[way]);
}

template <class I, class C>
WEFT_INLINE void accumulate_batch([[maybe_unused]] C& c, [[maybe_unused]] Saved<C>& saved,
                                  [[maybe_unused]] Share rows) {
  if constexpr (I::sums_wide_across) {
    const Index end = binding<I>(c).cols, lane = c.lanes.lane(), lanes = c.lanes.size();
    Index begin = 0;
    if (all_dense(c, typename I::Sweep{})) {
      for (; begin + lanes * C::pack * unroll <= end; begin += lanes * C::pack * unroll)
        add_stretch<I, C::pack, 0, unroll>(c, saved, rows, begin + lane * C::pack);
    }
    for (; begin + lanes * single_ways<C> <= end; begin += lanes * single_ways<C>)
      add_stretch<I, 1, unroll, single_ways<C>>(c, saved, rows, begin + lane);
    for (; begin + lanes * 3 <= end; begin += lanes * 3) add_stretch<I, 1, unroll, 3>(c, saved, rows, begin + lane);
    for (Index column = begin + lane; column < end; column += lanes)
      add_stretch<I, 1, unroll, 1>(c, saved, rows, column);
  }
}

}  // namespace streaming
}  // namespace WEFT_SIMD
}  // namespace weft::detail
