// Works out, at compile time, what the schedules need to know about the steps of one pass.
#pragma once

#include <weft/ops/functions/addresses.hpp>
#include <weft/ops/graph/graph.hpp>
#include <weft/ops/plan/plan.hpp>

#include <algorithm>
#include <span>
#include <tuple>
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

/// Whether the step would do the same work if its rows were cut to another length.
constexpr bool is_foldable(const Step& step) {
  if (step.width == Width::one) return !step.by_row && !step.writes();
  return step.by_row && !step.sparse && !step.multiplies() && !step.moves_columns() && step.action != Action::across &&
         !step.has_layers();
}

constexpr bool is_element_wise(const Step& step) {
  if (step.sparse || step.width == Width::narrow || step.function.purpose == Purpose::reads_memory) return false;
  if (!step.writes()) return step.action <= Action::map;
  return step.width == Width::wide &&
         (step.action == Action::store || (step.action == Action::total && !step.has_layers()));
}

/// Closes the gaps between the axes of the pass. One over vectors would have rows of one element, or only one row. It
/// becomes one row that can be recut.
constexpr void find_widths(std::span<Step> steps) {
  const auto has_own_axes = [](const Step& step) {
    return (step.accumulates() && !step.has_layers()) || step.action == Action::side;
  };
  AxisSet used = 0;
  for (const Step& step : steps)
    used |= has_own_axes(step) ? 0 : step.source.axes() | (step.moves_columns() ? the_columns : 0);
  const AxisMap packing = AxisMap::packing(used);
  const bool no_rows = (packing.axes() & the_rows) == 0;
  for (Step& step : steps) {
    if (step.action == Action::side) continue;
    if (!has_own_axes(step)) step.source = step.source.seen(packing);
    const Edge value = step.accumulates() ? steps[step.in[0]].source : step.source;
    step.width = value.has_cols() ? Width::wide : Width::one;
    // An operation on a whole row is run for each row, even where they are all one vector, and so is what follows it.
    step.by_row = (no_rows ? value.has_cols() : value.has_rows()) || (step.action > Action::map && !step.writes());
    for (int i = 0; i < step.arity; ++i) step.by_row |= steps[step.in[i]].by_row;
  }
}

constexpr bool is_operand_of(const Step& user, int s) {
  return std::find(user.in, user.in + user.arity, s) != user.in + user.arity;
}

/// Whether the step takes one element from each of some rows that lie in memory, and that the pass sweeps anyway. Any
/// schedule can load that.
constexpr bool picks_from_memory(const Step& step, std::span<const Step> steps) {
  const auto sweeps = [&](const Step& other) { return !other.moves_columns() && is_operand_of(other, step.in[0]); };
  return step.picks_one() && steps[step.in[0]].moves_row() && std::any_of(steps.begin(), steps.end(), sweeps);
}

/// Colours the values wide or narrow: an element-wise step has the width of its operands, and a matrix product joins
/// two different widths. The rows that are multiplied by a side matrix are wide; failing that, the earliest argument
/// is. Gives false if no colouring fits, as in transpose(x) x, or if the pass has steps that only stream:
/// those on sparse rows, scatters, those that move values to other columns, and products of integers or complex
/// numbers.
constexpr bool tell_widths_apart(std::span<Step> steps) {
  if (std::any_of(steps.begin(), steps.end(), [&](const Step& s) {
        return s.sparse || s.action == Action::scatter ||
               (s.moves_columns() && s.action >= Action::slice && !picks_from_memory(s, steps)) ||
               (s.multiplies() && kind_of(s.type) != reals);
      }))
    return false;
  const int count = static_cast<int>(steps.size());
  PerItem<int> colour(count);  // +1 for wide, -1 for narrow
  bool consistent = true, changed = false;
  const auto relate = [&](int a, int b, int sign) {
    if (steps[a].width == Width::one || steps[b].width == Width::one || (colour[a] == 0 && colour[b] == 0)) return;
    changed |= colour[a] == 0 || colour[b] == 0;
    if (colour[a] == 0) colour[a] = sign * colour[b];
    if (colour[b] == 0) colour[b] = sign * colour[a];
    consistent &= colour[a] == sign * colour[b];
  };
  const auto spread_from = [&](int seed) {
    if (colour[seed] != 0 || steps[seed].width == Width::one) return;
    colour[seed] = 1;
    do {
      changed = false;
      for (int s = 0; s < count; ++s) {
        for (int i = 0; i < steps[s].arity; ++i) {
          const bool crosses = steps[s].action == Action::product || (steps[s].action == Action::outer && i == 1);
          relate(s, steps[s].in[i], crosses ? -1 : 1);
        }
      }
    } while (changed);
  };
  for (const Step& step : steps) {
    if (step.action == Action::product) spread_from(step.in[0]);
  }
  for (int s = 0; s < count; ++s) {
    if (steps[s].action == Action::load && steps[s].by_row) spread_from(s);
  }

  for (int s = 0; s < count && consistent; ++s) {
    Step& step = steps[s];
    if (colour[s] < 0) step.width = Width::narrow;
    if (step.action == Action::outer && step.width == Width::narrow) {  // Schedules take the wide operand first.
      std::swap(step.in[0], step.in[1]);
      step.source = step.source.transposed();
      step.width = Width::wide;
    }
  }
  return consistent && std::none_of(steps.begin(), steps.end(), [](const Step& s) {
           return s.action == Action::product && s.width == Width::wide;
         });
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

/// A streaming schedule computes element-wise values anew in each sweep that needs them, unless they are kept.
constexpr void choose_kept_values(std::span<Step> steps, bool keep_costly, bool is_sparse) {
  constexpr int worth_keeping = 4;
  const int count = static_cast<int>(steps.size());
  const bool scatters =
      std::any_of(steps.begin(), steps.end(), [](const Step& s) { return s.action == Action::scatter; });
  PerItem<int> first_read(count), users(count), last_user(count);
  for (int s = count - 1; s >= 0; --s) {
    const Step& step = steps[s];
    for (int i = 0; i < step.arity; ++i) {
      Step& in = steps[step.in[i]];
      const int first = step.computes() ? first_read[s] : s, last = step.computes() ? step.last_read : s;
      first_read[step.in[i]] = in.last_read < 0 ? first : std::min(first_read[step.in[i]], first);
      in.last_read = std::max(in.last_read, last);
      users[step.in[i]] += std::exchange(last_user[step.in[i]], s) != s ? 1 : 0;
      // A matrix product sweeps its operands once for every few columns, and what moves columns is not vectorised.
      in.kept |= in.computes() && !in.sparse && in.width != Width::one &&
                 (step.multiplies() ||
                  (keep_costly && step.moves_columns() && step.action != Action::take && !step.sweeps_all()));
    }
  }
  for (int s = 0; s < count; ++s) {
    Step& step = steps[s];
    const bool in_several_sweeps = first_read[s] != step.last_read;
    step.kept |= step.action == Action::product || step.action == Action::expand ||
                 (step.moves_columns() && step.width != Width::one);
    if (step.action == Action::reduce && step.arity == 1) {
      Step& in = steps[step.in[0]];
      if (in.kept && in.computes() && in.only_if == step.only_if) in.reducer = s;
    }
    // Beside sparse rows, a shared vector is worked out only at the entries.
    if (!step.computes() || step.width == Width::one || step.sparse || (is_sparse && !step.by_row)) continue;
    for (int i = 0; i < step.arity; ++i) {
      const Step& in = steps[step.in[i]];
      if (in.width != Width::one && !in.kept)
        step.function.cost = std::min(step.function.cost + in.function.cost, 1000);
    }
    // Beside the work of a scatter, a CPU would wait for few fetches at a time.
    step.kept |= keep_costly && scatters && step.function == facts_of<Fetch>;
    // What has several results is in no one type, so its members are kept instead.
    const bool is_shared = users[s] > 1 || steps[step.in[0]].function.purpose == Purpose::several;
    step.kept |= keep_costly && in_several_sweeps && step.function.cost >= worth_keeping && is_shared &&
                 step.function.purpose != Purpose::several;
  }
  // A GPU holds a scan in registers, and can store it from there.
  if (!keep_costly && steps[count - 1].action == Action::store && steps[count - 1].in[0] == count - 2 &&
      steps[count - 2].action == Action::scan) {
    steps[count - 2].kept = false;
    steps[count - 2].reducer = count - 1;
  }
}

/// Tells each carry which step gives it. Where only stores follow the last recurrence, that writes to the results
/// itself.
constexpr void lead_recurrences(std::span<Step> steps) {
  const int count = static_cast<int>(steps.size());
  int last_leader = -1;
  for (int s = 0; s < count; ++s) {
    Step& step = steps[s];
    if (step.action != Action::recurrence) continue;
    const auto is_the_same = [&](const Step& other) {
      return other.function == step.function && ((other.bits ^ step.bits) & backwards) == 0 &&
             std::equal(step.in, step.in + step.arity, other.in);
    };
    int leader = 0;
    while (!is_the_same(steps[leader])) ++leader;
    step.bits = carry_bits(step.bits, leader);
    last_leader = std::max(last_leader, leader);
  }
  if (last_leader < 0) return;
  const auto is_last_carry = [&](const Step& step) {
    return step.action == Action::recurrence && step.bits >= carry_bits(0, last_leader);
  };
  const auto only_ends = [&](const Step& step) {
    return is_last_carry(step) || (step.action == Action::store && is_last_carry(steps[step.in[0]]));
  };
  if (!std::all_of(steps.begin() + last_leader, steps.end(), only_ends)) return;
  for (int s = last_leader; s < count; ++s) {
    const auto stores_it = [s](const Step& step) { return step.action == Action::store && step.in[0] == s; };
    if (std::count_if(steps.begin(), steps.end(), stores_it) != 1) continue;
    steps[s].kept = false;
    steps[s].reducer = static_cast<int>(std::find_if(steps.begin(), steps.end(), stores_it) - steps.begin());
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

/// Marks the wide sweeps that compute most, which have the most time to spare for prefetching. Memory would idle in the
/// others, so a CPU shares that among as many as it has stores and scans. In a pass that stores no rows, two take half.
constexpr void choose_prefetching_sweeps(std::span<Step> steps, bool on_cpu) {
  int stores = 0, scans = 0;
  for (const Step& step : steps) {
    stores += step.action == Action::store && step.width == Width::wide ? 1 : 0;
    scans += step.action == Action::scan ? 1 : 0;
  }
  for (int left = stores == 0 ? 2 : on_cpu ? std::min(stores + scans, 4) : 1; left > 0; --left) {
    int longest = -1, most = -1;
    for (int s = 0; s < static_cast<int>(steps.size()); ++s) {
      const Step& step = steps[s];
      const bool recurs = step.action == Action::recurrence;
      const bool sweeps = !step.moves_columns() || recurs || (on_cpu && step.action == Action::scan);
      if (step.arity == 0 || step.pattern >= 0 || !sweeps || (step.computes() && !step.kept)) continue;
      if (step.prefetches || step.only_if >= 0 || steps[step.in[0]].reducer == s) continue;
      const Step& swept = step.computes() || recurs ? step : steps[step.in[0]];
      const int cost = step.computes() || recurs || !swept.kept ? swept.function.cost : 0;
      if (swept.width == Width::wide && cost > most) std::tie(longest, most) = std::pair{s, cost};
    }
    if (longest >= 0) steps[longest].prefetches = true;
  }
  // So does the first sweep over each matrix's entries.
  PerItem<int> visited(static_cast<int>(steps.size()));
  for (Step& step : steps) step.prefetches |= step.arity > 0 && step.pattern >= 0 && visited[step.pattern]++ == 0;
}

/// The registers that one wide column needs: what is carried from row to row, and the most that is held at once, which
/// is either all the loads or all that lives across a reduction. Rare steps and takes load anew what they need.
constexpr int words_per_wide_column(std::span<const Step> steps, bool loops_over_rows) {
  const int count = static_cast<int>(steps.size());
  const auto words = [](const Step& step) {
    return step.width == Width::wide ? std::max(size_of(step.type) / 4, 1) : 0;
  };
  int carried = 0, most = 0;
  for (const Step& step : steps) {
    if (step.action == Action::load && step.by_row) most += words(step);
    if (step.function.purpose == Purpose::reads_memory && step.width == Width::wide) most += 2 + words(step);
    if (step.action == Action::across || (step.action == Action::load && !step.by_row && loops_over_rows)) {
      carried += words(step);
    }
  }
  PerItem<int> last_user(count);
  for (int s = 0; s < count; ++s) {
    for (int i = 0; i < steps[s].arity && steps[s].only_if < 0 && !steps[s].picks_one(); ++i)
      last_user[steps[s].in[i]] = s;
  }
  for (int barrier = 0; barrier < count; ++barrier) {
    if (steps[barrier].action != Action::reduce && steps[barrier].action != Action::product) continue;
    int live = 0;
    for (int s = 0; s < barrier; ++s) live += last_user[s] > barrier && steps[s].by_row ? words(steps[s]) : 0;
    most = std::max(most, live);
  }
  return carried + most;
}

constexpr bool fits_one_sweep(const Step& step) {
  if (step.sparse || step.only_if >= 0 || step.has_layers() || step.round > (step.width == Width::one ? 1 : 0))
    return false;
  if (step.action == Action::store) return step.width == Width::one;
  return step.action <= Action::map || step.action == Action::reduce || step.action == Action::total;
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

constexpr Pass analyse_pass(std::span<Step> steps, bool keep_costly) {
  Pass pass{.steps = static_cast<int>(steps.size())};
  pass.sparse = mark_sparse_steps(steps);
  find_widths(steps);
  int cost = 0;
  for (const Step& step : steps) cost += step.width != Width::one ? step.function.cost : 0;
  pass.is_long = cost >= least_long_cost;
  pass.two_widths = tell_widths_apart(steps);
  mark_rare_steps(steps);
  choose_kept_values(steps, keep_costly || pass.is_long, pass.sparse);
  lead_recurrences(steps);
  choose_prefetching_sweeps(steps, keep_costly);
  pass.functor_size = place_functors(steps);
  for (Step& step : steps) {
    // With its extents, a function is spared the rows that its operands lack. A costly one could trap a CPU on those.
    const bool needs_extents =
        step.width == Width::one && (step.function.guarded || (keep_costly && step.by_row && step.function.cost >= 4));
    if (step.kept || needs_extents || (!step.computes() && step.action != Action::literal)) step.slot = pass.slots++;
    pass.accumulates |= step.accumulates();
    pass.has_partial_lines |= step.accumulates() && step.action != Action::total;
    pass.has_narrow |= step.width == Width::narrow;
    pass.scans |= step.action == Action::scan;
    pass.recurs |= step.action == Action::recurrence;
    pass.shifts |= step.function.purpose == Purpose::shift;
    pass.fetches |= step.function.purpose == Purpose::reads_memory && step.width != Width::one;
    pass.reads += step.width != Width::one && (step.action == Action::load || step.function == facts_of<Fetch>) ? 1 : 0;
    pass.multiplies |= step.multiplies();
    pass.can_be_split &= step.can_be_split() && (pass.two_widths || !(step.multiplies() || step.picks_one()));
    step.folds_narrow = step.action == Action::reduce && steps[step.in[0]].width == Width::narrow;
    for (int i = 0; i < step.arity; ++i) step.round = std::max(step.round, steps[step.in[i]].round);
    if (step.only_if >= 0) step.round = std::max(step.round, steps[step.only_if].round);
    step.round += step.spans_row() ? 1 : 0;
    pass.rounds = std::max(pass.rounds, step.round);
    pass.has_rare_steps |= step.only_if >= 0;
    pass.has_complex |= kind_of(step.type) == complexes;
    pass.foldable &= is_foldable(step);
    pass.is_element_wise &= is_element_wise(step);
    pass.outer_axes = std::max(pass.outer_axes, rows_axis - lowest_of(step.source.axes()));
    if (step.has_layers()) pass.layers = step.source.axes();
    if (step.width != Width::one) pass.widest = std::max(pass.widest, size_of(step.type));
    pass.multiplies_floats |= step.multiplies() && step.type == Type::float32;
    if (step.action == Action::side) pass.side_words += size_of(step.type) / 4;
    if (step.action == Action::outer) pass.outer_words += size_of(step.type) / 4;
  }
  pass.rereads = pass.outer_axes > 0 && rereads(steps);
  pass.is_one_sweep = pass.rounds == 1 && std::all_of(steps.begin(), steps.end(), fits_one_sweep);
  pass.wide_words = words_per_wide_column(steps, pass.accumulates || pass.has_narrow);
  return pass;
}

}  // namespace weft::detail
