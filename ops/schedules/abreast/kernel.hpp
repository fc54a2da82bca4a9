// The abreast schedule: a CPU thread takes N rows at a time, one in each element of its packs. So a reduction along the
// rows never crosses a pack, and a value that a row has one of is worked out for N rows at once. It suits rows that are
// short or not contiguous. As the resident schedule does, it needs every wide step to have one width, and every narrow
// step another. Where the two cannot be told apart, as in transpose(x) x, they must be equal.
//
// Each step runs on a whole strip of rows before the next begins, and sweeps it one column after another. So it reads
// a column-major operand in long pieces, and no block waits for its own last result.
#pragma once

#include <weft/ops/schedules/abreast/binned.hpp>
#include <weft/ops/schedules/abreast/moves.hpp>
#include <weft/ops/schedules/abreast/sums.hpp>
#include <weft/ops/schedules/layers.hpp>

#include <algorithm>
#include <utility>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace abreast {

template <class I, class S>
void scan(S& s) {
  using State = StateOf<I>;
  Pack<State, S::pack> running[S::most_blocks];
  for_each_block<I>(s, [&](Index block) { running[block] = broadcast<S::pack>(I::Function::template init<State>()); });
  for (Index j = 0; j < width<I>(s); ++j) {
    for_each_block<I>(s, [&](Index block) {
      running[block] =
          map_vectors<State>(typename I::Function{}, running[block], convert<State>(value_for<I>(s, j, block)));
      put<I>(s, j, block, convert<typename I::Element>(running[block]));
    });
  }
}

/// Keeps or stores the carry of step C, if that is one of the recurrence that I runs.
template <class I, class C, class S, class Carries>
void put_carry([[maybe_unused]] S& s, [[maybe_unused]] Carries& carries, [[maybe_unused]] Index column,
               [[maybe_unused]] Index block) {
  if constexpr (C::leader == I::id)
    put<At<S, (C::kept ? C::id : C::reducer)>>(s, column, block, cell<C::carry>(carries));
}

template <class I, class S, int... K, int... J, int... Swept, int... Id>
void recur(S& s, Ids<K...>, Ids<J...>, Ids<Swept...>, Ids<Id...> all) {
  decltype(numbered(single<input<I, K>>(s, 0)...)) carries[S::most_blocks];
  for_each_block<I>(s, [&](Index block) { carries[block] = numbered(single<input<I, K>>(s, block)...); });
  for (Index done = 0; done < width<I>(s); ++done) {
    const Index j = I::runs_backwards ? width<I>(s) - 1 - done : done;
    for_each_block<I>(s, [&](Index block) {
      prefetch_in<I>(s, done, block, all);
      Cells<S::template Value, At<S, Swept>...> values;
      ((cell<Swept>(values) = evaluate<At<S, Swept>>(s, j, block, values)), ...);
      auto own = I::Function::template step<S::pack>(cell<K>(carries[block])...,
                                                     operand<input<I, sizeof...(K) + J>>(s, block, values)...);
      (put_carry<I, At<S, Id>>(s, own, j, block), ...);
      carries[block] = own;
    });
  }
}

template <class I, class S>
void take(S& s, Index block) {
  using From = Input<S, I, 0>;
  const MatrixBinding& from = binding<From>(s);
  for (int i = 0; i < S::pack; ++i) {
    const int row = i < s.last_count ? i : 0;
    const Index column = std::max<Index>(column_named(single<input<I, 1>>(s, block)[row], binding<I>(s).number), 0);
    single<I::id>(s, block).set(i, memory_of<From>(s, block)[row * from.row_stride + column * from.col_stride]);
  }
}

template <class I, class S>
void sum_all(S& s) {
  ValueIn<I, S> sums[S::most_blocks];
  reduce_columns<I, I>(s, width<I>(s), sums);
  if constexpr (I::has_layers) {
    for (int row = 0; row < (s.blocks - 1) * S::pack + s.last_count; ++row) {
      add_to_layer<I>(s.frame, s.first_row + row - s.period_origin, s.offsets[I::slot] + row * binding<I>(s).row_stride,
                      static_cast<StateOf<I>>(sums[row / S::pack][row % S::pack]));
    }
  } else {
    accumulate<I>(s, 0, [&](Index block) { return sums[block]; });
  }
}

template <class I, class S>
void run_step([[maybe_unused]] S& s) {
  if constexpr (I::action <= Action::map && I::width == Width::one) {
    if constexpr (I::computes || I::action <= Action::index)
      for_each_block<I>(s, [&](Index block) { single<I::id>(s, block) = evaluate<I>(s, 0, block, s.singles); });
  } else if constexpr (I::action == Action::reduce) {
    if constexpr (Input<S, I, 0>::reducer != I::id) reduce<I, I>(s);
  } else if constexpr (I::action == Action::scan) {
    scan<I>(s);
  } else if constexpr (I::action == Action::recurrence) {
    constexpr int carries = I::Function::carries;
    if constexpr (I::leader == I::id) {
      recur<I>(s, std::make_integer_sequence<int, carries>{}, std::make_integer_sequence<int, I::arity - carries>{},
               typename I::Sweep{}, typename S::Steps::All{});
    }
  } else if constexpr (I::reducer >= 0) {
    reduce<I, At<S, I::reducer>>(s);
  } else if constexpr (I::action == Action::take) {
    for_each_block<I>(s, [&](Index block) { take<I>(s, block); });
  } else if constexpr (I::action == Action::product) {
    multiply<I>(s);
  } else if constexpr (I::action == Action::outer) {
    accumulate_outer<I>(s);
  } else if constexpr (IsBinned<I>) {
    accumulate_binned<I>(s);
  } else if constexpr (I::action == Action::total) {
    sum_all<I>(s);
  } else if constexpr (I::action == Action::across) {
    for (Index j = 0; j < width<I>(s); ++j) accumulate<I>(s, j, [&](Index block) { return value_for<I>(s, j, block); });
  } else if constexpr (I::action == Action::store && I::width == Width::one) {
    for_each_block<I>(s, [&](Index block) {
      scatter(memory_of<I>(s, block), binding<I>(s).row_stride, s.last_count, value_for<I>(s, 0, block));
    });
  } else if constexpr (I::kept || I::action == Action::store) {
    if constexpr (Input<S, I, 0>::reducer != I::id) {
      for (Index j = 0; j < width<I>(s); ++j)
        for_each_block<I>(s, [&](Index block) { put<I>(s, j, block, value_for<I>(s, j, block)); });
    }
    if constexpr (!I::kept) move_rows<I>(s);
  }
}

template <class I, class S>
void run_if_needed(S& s) {
  if constexpr (I::only_if >= 0) {
    if (!cell<I::only_if>(s.in_doubt)) return;
  }
  run_step<I>(s);
  if constexpr (S::Steps::template is_doubt<I::id>) {
    bool& anywhere = cell<I::id>(s.in_doubt) = false;
    for (int block = 0; block < s.blocks; ++block)
      anywhere |= cell<I::id>(s.doubts)[block] = !math::all_true(~single<I::id>(s, block).raw);
  }
}

/// Gives a value to what no strip works out, or not every one.
template <class I, class S>
void prepare([[maybe_unused]] S& s) {
  using T = typename I::Element;
  if constexpr (I::action == Action::literal) {
    single<I::id>(s, 0) = broadcast<S::pack>(number_with_bits<T>(I::bits));
  } else if constexpr (I::action == Action::scalar) {
    single<I::id>(s, 0) = broadcast<S::pack>(number_with_bits<T>(binding<I>(s).number));
  } else if constexpr (IsBinned<I> && I::action >= Action::total) {
    clear_binned<I>(s);
  } else if constexpr (I::only_if >= 0 && is_single<I>) {
    std::fill_n(cell<I::id>(s.singles), varies<I> ? std::min(s.frame.strip, S::most_blocks) : 1, ValueIn<I, S>{});
  }
}

template <class S, int... Id>
void run_rows(S& s, Share share, Ids<Id...>) {
  constexpr int n = S::pack;
  const Index most = Index{n} * std::min(s.frame.strip, S::most_blocks);
  for (s.first_row = share.first; s.first_row < share.last;) {
    const bool is_first = s.first_row == share.first;
    (clear_sums<At<S, Id>>(s), ...);
    for (Index strips = 0; strips < strips_per_sum && s.first_row < share.last; ++strips) {
      // A strip ends where the rows of a matrix do, so within it they are evenly spaced.
      const RowAt<S::Steps::outer_axes> at(s.frame, s.first_row);
      const auto rows = static_cast<int>(std::min({most, share.last - s.first_row, s.frame.matrix_rows - at.row}));
      s.blocks = std::max(rows / n, 1);
      s.last_count = std::min(rows, n);
      (begin_strip<At<S, Id>>(s, at), ...);
      (run_if_needed<At<S, Id>>(s), ...);
      s.first_row += Index{s.blocks} * s.last_count;
    }
    (add_to_partial<At<S, Id>>(s, is_first), ...);
  }
}

template <class S, int... Id>
void run(S& s, const SingleLane& lane, Ids<Id...> all) {
  (prepare<At<S, Id>>(s), ...);
  if constexpr (S::Steps::has_layers) {
    for_each_period<typename S::Steps>(s.frame, lane, typename S::Steps::Accumulations{},
                                       [&](Share rows, Index origin) {
                                         s.period_origin = origin;
                                         run_rows(s, rows, all);
                                       });
  } else {
    // Where there are rows enough, each thread's begin at a cache line of an aligned column.
    const Index rows = s.frame.rows, unit = rows >= lane.groups() * cache_line * 8 ? cache_line : S::pack;
    const Share units = even_share(divide_up(rows, unit), lane.group(), lane.groups());
    run_rows(s, {units.first * unit, std::min(units.last * unit, rows)}, all);
  }
  fence_uncached_stores();
}

}  // namespace abreast

template <class PassCode, int N>
struct AbreastKernel {
  FrameOf<PassCode> frame;

  void operator()(const SingleLane& lane) const {
    abreast::Strip<PassCode, N> strip(frame, lane);
    abreast::run(strip, lane, typename PassCode::All{});
  }
};

}  // namespace WEFT_SIMD
}  // namespace weft::detail
