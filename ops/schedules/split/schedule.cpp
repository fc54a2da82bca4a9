#include <weft/backends/copy.hpp>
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
bool reduces_row(const Step& step) { return step.spans_row() && !scans(step); }
bool sums_wide_lines(const Step& step) {
  return step.width == Width::wide && (step.action == Action::across || step.action == Action::outer);
}

/// Those of a step for each segment.
Index count_of_states(const BoundPass& pass, const Step& step) {
  return pass.domain.rows * (step.action == Action::product ? pass[step].cols : 1);
}

/// What the lanes of a GPU's team hold at once.
Index least_segment(const BoundPass& pass, const Tile& tile) {
  return pass.is_gpu ? Index{max_streaming_lanes} * tile.in_flight * tile.pack : cpu_segment_bytes / pass.facts.widest;
}

/// The groups that the machine runs at once.
Index full_grid(const BoundPass& pass) {
  return Index{pass.hardware.processors} * (pass.is_gpu ? max_team_size / max_streaming_lanes : 1);
}

/// Where a step has its state of each whole row.
Region states_of_rows(const BoundPass& pass, const Step& step) {
  const Index each = pass[step].depth + 1;
  std::byte* const first = pass.domain.shared == nullptr ? nullptr : pass.domain.shared + pass[step].number;
  return Region::packed(first, step.state_type(), Extents::of_matrix(count_of_states(pass, step), each))
      .part(last_axis, each - 1, 1);
}

bool needs_segments(const BoundPass& pass) {
  if (pass.domain.wide < least_segments * max_streaming_lanes) return false;
  const Tile& tile = pass.kernels_of<StreamingSchedule>()[0].tile;
  // Without segments, a GPU may have a cluster for each row.
  const Index each = tile.share_of(pass.hardware).max_cluster();
  const bool idles = 3 * pass.domain.rows * each <= 2 * Index{pass.hardware.processors};
  // A sum across the rows has a group for each segment of them all.
  const Index fewest = std::max(least_segments, pass.facts.has_partial_lines ? pass.domain.rows * each + 1 : 0);
  return idles && pass.domain.wide >= fewest * least_segment(pass, tile) && SplitSchedule::can_cut(pass);
}

}  // namespace

bool SplitSchedule::can_cut(const BoundPass& pass) {
  // What all segments read could be overwritten before the last has read it.
  const bool picks = pass.any_step(&Step::picks_one);
  return pass.is_regular && pass.facts.can_be_split && !pass.any_step([&](const Step& step) {
    return (picks || step.width != Width::wide) && stores_in_place(step, pass.steps, pass.bindings);
  });
}

std::optional<Choice> SplitSchedule::fits(const BoundPass& pass, const Choice& rival) {
  if (pass.is_cut || (!rival.shares_rows && needs_segments(pass))) return streaming_choice(pass);
  return std::nullopt;
}

Index SplitSchedule::segment_width(const BoundPass& pass) const {
  const Domain& domain = pass.domain;
  Index width = least_segment(pass, kernel_->tile);
  // A GPU's team waits at the end of each segment, so it takes only one, unless scratch must hold that.
  if (pass.is_gpu && !chains_ && !pass.facts.has_partial_lines &&
      !pass.any_step([](const Step& step) { return step.kept && step.width == Width::wide; }))
    width *= divide_up(domain.wide, width * (full_grid(pass) / domain.rows));
  return width;
}

void SplitSchedule::cut_rows(BoundPass& pass, Index width) {
  Domain& domain = pass.domain;
  domain.segments = divide_up(domain.wide, width);
  domain.shortfall = domain.segments * width - domain.wide;
  domain.wide = width;
  for (const Step& step : pass.steps) {
    if (step.action == Action::side) pass[step].rows = width;
    if (step.slot >= 0 && (step.width == Width::wide || (step.action == Action::reduce && step.spans_row())))
      pass[step].cols = width;
  }
}

void SplitSchedule::share_lines(BoundPass& pass) {
  for (const Step& step : pass.steps) {
    if (!sums_wide_lines(step)) continue;
    Binding& lines = pass[step];
    lines.shared = true;
    lines.row_stride = pass.domain.segments * pass.domain.wide;
    lines.data = pass.arena.allocate(lines.depth * lines.row_stride * step.state_bytes());
    memory_.add_merge(pass, step, 1, 0);
  }
}

void SplitSchedule::plan(BoundPass& pass, const Choice& choice) {
  kernel_ = choice.kernel;
  chains_ = pass.is_gpu && !pass.is_cut && pass.facts.scans && !pass.facts.has_partial_lines && !pass.facts.bins &&
            !pass.any_step(reduces_row);
  make_sides_dense(pass);
  choose_stores(pass);
  const bool has_segments = needs_segments(pass);
  if (has_segments) cut_rows(pass, segment_width(pass));
  if (has_segments) share_lines(pass);
  lay_out(pass, [](const BoundPass& bound, const Step& step) { return bound[step].shared; });
  Domain& domain = pass.domain;
  // One team runs on each multiprocessor, and asks for about the segment that it will take next.
  domain.ahead = chains_ ? static_cast<int>(divide_up(pass.hardware.processors * 7 / 8, domain.rows)) : 0;
  const int lanes = pass.is_gpu ? max_streaming_lanes : 1;
  const Index shares = domain.segments * (pass.facts.has_partial_lines ? 1 : domain.rows);
  grid_ = has_segments ? Grid{std::min(shares, full_grid(pass)), lanes, lanes}
                       : streaming_grid(kernel_->tile, domain, pass.is_gpu, pass.hardware, false);
  memory_.allocate(pass, grid_.groups());
  plan_launches(pass, true);
}

void SplitSchedule::plan_launches(BoundPass& pass, bool is_split) {
  if (!is_split) return stages_.push_back({pass.bindings, true});
  Domain& domain = pass.domain;
  shared_bytes_ = chains_ ? cache_line : 0;  // The count of the segments that have been handed out comes first.
  for (const Step& step : pass.steps) {
    if (!step.spans_row()) continue;
    pass[step].depth = domain.segments;
    pass[step].number = shared_bytes_;
    const Index states = count_of_states(pass, step) * (domain.segments + 1) * (chains_ ? 2 : 1);
    shared_bytes_ += round_up(states * step.state_bytes(), cache_line);
  }
  domain.shared = pass.arena.allocate(shared_bytes_);
  domain.chains = chains_;

  const int last = chains_ ? 0 : pass.facts.rounds;
  const bool writes_apart = last == 0 || pass.is_cut ||
                            pass.any_step([](const Step& step) { return step.writes() && step.width == Width::wide; });
  for (int round = 1; round <= last; ++round) {
    add_stage(pass, round, Duty::offers, false);
    add_stage(pass, round, Duty::combines, round == last && !writes_apart);
  }
  if (writes_apart) add_stage(pass, 0, Duty::chains, true);
}

/// The reductions and scans of that round take that `part`. With `writes`, the results follow.
void SplitSchedule::add_stage(const BoundPass& pass, int round, Duty part, bool writes) {
  Stage& stage = stages_.emplace_back(Stage{pass.bindings});
  std::vector<bool> needed(pass.steps.size());
  for (int s = static_cast<int>(pass.steps.size()) - 1; s >= 0; --s) {
    const Step& step = pass.steps[s];
    const bool is_due = step.spans_row() && (chains_ || step.round == round);
    needed[s] = needed[s] || is_due || (writes && step.writes());
    if (step.slot >= 0 && !needed[s]) stage.bindings[step.slot].rows = 0;
    if (!needed[s]) continue;
    const bool sweeps = !step.spans_row() || (is_due ? part != Duty::combines : scans(step));
    stage.sweeps |= sweeps && (step.width == Width::wide || step.spans_row());
    for (int i = sweeps ? 0 : 1; i < step.arity; ++i) needed[step.in[i]] = true;
    if (step.only_if >= 0) needed[step.only_if] = true;
    if (!step.spans_row()) continue;

    Binding& binding = stage.bindings[step.slot];
    const bool is_shared = pass.is_cut && pass.places.cut_passes.is_shared[step.source.node];
    binding.part = is_due ? part : is_shared && scans(step) ? Duty::resumes : Duty::takes;
    if (!sweeps && step.action != Action::product)
      binding.cols = (*pass.places.whole)[pass.steps[step.in[0]].source].cols();
    if (is_shared && binding.part == Duty::combines)
      stage.shared.insert(stage.shared.begin(), {&step, states_of_rows(pass, step)});
  }
}

void SplitSchedule::run(const BoundPass& pass) const {
  copy_sides(pass);
  // Rows without doubt leave some states as they are, and ranks merge those too.
  if (shared_bytes_ > 0 && (chains_ || pass.is_cut))
    zero_bytes(pass.stream, pass.domain.shared, static_cast<std::size_t>(shared_bytes_));
  for (const Stage& stage : stages_) {
    Domain domain = pass.domain;
    if (!stage.sweeps) domain.segments = 1;
    pass.launch(*kernel_, grid_, domain, stage.bindings);
    if (!stage.shared.empty()) pass.places.cut_passes.share(stage.shared);
  }
  memory_.merge(pass.stream);
}

std::string SplitSchedule::describe(const BoundPass& pass) const {
  return counted(pass.domain.segments, "segment") + " a row, " +
         (chains_ ? "chained" : "in " + counted(std::ssize(stages_), "stage")) + "; " + describe_sweeps(pass) +
         describe_grid();
}

}  // namespace weft::detail
