#include <weft/ops/schedules/bins.hpp>

#include <weft/backends/shared_updates.hpp>
#include <weft/ops/schedules/streaming/grid.hpp>

#include <algorithm>

namespace weft::detail {

Index update_bytes(const BoundPass& pass, const Step& step) {
  if (pass.is_gpu) return 0;
  return step.arity == 2 ? sizeof(SharedUpdates<1, false>) : sizeof(SharedUpdates<2, false>);
}

void place_bins_on_chip(BoundPass& pass, Grid& grid, int most_lanes) {
  const auto bytes_of = [&](const Step& step) {
    return step.action == Action::scatter
               ? round_up(pass.places.of(step).extents.cols() * size_of(step.type), on_chip_alignment)
               : 0;
  };
  Index bytes = 0;
  for (const Step& step : pass.steps) bytes += bytes_of(step);
  const Hardware& hardware = pass.hardware;
  if (bytes == 0 || pass.facts.layers != 0 || grid.cluster * grid.interleave > 1) return;
  Grid shared = grid;
  if (grid.lanes <= hardware.warp && can_share_warps(pass.steps, pass.bindings, pass.domain))
    shared.team_size = most_lanes;
  const Index together = std::min<Index>(max_team_size / shared.team_size,
                                         hardware.on_chip_bytes / (bytes + resident_team_overhead_bytes));
  if (bytes + GroupLayout(shared, hardware.warp).on_chip_bytes() > hardware.team_bytes ||
      together * shared.team_size < most_lanes)
    return;

  shared.teams = std::min(shared.teams_for(grid.groups()), hardware.processors * together);
  for (const Step& step : pass.steps) {
    if (step.action != Action::scatter) continue;
    pass[step].staged = true;
    pass[step].number = shared.on_chip_bytes;
    shared.on_chip_bytes += static_cast<int>(bytes_of(step));
  }
  grid = shared;
}

BinCopies::BinCopies(BoundPass& pass, const Step& step, Index groups) {
  const Region to = pass.places.of(step);
  Binding& binding = pass[step];
  const Index size = to.extents.cols() * size_of(step.type),
              bytes = round_up(std::max<Index>(size, 1), Index{2} * cache_line);
  // Copies spare a GPU's teams waiting for each other, but must be cleared and merged, and stay in its cache.
  const Index room =
      std::min<Index>(binding.all_rows() * binding.cols * size_of(step.type), pass.hardware.cache_bytes / 4);
  const Index copies = pass.is_gpu && !binding.staged ? std::max<Index>(std::min(groups, room / bytes), 1) : 1;
  // What only later passes read can grow in its own place.
  const bool in_place = copies == 1 && step.result < 0;
  binding.data = in_place ? to.data : pass.arena.allocate(copies * bytes);
  binding.depth = copies;
  binding.row_stride = bytes;
  binding.col_stride = to.extents.cols() / (step.arity - 1);
  if (binding.data != nullptr) zeroed = {binding.data, static_cast<std::size_t>(in_place ? size : copies * bytes)};
  if (!in_place) merge = {to, step.function.key, Region::packed(binding.data, step.type, to.extents), 0, copies, bytes};
}

}  // namespace weft::detail
