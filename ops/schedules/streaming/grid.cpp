#include <weft/ops/schedules/streaming/grid.hpp>

#include <weft/ops/schedules/operands.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>

namespace weft::detail {
namespace {

/// A CPU thread is worth waking for this many elements.
constexpr Index elements_per_thread = 16384;

/// A lane of a long row takes at least this many packs.
constexpr Index packs_per_lane = 8;

bool sums_lines(const Step& step) { return step.action == Action::across; }

/// A group's kept rows and outer products are contiguous, and neighbouring threads would scatter their accesses to
/// them.
bool can_go_side_by_side(std::span<const Step> steps, std::span<const Binding> bindings, const Domain& domain) {
  const auto objects = [](const Step& step) {
    return step.kept || step.action == Action::scan || step.action == Action::outer;
  };
  return domain.wide >= 1024 && domain.rows > 1 && std::ranges::none_of(steps, objects) &&
         runs_down_the_rows(steps, bindings) && can_share_warps(steps, bindings, domain);
}

/// The least size that keeps most multiprocessors busy to the end of the `shares`, or else the one that comes nearest.
/// But first, the cache should hold the rows that are under way from one sweep to the next.
int choose_cluster(Index shares, Index row_bytes, int largest, const Hardware& hardware) {
  const auto busy = [&](int size) {
    const Index turns = divide_up(shares, hardware.clusters_at_once(size));
    return static_cast<double>(shares * size) / static_cast<double>(turns * hardware.processors);
  };
  int best = 1;
  while (best < largest && hardware.clusters_at_once(best) * row_bytes > Index{hardware.cache_bytes} * 5 / 8) ++best;
  for (int size = best + 1; size <= largest && busy(best) < 0.8; ++size) best = busy(size) > busy(best) ? size : best;
  return best;
}

}  // namespace

Index most_groups(const Domain& domain) {
  return std::max<Index>(max_private_bytes / std::max<Index>(domain.group_bytes, 1), 1);
}

bool can_share_warps(std::span<const Step> steps, std::span<const Binding> bindings, const Domain& domain) {
  const bool sparse = std::ranges::any_of(steps, &Step::sparse);
  return !domain.has_outer_axes() && std::ranges::none_of(steps, [&](const Step& step) {
    if (step.writes() && bindings[step.slot].rows != domain.rows) return true;
    if (step.sums_entries_across() && bindings[steps[step.pattern].slot].cols != bindings[step.slot].cols) return true;
    return (step.action == Action::side && step.sparse) || (sparse && step.function.guarded);
  });
}

Grid streaming_grid(const Tile& tile, const Domain& domain, bool is_gpu, const Hardware& hardware, bool shares_warps,
                    Index entries) {
  const Index width = std::max({domain.wide, domain.narrow, Index{1}});
  const Index most = std::min(domain.rows, most_groups(domain));
  if (!is_gpu)
    return {.teams = std::min(most, std::clamp<Index>((domain.rows * width + entries) / elements_per_thread, 1,
                                                      hardware.processors))};
  const Index in_row = std::max(static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(width / tile.pack))),
                                entries / std::max<Index>(domain.rows, 1));
  // One lane alone would use half of each sector that it touches.
  const Index wanted = std::max<Index>(divide_up(in_row, tile.in_flight), in_row > 4 ? 2 : 1);
  const Index fewest = shares_warps ? std::min<Index>(hardware.lanes_for(wanted), hardware.warp) : hardware.warp;
  const int lanes = static_cast<int>(
      width < Index{16} * hardware.warp * tile.pack
          ? fewest
          : std::min<Index>(hardware.lanes_for(width / (packs_per_lane * tile.pack)), max_streaming_lanes));
  Grid grid{.team_size = std::max(lanes, hardware.warp), .lanes = lanes};
  grid.teams = std::min(grid.teams_for(most), Index{hardware.processors} * (max_team_size / grid.team_size));
  return grid;
}

bool streams_side_by_side(std::span<const Step> steps, std::span<const Binding> bindings, const Domain& domain) {
  return std::ranges::none_of(steps, sums_lines) && can_go_side_by_side(steps, bindings, domain);
}

void spread_long_rows(const Tile& tile, const Pass& pass, std::span<const Step> steps,
                      std::span<const Binding> bindings, const Domain& domain, const Hardware& all, Grid& grid) {
  const Hardware hardware = tile.share_of(all);
  int interleave = 1;
  const bool sums = std::ranges::any_of(steps, sums_lines);
  if (can_go_side_by_side(steps, bindings, domain)) {
    // With partial results, a warp's four lanes of each row still fill a sector of those.
    const Index most = sums ? hardware.warp / 4 : hardware.warp,
                least = std::min<Index>(sector_bytes / pass.widest_moved, most);
    // Pieces of a column shrink towards a sector while some clusters would have no rows.
    const Index each = divide_up(domain.rows, hardware.clusters_at_once(hardware.max_cluster()));
    const Index wanted = std::clamp(each, std::min(domain.rows, least), most);
    interleave = static_cast<int>(std::bit_ceil(static_cast<unsigned>(wanted)));
  } else if (grid.lanes < max_streaming_lanes || domain.rows == 0) {
    return;
  }
  const int lanes = max_streaming_lanes / interleave;
  const Index shares = divide_up(std::min(domain.rows, most_groups(domain)), interleave);
  const Index largest =
      std::clamp<Index>(domain.wide / (packs_per_lane * tile.pack * lanes), 1, hardware.max_cluster());
  const Index row_bytes = interleave > 1 ? 0 : domain.wide * column_bytes(steps, Action::load);
  const int cluster = choose_cluster(shares, row_bytes, static_cast<int>(largest), hardware);
  if (interleave == 1 && cluster == 1) return;
  // Unaligned pieces of a column share sectors, so neighbouring ones should be under way together.
  const Index most_clusters = hardware.clusters_at_once(cluster) * (interleave > 1 && !sums ? 8 : 1);
  grid = {.teams = std::min(shares, most_clusters) * cluster,
          .team_size = max_streaming_lanes,
          .lanes = lanes * cluster,
          .interleave = interleave,
          .cluster = cluster};
}

int gpu_batch(std::span<const Step> steps, std::span<const Binding> bindings, const Domain& domain, const Grid& grid,
              const Hardware& hardware) {
  // The sums come after the stores, and read the rows again.
  const auto objects = [&](const Step& step) { return step.kept || stores_in_place(step, steps, bindings); };
  const bool suits = grid.lanes > hardware.warp && grid.groups_per_team() == 1 &&
                     can_share_warps(steps, bindings, domain) && std::ranges::none_of(steps, objects);
  return suits && std::ranges::any_of(steps, &Step::sums_wide_across) ? max_gpu_batch : 1;
}

}  // namespace weft::detail
