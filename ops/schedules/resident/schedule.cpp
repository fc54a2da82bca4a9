#include <weft/ops/schedules/operands.hpp>
#include <weft/ops/schedules/resident/choice.hpp>
#include <weft/ops/schedules/resident/schedule.hpp>

#include <algorithm>

namespace weft::detail {

std::optional<Choice> ResidentSchedule::fits(const BoundPass& pass, const Choice&) {
  const std::span<const Kernel> kernels = pass.kernels_of<ResidentSchedule>();
  if (!pass.is_regular || kernels.empty() || (pass.facts.bins && pass.domain.wide > most_digit_terms))
    return std::nullopt;
  return choose_tile(kernels, pass.facts, pass.steps, pass.bindings, pass.domain, pass.hardware);
}

void ResidentSchedule::plan(BoundPass& pass, const Choice& choice) {
  kernel_ = choice.kernel;
  grid_ = choice.grid;
  const Tile& tile = kernel_->tile;
  if (pass.facts.bins && tile.loops) {
    const Index rows_of_group = most_digit_terms / tile.pack / tile.steps;
    grid_.teams = std::max(grid_.teams, grid_.teams_for(divide_up(pass.domain.rows, rows_of_group)));
  }
  place_sides_on_chip(tile, pass.steps, pass.bindings, grid_);
  stage_short_rows(tile, pass.steps, pass.bindings, pass.domain, grid_);
  overlap_teams(tile, pass.steps, pass.bindings, pass.domain, grid_);
  pass.domain.ahead = rows_ahead(tile, grid_, pass.steps, pass.domain, pass.hardware);
  // Only a take asks.
  pass.domain.in_place = pass.any_step(&Step::picks_one) && pass.any_step([&](const Step& step) {
    return stores_in_place(step, pass.steps, pass.bindings);
  });
  mark_dense(pass.steps, pass.bindings, tile.pack, true);
  for (const Step& step : pass.steps) {
    if (step.accumulates()) memory_.add(pass, step, 4, sector_bytes);
  }
  const bool merges_warps = tile.merges_warps() && pass.facts.layers == 0;
  memory_.allocate(pass, grid_.groups() / (merges_warps ? grid_.groups_in_warp(pass.hardware.warp) : 1));
}

std::string ResidentSchedule::describe(const BoundPass& pass) const {
  const Tile& tile = kernel_->tile;
  return "in registers, " + counted(grid_.lanes, "lane") + " a row, " + counted(tile.steps, "pack") + " of " +
         std::to_string(tile.pack) + " a lane" + (tile.in_stretches ? ", in stretches" : "") +
         (tile.by_warps ? ", multiplied by warps" : "") +
         (std::ranges::any_of(pass.bindings, &Binding::staged) ? ", stored by way of the chip" : "") + describe_grid();
}

}  // namespace weft::detail
