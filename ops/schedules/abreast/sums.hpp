// The reductions and products of a strip: along its rows, and across them.
#pragma once

#include <weft/ops/functions/reductions.hpp>
#include <weft/ops/schedules/abreast/strip.hpp>

#include <algorithm>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace abreast {

/// No more terms, and no more strips, are summed in the elements' own type. That keeps the rounding error small.
inline constexpr Index terms_per_sum = 128, strips_per_sum = 64;

/// What the runs of terms in a row have come to. A state may be no more precise than the terms, so it has two levels.
template <class State>
struct Carried {
  static constexpr Index recent_runs = 32;
  State recent, earlier;
};

/// Takes the `count` sums of the `run` with that number into the `states`, and leaves in their place all so far.
template <class R, class T, int N, class State>
[[gnu::noinline]] void carry_over(Pack<T, N>* sums, Carried<State>* states, int count, Index run) {
  constexpr Index period = Carried<State>::recent_runs;
  for (int row = 0; row < count * N; ++row) {
    auto& [recent, earlier] = states[row];
    const T own = sums[row / N][row % N];
    recent = run % period == 0 ? static_cast<State>(own) : R::accumulate(recent, own);
    const State all = run < period ? recent : R{}(earlier, recent);
    if (run % period == period - 1) earlier = all;
    sums[row / N].set(row % N, static_cast<T>(all));
  }
}

/// Gives `sums` the reduction by step `Reducer` of I's sweep. If I is kept, the same sweep keeps it.
template <class I, class Reducer, class S>
void reduce_columns(S& s, Index length, ValueIn<I, S>* sums) {
  using T = typename I::Element;
  using R = typename Reducer::Function;
  Carried<StateOf<Reducer>> states[S::most_blocks * S::pack];
  for (Index first = 0; first < length; first += terms_per_sum) {
    WEFT_NO_UNROLL
    for (int block = 0; block < s.blocks; ++block) {
      if constexpr (input<Reducer, 1> >= 0) {
        sums[block] = single<input<Reducer, 1>>(s, block);
      } else {
        sums[block] = broadcast<S::pack>(R::template init<T>());
      }
    }
    for (Index j = first; j < std::min(first + terms_per_sum, length); ++j) {
      for_each_block<Reducer>(s, [&](Index block) {
        const ValueIn<I, S> value = value_for<I>(s, j, block);
        if constexpr (I::kept) store_pack(place_of<I>(s, j, block), value);
        sums[block] = map_vectors<T>(R{}, sums[block], value);
      });
    }
    if (length > terms_per_sum) carry_over<R>(sums, states, s.blocks, first / terms_per_sum);
  }
}

template <class I, class Reducer, class S>
void reduce(S& s) {
  const Index length = width<std::conditional_t<I::kept, I, Input<S, I, 0>>>(s);
  auto& results = cell<Reducer::id>(s.singles);
  reduce_columns<I, Reducer>(s, length, results);
  for_each_block<Reducer>(s, [&](Index block) {
    results[block] = map_vectors<typename I::Element>(
        [length](auto state) { return Reducer::Function::finish(state, length); }, results[block]);
  });
}

/// Each row times the side matrix, a few of its columns and a band of its rows at a time.
template <class I, class S>
void multiply(S& s) {
  using T = typename I::Element;
  constexpr int n = S::pack, together = 4;
  constexpr Index band = 16, run = band * terms_per_sum;
  const MatrixBinding& side = binding<Input<S, I, 1>>(s);
  const Index wide = s.frame.wide, narrow = s.frame.narrow;
  Pack<T, n> totals[together][S::most_blocks];
  Carried<LongState<T>> states[together][S::most_blocks * n];
  for (Index first = 0; first < narrow; first += together) {
    const auto count = static_cast<int>(std::min<Index>(narrow - first, together));
    for (Index begin = 0; begin < wide; begin += band) {
      const Index end = std::min(begin + band, wide);
      for_each_block<I>(s, [&](Index block) {
        Pack<T, n> sums[together]{};
        WEFT_NO_UNROLL
        for (Index j = begin; j < end; ++j) {
          const T* const factors = reinterpret_cast<const T*>(side.data) + j * side.row_stride;
          const Pack<T, n> value = value_for<I>(s, j, block);
          WEFT_UNROLL
          for (int i = 0; i < together; ++i) {
            const auto factor = broadcast<n>(factors[std::min(first + i, narrow - 1) * side.col_stride]);
            sums[i] = map_vectors<T>(math::AddProduct(), sums[i], value, factor);
          }
        }
        WEFT_UNROLL
        for (int i = 0; i < together; ++i)
          totals[i][block] = begin % run == 0 ? sums[i] : map_vectors<T>(Sum{}, totals[i][block], sums[i]);
      });
      for (int i = 0; wide > run && (end % run == 0 || end == wide) && i < count; ++i)
        carry_over<Sum>(totals[i], states[i], s.blocks, begin / run);
    }
    for (int i = 0; i < count; ++i)
      for_each_block<I>(s, [&](Index block) { store_pack(place_of<I>(s, first + i, block), totals[i][block]); });
  }
}

/// Whether step I has a pack of sums in scratch for each of its partial results.
template <class I>
inline constexpr bool accumulates =
    I::action >= Action::total&& I::action <= Action::outer && !I::has_layers && !IsBinned<I>;

template <class I, class S>
Index count_of_sums(const S& s) {
  return I::action == Action::total ? 1 : I::action == Action::across ? width<I>(s) : s.frame.wide * s.frame.narrow;
}

/// Adds what the strip's own rows came to.
template <class I, class S>
void add_to_sum(S& s, Index number, ValueIn<I, S> value) {
  using T = typename I::Element;
  if (s.last_count < S::pack) value = keep_first(s.last_count, value, I::Function::template init<T>());
  T* const sum = scratch_of<I>(s) + number * S::pack;
  store_pack(sum, map_vectors<T>(typename I::Function{}, load_pack<S::pack>(sum), value));
}

/// Adds the merge of `term(block)` over the strip.
template <class I, class S, class Term>
void accumulate(S& s, Index number, Term term) {
  using T = typename I::Element;
  auto sum = broadcast<S::pack>(I::Function::template init<T>());
  for_each_block<I>(s, [&](Index block) { sum = map_vectors<T>(typename I::Function{}, sum, term(block)); });
  add_to_sum<I>(s, number, sum);
}

/// A few columns of each operand at a time, whose sums stay in registers for the whole strip.
template <class I, class S>
void accumulate_outer(S& s) {
  using T = typename I::Element;
  constexpr int lefts = 2, rights = 4;
  const Index wide = s.frame.wide, narrow = s.frame.narrow;
  for (Index j = 0; j < wide; j += lefts) {
    for (Index c = 0; c < narrow; c += rights) {
      ValueIn<I, S> sums[lefts * rights]{};
      for_each_block<I>(s, [&](Index block) {
        const ValueIn<I, S> left[] = {value_for<I>(s, j, block), value_for<I>(s, std::min(j + 1, wide - 1), block)};
        WEFT_UNROLL
        for (int e = 0; e < lefts * rights; ++e) {
          const auto right = evaluate<Input<S, I, 1>>(s, std::min(c + e / lefts, narrow - 1), block, s.singles);
          sums[e] = map_vectors<T>(math::AddProduct(), sums[e], left[e % lefts], right);
        }
      });
      WEFT_UNROLL
      for (int e = 0; e < lefts * rights; ++e) {
        if (j + e % lefts < wide && c + e / lefts < narrow)
          add_to_sum<I>(s, (c + e / lefts) * wide + j + e % lefts, sums[e]);
      }
    }
  }
}

template <class I, class S>
void clear_sums([[maybe_unused]] S& s) {
  if constexpr (accumulates<I>)
    std::fill_n(scratch_of<I>(s), count_of_sums<I>(s) * S::pack, I::Function::template init<typename I::Element>());
}

template <class I, class S>
void add_to_partial([[maybe_unused]] S& s, [[maybe_unused]] bool is_first) {
  if constexpr (accumulates<I>) {
    using State = StateOf<I>;
    const typename I::Function merge;
    const Index cols = I::action == Action::total ? 1 : width<I>(s);
    for (Index i = 0; i < count_of_sums<I>(s); ++i) {
      State& state = s.frame.template own<State>(I::slot, s.group)[i / cols * binding<I>(s).row_stride + i % cols];
      state = merge.accumulate(is_first ? I::Function::template init<State>() : state,
                               fold(merge, load_pack<S::pack>(scratch_of<I>(s) + i * S::pack)));
    }
  }
}

}  // namespace abreast
}  // namespace WEFT_SIMD
}  // namespace weft::detail
