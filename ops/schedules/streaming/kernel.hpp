// The streaming schedule: a group takes a block of rows, and sweeps the columns once for each step that reduces, keeps
// or writes. Later sweeps find the row in cache, if it fits. Every step has its own extents and strides, so this
// schedule is right for any operands. It is the SIMD schedule of CPUs, and serves GPUs where a row is sparse or does
// not fit in registers. There, groups that share a warp take neighbouring rows in step with each other, and a group for
// very long rows is a cluster.
#pragma once

#include <weft/ops/plan/code_name.hpp>
#include <weft/ops/schedules/layers.hpp>
#include <weft/ops/schedules/streaming/bands.hpp>
#include <weft/ops/schedules/streaming/batches.hpp>
#include <weft/ops/schedules/streaming/cursor.hpp>
#include <weft/ops/schedules/streaming/entries.hpp>
#include <weft/ops/schedules/streaming/moves.hpp>
#include <weft/ops/schedules/streaming/products.hpp>
#include <weft/ops/schedules/streaming/recurrences.hpp>
#include <weft/ops/schedules/streaming/scans.hpp>
#include <weft/ops/schedules/streaming/scatters.hpp>
#include <weft/ops/schedules/streaming/stores.hpp>
#include <weft/ops/schedules/streaming/sweeps.hpp>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace streaming {

/// Runs the reduction `Reducer` on I's sweep.
template <class I, class Reducer, class C>
WEFT_INLINE void reduce(C& c) {
  const auto own = [&] {
    if constexpr (I::pattern >= 0) {
      return reduce_entries<I>(c);
    } else {
      return reduce_columns<I, Reducer>(c);
    }
  };
  end_reduction<Reducer>(c, c.lanes.reduce(own(), typename Reducer::Function{}));
}

/// The steps that write a row's worth of memory.
template <class I, class C>
WEFT_INLINE void run_writing_step(C& c) {
  if constexpr (I::action == Action::expand) {
    expand<I>(c);
  } else if constexpr (I::action == Action::product) {
    if constexpr (Input<C, I, 1>::pattern >= 0) {
      multiply_by_sparse<I>(c);
    } else if constexpr (I::pattern >= 0) {
      multiply_entries<I>(c);
    } else {
      multiply<I>(c);
    }
  } else if constexpr (I::pattern >= 0) {
    accumulate_entries<I>(c);
  } else if constexpr (I::action == Action::outer) {
    start_segment<I>(c);
    accumulate_outer<I>(c);
  } else if constexpr (I::action == Action::across) {
    start_segment<I>(c);
    accumulate_across<I>(c, {0, width<I>(c)});
  } else if constexpr (I::action == Action::scan) {
    scan<I>(c);
  } else if constexpr (I::action == Action::recurrence) {
    if constexpr (I::leader == I::id)
      recur<I>(c, std::make_integer_sequence<int, I::Function::carries>{}, typename C::Steps::All{});
  } else if constexpr (I::action == Action::scatter) {
    scatter_row<I>(c, std::make_integer_sequence<int, I::arity - 1>{});
  } else if constexpr (I::action >= Action::slice && I::action <= Action::take) {
    pick_row<I>(c);
  } else if constexpr (I::reducer >= 0) {
    reduce<I, At<C, I::reducer>>(c);
  } else if constexpr (I::action == Action::store && C::Steps::joint_stores > 0) {
    write_among_others<I>(c);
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
    if (part_in_launch<I>(c) >= Duty::combines) {
      take_reduction<I>(c);
    } else if constexpr (Input<C, I, 0>::reducer != I::id) {
      reduce<I, I>(c);
    }
  } else if constexpr (I::width == Width::one && (I::action == Action::slice || I::action == Action::take)) {
    if (binding<I>(c).cols > 0) own = picked<I>(c, 0);
  } else if constexpr (I::has_layers && C::on_cpu) {
    add_to_layer<I>(c.frame, c.partial + c.in_batch, c.at.offset_in(binding<I>(c)), reduce_columns<I, I>(c));
  } else if constexpr (I::action == Action::total && I::width == Width::one) {
    if (!c.idle) own = I::Function::accumulate(own, scalar<input<I, 0>>(c));
  } else if constexpr (I::action == Action::total) {
    if (C::on_cpu || !c.idle) own = I::Function::merge(own, reduce_columns<I, I>(c));
  } else if constexpr (I::action != Action::store || Input<C, I, 0>::reducer != I::id) {
    // Lanes read what other lanes keep, and a store may overwrite what they read.
    c.lanes.sync();
    if (C::on_cpu || I::action < Action::total || I::pattern >= 0 || !c.idle) run_writing_step<I>(c);
    c.lanes.sync();
  }
}

template <class I, class C>
WEFT_INLINE void run_step(C& c) {
  using T = typename I::Element;
  auto& own = scalar<I::id>(c);
  if (skips<I>(c)) return;
  if constexpr (I::action == Action::scalar) {
    own = number_with_bits<T>(binding<I>(c).number);
  } else if constexpr (I::computes && I::width == Width::one) {
    if constexpr (I::slot >= 0) {
      if (!c.at.template lies_in<true>(binding<I>(c))) return;
    }
    own = compute_from<I, 1>(c, c.scalars, typename I::Inputs{})[0];
  } else if constexpr (I::action != Action::side && (I::width == Width::one || I::kept || I::action > Action::map)) {
    constexpr bool writes = I::action >= Action::total;
    if (c.at.template lies_in<!writes>(binding<I>(c)) && !(writes && repeats<I>(c))) run_on_row<I>(c);
  }
  if constexpr (C::Steps::template is_doubt<I::id>) cell<I::id>(c.doubts) |= c.lanes.any(own);
}

/// The state stays in a register meanwhile. In the cursor, each row would wait for the store of the one before.
template <class I, class C>
WEFT_INLINE void add_batch_to_total(C& c, Index first, int count) {
  auto state = scalar<I::id>(c);
  WEFT_NO_UNROLL
  for (int i = 0; i < count; ++i) {
    c.in_batch = i;
    c.move_to(first + i);
    if (!skips<I>(c) && c.at.template lies_in<false>(binding<I>(c)) && !repeats<I>(c))
      state = I::Function::accumulate(state, scalar<input<I, 0>>(c));
  }
  scalar<I::id>(c) = state;
}

template <class I, class C>
WEFT_INLINE void run_step_on_rows(C& c, Index first, int count) {
  if constexpr (I::only_if >= 0) {
    if (!cell<I::only_if>(c.doubts)) return;
  }
  if constexpr (C::on_cpu && (I::kept || I::action == Action::store)) {
    if (binding<I>(c).rows == 0) return;  // It is switched off, as most are between two GEMMs.
  }
  if constexpr (C::on_cpu && I::action == Action::reduce && I::pattern >= 0 && I::only_if < 0) {
    if (binding<I>(c).staged) return reduce_short_rows<I>(c, first, count);
  }
  if constexpr (goes_by_bands<I, C>) {
    run_by_bands<I>(c, first, count);
  } else if constexpr (C::on_cpu && I::action == Action::total && I::width == Width::one && !I::has_layers) {
    add_batch_to_total<I>(c, first, count);
  } else {
    constexpr bool serves_all = !I::by_row && I::width == Width::one && I::action <= Action::map;
    WEFT_NO_UNROLL
    for (int i = 0; i < (serves_all ? 1 : count); ++i) {
      c.in_batch = i;
      c.move_to(first + i);
      run_step<I>(c);
    }
  }
}

/// Shares the partial results of a sum across rows between the lanes of the group or the team that they belong to.
template <class I, class C, class Body>
WEFT_INLINE void for_each_partial(const C& c, Body body) {
  const Index size = binding<I>(c).depth * binding<I>(c).row_stride, lanes = c.lanes.size();
  const Index first = c.lanes.lane() + (I::pattern >= 0 ? group_in_team(c.lanes) * lanes : 0);
  for (Index i = first; i < size; i += I::pattern >= 0 ? c.lanes.groups_per_team() * lanes : lanes) body(i);
}

template <class I, class C>
WEFT_INLINE void start_partial([[maybe_unused]] C& c) {
  using State = StateOf<I>;
  if constexpr (I::action == Action::total) {
    scalar<I::id>(c) = I::Function::template init<State>();
  } else if constexpr (I::action == Action::across || I::action == Action::outer) {
    if (!c.frame.resumes && !binding<I>(c).shared)
      for_each_partial<I>(c, [&](Index i) { lines_of<I>(c)[i] = I::Function::template init<State>(); });
    c.lanes.sync();
  } else {
    start_scatter<I>(c);
  }
}

template <class I, class C>
WEFT_INLINE void finish_partial([[maybe_unused]] C& c) {
  if constexpr (I::action == Action::scatter) {
    finish_scatter<I>(c);
  } else if constexpr (I::action == Action::total) {
    auto state = scalar<I::id>(c);
    if constexpr (I::width != Width::one) state = c.lanes.reduce(state, typename I::Function{});
    auto* const partial = partial_of<I>(c);
    if (c.lanes.lane() == 0) *partial = c.frame.resumes ? I::Function::merge(*partial, state) : state;
  } else if constexpr ((I::action == Action::across || I::action == Action::outer) && I::pattern >= 0 && !C::on_cpu) {
    auto* const partial = reinterpret_cast<StateOf<I>*>(binding<I>(c).data) +
                          c.lanes.team() * binding<I>(c).depth * binding<I>(c).row_stride;
    for_each_partial<I>(c, [&](Index i) { partial[i] = lines_of<I>(c)[i]; });
  }
}

/// The rows that this team takes, or their positions in the list of long ones.
template <class C>
WEFT_INLINE Share rows_of_team(const C& c) {
  const Index rows = c.frame.rows * c.frame.segments, team = c.lanes.team(), teams = c.lanes.teams();
  const Balance& balance = c.frame.balance;
  if (C::Steps::can_be_split && C::Steps::has_partial_lines && c.frame.segments > 1) {
    const auto [first, last] = even_share(c.frame.segments, team, teams);
    return {first * c.frame.rows, last * c.frame.rows};
  }
  if constexpr (!C::on_cpu && !C::Steps::sparse) {
    // Rows side by side then begin at whole sectors.
    const Index together = c.lanes.groups_per_team();
    const auto [first, last] = even_share((rows + together - 1) / together, team, teams);
    return {first * together, last * together < rows ? last * together : rows};
  }
  if (!C::Steps::sparse || balance.offsets.data == nullptr) return even_share(rows, team, teams);
  if (balance.takes == Balance::listed_rows) return even_share(balance.long_row_count, team, teams);
  const auto work_before = [&](Index row) { return balance.offsets[row] + row * balance.row_weight; };
  const auto row_at = [&](Index work) {
    return first_reached(0, rows, [&](Index row) { return work_before(row) >= work; });
  };
  const Share work = even_share(work_before(rows), team, teams);
  return {row_at(work.first), row_at(work.last)};
}

/// For a GPU's group that has its team to itself, in a pass that keeps no rows.
template <class C, int... Id>
WEFT_INLINE void run_batch(C& c, Share rows, Ids<Id...>) {
  Saved<C> saved;
  WEFT_ROLLED
  for (int i = 0; i < rows.last - rows.first; ++i) {
    c.at = {c.frame, rows.first + i};
    c.doubts = {};
    ((At<C, Id>::sums_wide_across ? void() : run_step<At<C, Id>>(c)), ...);
    saved.save(c, i);
  }
  (accumulate_batch<At<C, Id>>(c, saved, rows), ...);
}

template <class C, int... Id>
WEFT_INLINE void run_rows(C& c, Index first, Index last, Ids<Id...>) {
  // Each step runs on a batch of short rows before the next begins, so that one row's wait for a reduction overlaps
  // with the work on another.
  constexpr bool may_chain = !C::on_cpu && C::Steps::can_be_split && C::Steps::scans;
  if (may_chain && c.frame.chains) first = 0, last = c.frame.rows * c.frame.segments;
  for (Index i = first; i < last; i += c.batch() * c.lanes.groups_per_team()) {
    if constexpr (may_chain) {
      if (c.frame.chains) i = next_segment(c);
      if (i >= last) break;
    }
    Index row = i;
    c.doubts = {};
    if constexpr (!C::on_cpu) {
      c.idle = i + group_in_team(c.lanes) >= last;
      row = c.idle ? i : i + group_in_team(c.lanes);
      c.held = {};
    }
    if constexpr (C::Steps::sparse && !C::on_cpu) {
      const Balance& balance = c.frame.balance;
      if (balance.takes == Balance::listed_rows) row = balance.long_rows[row];
      if (balance.takes == Balance::short_rows) c.idle |= balance.offsets[row + 1] - balance.offsets[row] > long_row;
      if (c.idle && c.lanes.groups_per_team() == 1) continue;
    }
    (run_step_on_rows<At<C, Id>>(c, row, last - i < c.batch() ? static_cast<int>(last - i) : c.batch()), ...);
  }
}

template <class C, int... Literal>
WEFT_INLINE void set_literals([[maybe_unused]] C& c, Ids<Literal...>) {
  ((cell<Literal>(c.scalars)[0] = number_with_bits<typename At<C, Literal>::Element>(At<C, Literal>::bits)), ...);
}

/// A pass with totals in layers, as ../layers.hpp tells.
template <class C, int... Id, int... Sums>
requires C::Steps::has_layers WEFT_INLINE void run(C c, Ids<Id...>, [[maybe_unused]] Ids<Sums...> sums) {
  set_literals(c, typename C::Steps::Literals{});
  if constexpr (C::on_cpu) {
    for_each_period<typename C::Steps>(c.frame, c.lanes, sums, [&](Share rows, Index origin) {
      for (Index i = rows.first; i < rows.last; i += c.batch()) {
        c.doubts = {};
        c.partial = i - origin;
        (run_step_on_rows<At<C, Id>>(c, i, rows.last - i < c.batch() ? static_cast<int>(rows.last - i) : c.batch()),
         ...);
      }
    });
    fence_uncached_stores();
  } else {
    const Index rows = c.frame.rows * c.frame.segments, period = c.frame.period, own = group_in_team(c.lanes);
    for (Index first = c.lanes.first_group_of_team(); first < period; first += c.lanes.groups()) {
      (start_partial<At<C, Sums>>(c), ...);
      for (Index i = first; i < rows; i += period) {
        c.doubts = {};
        c.idle = first + own >= period || i + own >= rows;
        (run_step_on_rows<At<C, Id>>(c, c.idle ? i : i + own, 1), ...);
      }
      const auto finish = [&]<class I>(I) {
        const auto state = c.lanes.reduce(scalar<I::id>(c), typename I::Function{});
        if (c.lanes.lane() == 0 && first + own < period)
          put_layer<I>(c.frame, first + own, c.at.offset_in(binding<I>(c)), state);
      };
      (finish(At<C, Sums>{}), ...);
    }
  }
}

template <class C, int... Id, int... Sums>
WEFT_INLINE void run(C c, Ids<Id...>, Ids<Sums...>) {
  set_literals(c, typename C::Steps::Literals{});
  (start_partial<At<C, Sums>>(c), ...);
  auto [first, last] = rows_of_team(c);
  if constexpr (!C::on_cpu && !C::Steps::sparse && !C::Steps::is_long && C::Steps::sums_wide_across &&
                !((At<C, Id>::kept || IsBinned<At<C, Id>>) || ...)) {
    constexpr int batch = Saved<C>::most_rows;
    for (; c.frame.batch > 1 && first < last; first += batch)
      run_batch(c, {first, first + batch < last ? first + batch : last}, Ids<Id...>{});
  }
  if constexpr (C::on_cpu && C::Steps::fetches && C::Steps::foldable && C::Steps::has_outer_axes) {
    // A stencil takes a tile of rows through all planes, so that the cache still has the plane before.
    const Index tile = c.frame.tile_rows > 0 ? c.frame.tile_rows : last,
                plane = c.frame.tile_rows > 0 ? c.frame.matrix_rows : last;
    for (Index row = 0; row < plane; row += tile) {
      for (Index origin = first / plane * plane; origin < last; origin += plane) {
        const Index end = origin + (row + tile < plane ? row + tile : plane);
        run_rows(c, origin + row < first ? first : origin + row, end < last ? end : last, Ids<Id...>{});
      }
    }
  } else {
    run_rows(c, first, last, Ids<Id...>{});
  }
  (finish_partial<At<C, Sums>>(c), ...);
  if constexpr (C::on_cpu) fence_uncached_stores();
}

}  // namespace streaming

template <class Name, class PassFrame, int N>
struct StreamingKernel {
  PassFrame frame;

  template <LaneGroup Lanes>
  WEFT_INLINE void operator()(Lanes& lanes) const {
    using PassCode = CodeNamed<Name>;
    streaming::run(streaming::Cursor<PassCode, Lanes, N>{frame, lanes}, typename PassCode::Standalone{},
                   typename PassCode::Accumulations{});
  }
};

}  // namespace WEFT_SIMD
}  // namespace weft::detail
