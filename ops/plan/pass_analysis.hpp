// Works out, at compile time, what the schedules need to know about the steps of one pass.
#pragma once

#include <weft/ops/functions/addresses.hpp>
#include <weft/ops/graph/graph.hpp>
#include <weft/ops/plan/plan.hpp>
#include <weft/ops/plan/sweeps.hpp>
#include <weft/ops/plan/widths.hpp>

#include <algorithm>
#include <span>
#include <utility>

namespace weft::detail {

/// Finds the steps that compute from the entries of a sparse row, and those that visit them.
constexpr bool mark_sparse_steps(std::span<Step> steps) {
  for (int s = 0; s < static_cast<int>(steps.size()); ++s) {
    Step& step = steps[s];
    if (step.sparse) step.pattern = s;
    for (int i = 0; i < step.arity && step.computes(); ++i) step.sparse |= steps[step.in[i]].sparse;
    if (step.action == Action::expand) step.pattern = step.in[0];
    if (step.arity > 0 && steps[step.in[0]].function.purpose == Purpose::where_stored)
      step.pattern = steps[step.in[0]].in[1];
  }
  return std::any_of(steps.begin(), steps.end(), [](const Step& step) { return step.sparse; });
}

constexpr bool keeps_to_rows(const Step& step) {
  if (step.sparse || step.has_layers() || step.action == Action::scatter || step.bins()) return false;
  if (step.multiplies() && kind_of(step.type) != reals) return false;
  return !step.moves_columns() || step.action == Action::scan || step.picks_one();
}

/// Finds the steps that only the careful side of a fallback needs.
constexpr void mark_rare_steps(std::span<Step> steps) {
  PerItem<int> has_user(static_cast<int>(steps.size()));
  for (int s = static_cast<int>(steps.size()) - 1; s >= 0; --s) {
    Step& step = steps[s];
    const bool may_skip = step.computes() || step.action == Action::reduce || step.action == Action::literal;
    if (!may_skip || step.only_if > s) step.only_if = -1;
    const bool chooses = step.function.purpose == Purpose::fallback && step.width == Width::one && step.by_row;
    for (int i = 0; i < step.arity; ++i) {
      const int need = chooses && i == 1 && step.only_if < 0 ? step.in[0] : step.only_if;
      int& of_operand = steps[step.in[i]].only_if;
      of_operand = has_user[step.in[i]]++ == 0 || of_operand == need ? need : -1;
    }
  }
}

/// Gives each functor with state a place among the others.
constexpr int place_functors(std::span<Step> steps) {
  int size = 0;
  for (Step& step : steps) {
    if (step.function.functor_size == 0) continue;
    step.bits = static_cast<std::uint64_t>(size);
    size += (step.function.functor_size + functor_alignment - 1) / functor_alignment * functor_alignment;
  }
  return size;
}

constexpr int wide_words(const Step& step) {
  return step.width == Width::wide ? std::max(size_of(step.type) / 4, 1) : 0;
}

/// The most of one wide column that lives across a reduction or a scan. Rare steps and takes load anew what they need.
/// A compiler may also `defer` the terms of a sum until that takes them.
constexpr int words_across_barriers(std::span<const Step> steps, bool defer) {
  const int count = static_cast<int>(steps.size());
  PerItem<int> last_user(count), users(count);
  for (int s = count - 1; s >= 0; --s) {
    const Step& step = steps[s];
    int when = s;
    if (defer && step.computes() && users[s] == 1 && !steps[last_user[s]].computes() &&
        steps[last_user[s]].action != Action::store)
      when = std::exchange(last_user[s], s);
    for (int i = 0; i < step.arity && step.only_if < 0 && !step.picks_one(); ++i)
      last_user[step.in[i]] = std::max(last_user[step.in[i]], when), ++users[step.in[i]];
  }
  int most = 0;
  for (int barrier = 0; barrier < count; ++barrier) {
    if (!steps[barrier].combines_columns()) continue;
    int live = steps[barrier].action == Action::scan ? wide_words(steps[barrier]) : 0;
    for (int s = 0; s < barrier; ++s) live += last_user[s] > barrier && steps[s].by_row ? wide_words(steps[s]) : 0;
    most = std::max(most, live);
  }
  return most;
}

/// The registers that one wide column needs: what is carried from row to row, and the most that is held at once, which
/// is either all the loads or all that lives across a reduction or a scan.
constexpr int words_per_wide_column(std::span<const Step> steps, bool loops_over_rows) {
  constexpr int words_of_digits = 7;
  int carried = 0, most = 0;
  for (const Step& step : steps) {
    if (step.action == Action::load && step.by_row) most += wide_words(step);
    if (step.function.purpose == Purpose::reads_memory && step.width == Width::wide) most += 2 + wide_words(step);
    if (step.action == Action::across || (step.action == Action::load && !step.by_row && loops_over_rows)) {
      carried += step.bins() && step.width == Width::wide ? words_of_digits : wide_words(step);
    }
  }
  // What a total takes, a lane has in all its columns at once if another step needs it too.
  for (const Step& total : steps) {
    if (total.action != Action::total || !steps[total.in[0]].computes()) continue;
    const auto shares_it = [&](const Step& other) { return other.computes() && is_operand_of(other, total.in[0]); };
    most += std::any_of(steps.begin(), steps.end(), shares_it) ? wide_words(steps[total.in[0]]) : 0;
  }
  const int live = words_across_barriers(steps, false);
  return carried + std::max(most, live > most ? std::min(live, words_across_barriers(steps, true)) : 0);
}

constexpr bool fits_one_sweep(const Step& step) {
  if (step.sparse || step.only_if >= 0 || step.has_layers() || step.bins() ||
      step.round > (step.width == Width::one ? 1 : 0))
    return false;
  if (step.action == Action::store) return step.width == Width::one;
  return step.action <= Action::map || step.action == Action::reduce || step.action == Action::total;
}

/// For Pass::runs_on: no column needs a reduction, or a value from elsewhere.
constexpr bool can_run_on(std::span<const Step> steps) {
  PerItem<int> follows_reduction(static_cast<int>(steps.size()));
  for (int s = 0; s < static_cast<int>(steps.size()); ++s) {
    const Step& step = steps[s];
    const Purpose purpose = step.function.purpose;
    const bool reduces = step.action == Action::reduce;
    const bool is_plain = step.action <= Action::map || step.action == Action::scan || step.action == Action::store ||
                          (step.action == Action::total && !step.has_layers()) ||
                          (reduces && steps[step.in[0]].width == Width::wide);
    if (!is_plain || step.sparse || step.only_if >= 0 || purpose == Purpose::reads_memory ||
        purpose == Purpose::shift || purpose == Purpose::placement)
      return false;
    for (int i = 0; i < step.arity; ++i) follows_reduction[s] |= follows_reduction[step.in[i]];
    if (follows_reduction[s] && (reduces || step.width != Width::one)) return false;
    follows_reduction[s] |= reduces;
  }
  return true;
}

constexpr bool rereads(std::span<const Step> steps) {
  AxisSet used = 0;
  for (const Step& step : steps) used |= step.source.axes();
  return std::any_of(steps.begin(), steps.end(), [used](const Step& step) {
    return step.action == Action::load && step.moves_row() && step.source.axes() != used;
  });
}

/// What each element costs a pass that waits for its arithmetic, and not for memory.
inline constexpr int least_long_cost = 256;

/// Of a step that does more than compute. Most steps of a long program do not, and compilers limit what they evaluate.
constexpr void note_action(Pass& pass, Step& step, std::span<const Step> steps) {
  pass.accumulates |= step.accumulates();
  pass.has_partial_lines |= step.accumulates() && step.action != Action::total;
  pass.sums_columns |= pass.has_partial_lines || step.has_layers() || (step.accumulates() && step.width != Width::one);
  pass.bins |= step.bins();
  pass.scans |= step.action == Action::scan;
  pass.recurs |= step.action == Action::recurrence;
  pass.multiplies |= step.multiplies();
  pass.multiplies_floats |= step.multiplies() && step.type == Type::float32;
  pass.can_be_split &= step.can_be_split() && (pass.two_widths || !(step.multiplies() || step.picks_one()));
  pass.keeps_to_rows &= keeps_to_rows(step);
  step.folds_narrow = step.action == Action::reduce && steps[step.in[0]].width == Width::narrow;
  step.round += step.spans_row() ? 1 : 0;
  if (step.has_layers()) pass.layers = step.source.axes();
  if (step.moves_row()) pass.widest_moved = std::max(pass.widest_moved, size_of(step.type));
  if (step.action == Action::side) pass.side_words += size_of(step.type) / 4;
  if (step.action == Action::outer) pass.outer_words += size_of(step.type) / 4, ++pass.outer_products;
}

constexpr void note_value(Pass& pass, const Step& step) {
  const bool reads_memory = step.function.purpose == Purpose::reads_memory;
  const AxisSet axes = step.source.axes();
  pass.has_narrow |= step.width == Width::narrow;
  pass.shifts |= step.function.purpose == Purpose::shift;
  pass.fetches |= reads_memory && step.width != Width::one;
  pass.keeps_to_rows &= !reads_memory;
  pass.reads += step.width != Width::one && (step.action == Action::load || step.function == facts_of<Fetch>) ? 1 : 0;
  pass.rounds = std::max(pass.rounds, step.round);
  pass.has_rare_steps |= step.only_if >= 0;
  pass.has_complex |= kind_of(step.type) == complexes;
  pass.foldable &= is_foldable(step);
  pass.is_element_wise &= is_element_wise(step);
  pass.has_rows |= (axes & the_rows) != 0;
  pass.outer_axes = std::max(pass.outer_axes, rows_axis - lowest_of(axes));
  if (step.width != Width::one) pass.widest = std::max(pass.widest, size_of(step.type));
}

/// A pass of a program that `is_rare` counts as long, which makes it quick to compile.
constexpr Pass analyse_pass(std::span<Step> steps, bool keep_costly, bool is_rare) {
  Pass pass{.steps = static_cast<int>(steps.size())};
  pass.sparse = mark_sparse_steps(steps);
  find_widths(steps);
  for (const Step& step : steps) pass.cost += step.width != Width::one ? step.function.cost : 0;
  pass.is_long = is_rare || pass.cost >= least_long_cost;
  pass.only_streams = only_streams(steps);
  pass.two_widths = !pass.only_streams && tell_widths_apart(steps);
  mark_rare_steps(steps);
  pass.joint_stores = count_joint_stores(steps);
  choose_kept_values(steps, keep_costly || pass.is_long, pass);
  lead_recurrences(steps);
  choose_prefetching_sweeps(steps, keep_costly, pass);
  pass.functor_size = place_functors(steps);
  for (Step& step : steps) {
    // With its extents, a function is spared the rows that its operands lack. A costly one could trap a CPU on those.
    const bool needs_extents =
        step.width == Width::one && (step.function.guarded || (keep_costly && step.by_row && step.function.cost >= 4));
    if (step.kept || needs_extents || (!step.computes() && step.action != Action::literal)) step.slot = pass.slots++;
    for (int i = 0; i < step.arity; ++i) step.round = std::max(step.round, steps[step.in[i]].round);
    if (step.only_if >= 0) step.round = std::max(step.round, steps[step.only_if].round);
    if (!step.computes()) note_action(pass, step, steps);
    note_value(pass, step);
  }
  pass.rereads = pass.outer_axes > 0 && rereads(steps);
  pass.is_one_sweep = pass.rounds == 1 && std::all_of(steps.begin(), steps.end(), fits_one_sweep);
  pass.runs_on =
      (pass.scans || (pass.is_one_sweep && !pass.rereads)) && !pass.is_long && !pass.bins && can_run_on(steps);
  pass.wide_words = words_per_wide_column(steps, pass.accumulates || pass.has_narrow);
  return pass;
}

}  // namespace weft::detail
