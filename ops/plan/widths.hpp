// Works out, at compile time, the axes and the widths of the steps of one pass.
#pragma once

#include <weft/ops/graph/graph.hpp>
#include <weft/ops/plan/plan.hpp>

#include <algorithm>
#include <span>
#include <utility>

namespace weft::detail {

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

/// Whether the pass has steps on sparse rows, scatters, steps that move values to other columns, or products of
/// integers or complex numbers.
constexpr bool only_streams(std::span<const Step> steps) {
  return std::any_of(steps.begin(), steps.end(), [&](const Step& s) {
    return s.sparse || s.action == Action::scatter ||
           (s.moves_columns() && s.action >= Action::slice && !picks_from_memory(s, steps)) ||
           (s.multiplies() && kind_of(s.type) != reals);
  });
}

/// Colours the values wide or narrow: an element-wise step has the width of its operands, and a matrix product joins
/// two different widths. The rows that are multiplied by a side matrix are wide; failing that, the earliest argument
/// is. Gives false if no colouring fits, as in transpose(x) x.
constexpr bool tell_widths_apart(std::span<Step> steps) {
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

}  // namespace weft::detail
