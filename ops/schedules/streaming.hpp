// The streaming schedule: a group takes a block of rows, and sweeps the columns once for each step that reduces, keeps
// or writes. Sweeps after the first find the row in cache. Every step has its own extents and strides, so this schedule
// is right for any operands. It is the SIMD schedule of CPUs, and serves GPUs where a row does not fit in registers.
#pragma once

#include <weft/ops/schedules/streaming/cursor.hpp>
#include <weft/ops/schedules/streaming/moves.hpp>
#include <weft/ops/schedules/streaming/products.hpp>
#include <weft/ops/schedules/streaming/sweeps.hpp>

namespace weft::detail::streaming {

/// Runs the reduction `Reducer` on I's sweep.
template <class I, class Reducer, class C>
WEFT_INLINE void reduce(C& c) {
  using R = typename Reducer::Function;
  const auto state = c.lanes.reduce(reduce_columns<I, Reducer>(c), R{});
  scalar<Reducer::id>(c) = static_cast<typename I::Element>(R::finish(state, width<I>(c)));
}

/// The steps that write a row's worth of memory.
template <class I, class C>
WEFT_INLINE void run_writing_step(C& c) {
  if constexpr (I::action == Action::product) {
    multiply<I>(c);
  } else if constexpr (I::action == Action::outer) {
    accumulate_outer<I>(c);
  } else if constexpr (I::action == Action::across) {
    accumulate_across<I>(c);
  } else if constexpr (I::action == Action::scan) {
    scan<I>(c);
  } else if constexpr (I::action > Action::scan && I::action <= Action::take) {
    pick_row<I>(c);
  } else if constexpr (I::reducer >= 0) {
    reduce<I, At<C, I::reducer>>(c);
  } else {
    write<I>(c);
  }
}

template <class I, class C>
WEFT_INLINE void run_on_row(C& c) {
  auto& own = scalar<I::id>(c);
  if constexpr (I::action == Action::load || I::action == Action::index) {
    own = element_of<I>(c, 0);
  } else if constexpr (I::action == Action::reduce) {
    if constexpr (Input<C, I, 0>::reducer != I::id) reduce<I, I>(c);
  } else if constexpr (I::width == Width::one && (I::action == Action::slice || I::action == Action::take)) {
    if (binding<I>(c).cols > 0) own = picked<I>(c, 0);
  } else if constexpr (I::action == Action::total && I::width == Width::one) {
    own = I::Function::accumulate(own, scalar<input<I, 0>>(c));
  } else if constexpr (I::action == Action::total) {
    own = I::Function::merge(own, reduce_columns<I, I>(c));
  } else {
    // Lanes read what other lanes keep, and a store may overwrite what they read.
    c.lanes.sync();
    run_writing_step<I>(c);
    c.lanes.sync();
  }
}

template <class I, class C>
WEFT_INLINE void run_step(C& c) {
  using T = typename I::Element;
  auto& own = scalar<I::id>(c);
  if constexpr (I::action == Action::literal) {
    own = number_with_bits<T>(I::bits);
  } else if constexpr (I::action == Action::scalar) {
    own = number_with_bits<T>(binding<I>(c).number);
  } else if constexpr (I::computes && I::width == Width::one) {
    if constexpr (I::slot >= 0) {
      if (!c.at.template lies_in<true>(binding<I>(c))) return;
    }
    own = compute_from<I, 1>(c, c.scalars, typename I::Inputs{})[0];
  } else if constexpr (I::action != Action::side && (I::width == Width::one || I::kept || I::action > Action::map)) {
    if (c.at.template lies_in<(I::action < Action::total)>(binding<I>(c))) run_on_row<I>(c);
  }
}

template <class I, class C>
WEFT_INLINE void run_step_on_rows(C& c, Index first, int count) {
  WEFT_NO_UNROLL
  for (int i = 0; i < count; ++i) {
    c.in_batch = i;
    c.at = {c.frame, first + i};
    run_step<I>(c);
  }
}

template <class I, class C>
WEFT_INLINE void start_partial([[maybe_unused]] C& c) {
  using State = LongState<typename I::Element>;
  if constexpr (I::action == Action::total) {
    scalar<I::id>(c) = I::Function::template init<State>();
  } else if constexpr (I::action == Action::across || I::action == Action::outer) {
    const Index size = c.frame.resumes ? 0 : binding<I>(c).depth * binding<I>(c).row_stride;
    for (Index i = c.lanes.lane(); i < size; i += c.lanes.size())
      partial_of<I>(c)[i] = I::Function::template init<State>();
    c.lanes.sync();
  }
}

template <class I, class C>
WEFT_INLINE void finish_partial([[maybe_unused]] C& c) {
  if constexpr (I::action == Action::total) {
    auto state = scalar<I::id>(c);
    if constexpr (I::width != Width::one) state = c.lanes.reduce(state, typename I::Function{});
    auto* const partial = partial_of<I>(c);
    if (c.lanes.lane() == 0) *partial = c.frame.resumes ? I::Function::merge(*partial, state) : state;
  }
}

template <class C, int... Id>
WEFT_INLINE void run(C c, Ids<Id...>) {
  (start_partial<At<C, Id>>(c), ...);
  const auto [first, last] = even_share(c.frame.rows, c.lanes.group(), c.lanes.groups());
  // Each step runs on a batch of short rows before the next begins, so that one row's wait for a reduction overlaps
  // with the work on another.
  for (Index row = first; row < last; row += c.batch())
    (run_step_on_rows<At<C, Id>>(c, row, last - row < c.batch() ? static_cast<int>(last - row) : c.batch()), ...);
  (finish_partial<At<C, Id>>(c), ...);
}

}  // namespace weft::detail::streaming
