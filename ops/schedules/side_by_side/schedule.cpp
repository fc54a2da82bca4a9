#include <weft/ops/bind/domain.hpp>
#include <weft/ops/schedules/operands.hpp>
#include <weft/ops/schedules/side_by_side/schedule.hpp>

#include <algorithm>

namespace weft::detail {
namespace {

/// A stencil's thread goes far, to pay for finding its neighbours, unless that leaves too few threads.
constexpr Index shortest_march = 16, longest_march = 128;

/// One thread combines all segments of a row.
constexpr Index most_segments = 1024, shortest_segment = 32;

/// The threads that keep memory busy.
Index busy_threads(const BoundPass& pass) { return Index{pass.hardware.processors} * 512; }

void plan_prefetches(BoundPass& pass) {
  int arrays = 0;
  for (const Step& step : pass.steps) {
    const bool is_address = pass.program.nodes[step.source.node].op == Op::address;
    if (is_address) {
      pass[step].is_loaded = pass.any_step([&](const Step& other) {
        return other.action == Action::load && reinterpret_cast<Index>(pass[other].data) == pass[step].number;
      });
    }
    arrays += (is_address ? !pass[step].is_loaded : step.action == Action::load && step.moves_row()) ? 1 : 0;
  }
  // More would push the neighbours' elements out of the cache before their turn.
  pass.domain.ahead = std::max(8 / std::max(arrays, 1), 2);
}

bool can_run_on(const BoundPass& pass) {
  return pass.facts.runs_on && pass.domain.segments == 1 && pass.domain.wide <= INT32_MAX / 2 &&
         has_short_steps(pass.steps, pass.bindings, &Binding::col_stride);
}

bool suits_threads(const BoundPass& pass, const Choice& rival) {
  const Domain& domain = pass.domain;
  if (pass.facts.recurs) return true;
  if (!pass.is_regular) return false;
  if (pass.facts.foldable)
    return domain.shortfall == 0 && domain.matrix_rows > 1 &&
           has_short_steps(pass.steps, pass.bindings, &Binding::row_stride);
  const bool is_held = rival.kernel->tile.holds_rows(), runs_down = runs_down_the_rows(pass.steps, pass.bindings);
  if (pass.facts.scans)
    return domain.rows >= pass.hardware.warp && (runs_down || (domain.wide <= short_row && !is_held));
  // Registers are as quick for the rows that one team can hold.
  return runs_down && (!is_held || rival.grid.cluster > 1) && domain.rows >= busy_threads(pass) && can_run_on(pass);
}

}  // namespace

std::optional<Choice> SideBySideSchedule::fits(const BoundPass& pass, const Choice& rival) {
  const std::span<const Kernel> kernels = pass.kernels_of<SideBySideSchedule>();
  if (kernels.empty() || pass.is_cut || !suits_threads(pass, rival)) return std::nullopt;
  return Choice{kernels.data()};
}

void SideBySideSchedule::plan(BoundPass& pass, const Choice& choice) {
  kernel_ = choice.kernel;
  Domain& domain = pass.domain;
  if (pass.facts.foldable) {
    // The rows then run along the axis that is fastest in memory.
    exchange_axes(pass.bindings, rows_axis, last_axis);
    find_domain(pass.steps, pass.bindings, domain);
    const Index length =
        std::clamp(domain.rows * domain.wide / (2 * busy_threads(pass)), shortest_march, longest_march);
    if (domain.wide > length) cut_rows(pass, round_up(divide_up(domain.wide, divide_up(domain.wide, length)), 4));
    plan_prefetches(pass);
  } else if (can_cut(pass) && 2 * domain.rows <= busy_threads(pass) && domain.wide >= 4 * shortest_segment) {
    const Index segments = std::min(divide_up(2 * busy_threads(pass), domain.rows), most_segments);
    cut_rows(pass, std::max(divide_up(domain.wide, segments), shortest_segment));
  }

  domain.runs_on = can_run_on(pass);
  if (domain.runs_on && pass.facts.scans) plan_prefetches(pass);
  const auto is_kept = [&](const Step& step) { return step.kept && !domain.runs_on; };

  // A team has one set of memory, in which a kept value has a row for each thread.
  domain.batch = thread_team_size;
  for (const Step& step : pass.steps) {
    if (is_kept(step) || step.accumulates()) memory_.add(pass, step, 1, sector_bytes);
    if (is_kept(step)) pass[step].col_stride *= thread_team_size;
  }
  Index teams = std::min(divide_up(domain.rows * domain.segments, thread_team_size), max_teams(thread_team_size));
  if (pass.any_step(is_kept)) {
    teams = std::min({teams, busy_threads(pass) / thread_team_size, most_groups(domain)});
  }
  grid_ = {teams, thread_team_size, thread_team_size};
  memory_.allocate(pass, teams);
  plan_launches(pass, domain.segments > 1);
}

std::string SideBySideSchedule::describe(const BoundPass& pass) const {
  return (pass.facts.foldable ? "threads march " + std::to_string(pass.domain.wide) + " rows each"
                              : "a thread to each row, in " +
                                    (pass.domain.runs_on ? "one sweep" : counted(pass.domain.segments, "segment"))) +
         describe_grid();
}

}  // namespace weft::detail
