// Works out, at compile time, what each sweep of a streaming schedule does: what it keeps, stores and prefetches.
#pragma once

#include <weft/ops/functions/addresses.hpp>
#include <weft/ops/plan/widths.hpp>

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

namespace weft::detail {

/// A CPU combines the writes to only so many places at once.
constexpr int count_joint_stores(std::span<const Step> steps) {
  constexpr int most = 8;
  const auto is_store = [](const Step& step) { return step.action == Action::store; };
  const auto stores = std::find_if_not(steps.rbegin(), steps.rend(), is_store) - steps.rbegin();
  const auto allows_it = [](const Step& step) { return is_foldable(step) && is_element_wise(step); };
  return stores > 1 && stores <= most && std::all_of(steps.begin(), steps.end(), allows_it) ? static_cast<int>(stores)
                                                                                            : 0;
}

/// A streaming schedule computes element-wise values anew in each sweep that needs them, unless they are kept.
constexpr void choose_kept_values(std::span<Step> steps, bool keep_costly, const Pass& pass) {
  constexpr int worth_keeping = 4;
  const int count = static_cast<int>(steps.size());
  const bool scatters =
      std::any_of(steps.begin(), steps.end(), [](const Step& s) { return s.action == Action::scatter; });
  PerItem<int> first_read(count), users(count), last_user(count);
  for (int s = count - 1; s >= 0; --s) {
    const Step& step = steps[s];
    const int sweep = s >= count - pass.joint_stores ? count - 1 : s;
    for (int i = 0; i < step.arity; ++i) {
      Step& in = steps[step.in[i]];
      const int first = step.computes() ? first_read[s] : sweep, last = step.computes() ? step.last_read : sweep;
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
    if (!step.computes() || step.width == Width::one || step.sparse || (pass.sparse && !step.by_row)) continue;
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

/// Marks the wide sweeps that compute most, which have the most time to spare for prefetching. Memory would idle in the
/// others, so a CPU shares that among as many as it has stores and scans. In a pass that stores no rows, two take half.
constexpr void choose_prefetching_sweeps(std::span<Step> steps, bool on_cpu, const Pass& pass) {
  steps.back().prefetches = pass.joint_stores > 0;
  if (pass.joint_stores > 0) return;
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

}  // namespace weft::detail
