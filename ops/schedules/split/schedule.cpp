#include <weft/backends/copy.hpp>
#include <weft/ops/schedules/cpu_caches.hpp>
#include <weft/ops/schedules/operands.hpp>
#include <weft/ops/schedules/split/schedule.hpp>

#include <algorithm>

namespace weft::detail {
namespace {

/// A CPU's segment stays in a core's own cache, with what is kept of it.
constexpr Index cpu_segment_bytes = Index{64} << 10;

/// Shorter rows, in segments, do not pay for the further launches.
constexpr Index least_segments = 8;

bool scans(const Step& step) { return step.action == Action::scan; }
bool reduces_row(const Step& step) { return step.action == Action::reduce; }
bool needs_others(const Step& step) { return scans(step) || reduces_row(step); }

/// What the lanes of a GPU's team hold at once.
Index least_segment(const BoundPass& pass, const Tile& tile) {
  return pass.is_gpu ? Index{max_streaming_lanes} * streaming::unroll * tile.pack
                     : cpu_segment_bytes / pass.facts.widest;
}

/// The groups that the machine runs at once.
Index full_grid(const BoundPass& pass) {
  return Index{pass.hardware.processors} * (pass.is_gpu ? max_team_size / max_streaming_lanes : 1);
}

}  // namespace

std::optional<Choice> SplitSchedule::fits(const BoundPass& pass, const Choice& rival) {
  if (pass.domain.wide < 1024 || rival.kernel->tile.holds_rows()) return std::nullopt;
  const Choice choice = streaming_choice(pass);
  // Without segments, a GPU has a cluster for each row, unless it is scanned.
  const Index each = pass.any_step(scans) ? 1 : choice.kernel->tile.share_of(pass.hardware).max_cluster();
  const bool idles = 3 * pass.domain.rows * each <= 2 * Index{pass.hardware.processors};
  // A value of one to a row could be overwritten before the last segment has read it.
  const auto objects = [&](const Step& step) {
    return !can_be_split(step.action) || step.sparse ||
           (step.width == Width::one && stores_in_place(step, pass.steps, pass.bindings));
  };
  const bool is_long = pass.domain.wide >= least_segments * least_segment(pass, choice.kernel->tile);
  return pass.is_regular && idles && is_long && !pass.any_step(objects) ? std::optional(choice) : std::nullopt;
}

void SplitSchedule::cut_rows(BoundPass& pass) const {
  Domain& domain = pass.domain;
  Index width = least_segment(pass, kernel_->tile);
  // A GPU's team waits at the end of each segment, so they are as long as will keep all teams busy, if nothing is kept.
  if (pass.is_gpu && !chains_ && !pass.any_step(&Step::kept))
    width *= std::max<Index>(domain.rows * domain.wide / (width * full_grid(pass) * 16), 1);
  domain.whole_width = domain.wide;
  domain.segments = divide_up(domain.wide, width);
  domain.shortfall = domain.segments * width - domain.wide;
  domain.wide = width;
  for (const Step& step : pass.steps) {
    if (step.slot >= 0 && (step.width != Width::one || reduces_row(step))) pass[step].cols = width;
  }
}

void SplitSchedule::plan(BoundPass& pass, const Choice& choice) {
  kernel_ = choice.kernel;
  chains_ = pass.is_gpu && pass.any_step(scans) && !pass.any_step(reduces_row);
  if (!pass.is_gpu) bypass_cache(*kernel_, pass.steps, pass.bindings);
  cut_rows(pass);
  lay_out(pass);
  Domain& domain = pass.domain;
  domain.ahead = chains_ ? static_cast<int>(full_grid(pass)) : 0;
  const int lanes = pass.is_gpu ? max_streaming_lanes : 1;
  grid_ = {std::min(domain.rows * domain.segments, full_grid(pass)), lanes, lanes};
  memory_.allocate(pass, grid_.groups());

  shared_bytes_ = chains_ ? cache_line : 0;  // The count of the segments that have been handed out comes first.
  for (const Step& step : pass.steps) {
    if (!needs_others(step)) continue;
    pass[step].depth = domain.segments;
    pass[step].number = shared_bytes_;
    const Index states = domain.rows * (domain.segments + 1) * (chains_ ? 2 : 1);
    shared_bytes_ += round_up(states * state_bytes(step.type), cache_line);
  }
  domain.shared = pass.arena.allocate(shared_bytes_);
  domain.chains = chains_;
  plan_stages(pass);
}

void SplitSchedule::plan_stages(const BoundPass& pass) {
  const int count = static_cast<int>(pass.steps.size());
  std::vector<int> waits(count);  // for how many rounds of partial results, one after another
  for (int s = 0; s < count; ++s) {
    const Step& step = pass.steps[s];
    for (const int in : std::span(step.in, step.arity)) waits[s] = std::max(waits[s], waits[in]);
    if (step.only_if >= 0) waits[s] = std::max(waits[s], waits[step.only_if]);
    waits[s] += needs_others(step) && !chains_ ? 1 : 0;
  }
  const int rounds = std::ranges::max(waits);

  // The steps of that round take that `part`. With `writes`, the results follow.
  const auto add_stage = [&](int round, Part part, bool writes) {
    Stage& stage = stages_.emplace_back(Stage{pass.bindings});
    std::vector<bool> needed(count);
    for (int s = count - 1; s >= 0; --s) {
      const Step& step = pass.steps[s];
      const bool is_due = needs_others(step) && waits[s] == round;
      needed[s] = needed[s] || is_due || (writes && step.writes());
      if (step.slot >= 0 && !needed[s]) stage.bindings[step.slot].rows = 0;
      if (!needed[s]) continue;
      if (needs_others(step)) stage.bindings[step.slot].part = is_due ? part : Part::takes;
      const bool sweeps = !needs_others(step) || (is_due ? part != Part::combines : scans(step));
      stage.sweeps |= sweeps && step.width != Width::one;
      for (int i = sweeps ? 0 : 1; i < step.arity; ++i) needed[step.in[i]] = true;
      if (step.only_if >= 0) needed[step.only_if] = true;
    }
  };
  const bool writes_rows = pass.any_step([](const Step& step) { return step.writes() && step.width != Width::one; });
  for (int round = 1; round <= rounds; ++round) {
    add_stage(round, Part::offers, false);
    add_stage(round, Part::combines, round == rounds && !writes_rows);
  }
  if (writes_rows || rounds == 0) add_stage(chains_ ? 0 : -1, Part::chains, true);
}

void SplitSchedule::run(const BoundPass& pass) const {
  if (chains_) zero_bytes(pass.stream, pass.domain.shared, static_cast<std::size_t>(shared_bytes_));
  for (const Stage& stage : stages_) {
    Domain domain = pass.domain;
    if (!stage.sweeps) domain.segments = 1;
    kernel_->launch(pass.stream, grid_, domain, stage.bindings);
  }
  memory_.merge(pass.stream);
}

std::string SplitSchedule::describe(const BoundPass& pass) const {
  return counted(pass.domain.segments, "segment") + " a row, " +
         (chains_ ? "chained" : "in " + counted(std::ssize(stages_), "stage")) + "; " + describe_sweeps(pass) +
         describe_grid();
}

}  // namespace weft::detail
