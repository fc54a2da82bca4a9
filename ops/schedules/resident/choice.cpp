#include <weft/ops/schedules/resident/choice.hpp>

#include <weft/ops/bind/region.hpp>
#include <weft/ops/schedules/operands.hpp>
#include <weft/ops/schedules/resident/tiles.hpp>
#include <weft/ops/schedules/streaming/grid.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <optional>

namespace weft::detail {
namespace {

/// With more on chip, too few teams would fit.
constexpr Index most_staged_bytes = Index{24} * 1024;

/// A kernel that does not loop has one for each row.
constexpr Index most_partial_results = Index{1} << 17;

bool suits_operands(const Tile& tile, std::span<const Step> steps, std::span<const Binding> bindings,
                    const Domain& domain) {
  if (domain.narrow > tile.narrow || domain.wide % tile.pack != 0 || domain.shortfall % tile.pack != 0) return false;
  return std::all_of(steps.begin(), steps.end(), [&](const Step& step) {
    if (step.action != Action::load && step.action != Action::store) return true;
    const Binding& binding = bindings[step.slot];
    if (step.width == Width::wide && (tile.pack > 1 || tile.in_stretches))
      return is_dense(binding, step.type, tile.pack, true) ||
             (tile.repeats && step.action == Action::load && step.by_row && binding.col_stride == 0);
    return std::abs(binding.col_stride) <= std::numeric_limits<int>::max() / size_of(step.type);
  });
}

/// Memory is quicker with longer pieces of each column. Beyond a warp, that pays while two multiprocessors can hold the
/// rows in single elements.
int rows_side_by_side(std::span<const Kernel> kernels, const Domain& domain, const Hardware& hardware) {
  constexpr Index most_rows = 128;
  Index held = 0;
  for (const Kernel& kernel : kernels) {
    if (kernel.tile.knows_columns()) held = std::max(held, kernel.tile.held_by_processor());
  }
  const Index fitting = std::clamp<Index>(2 * held / domain.wide, hardware.warp, most_rows);
  const Index most = std::bit_floor(static_cast<unsigned>(fitting));
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::min(domain.rows, most))));
}

/// Whether a team of that many threads would have its multiprocessor to itself, which then idles whenever it waits.
bool is_alone(const Tile& tile, Index team_size) { return 2 * team_size > tile.threads_per_processor; }

/// The groups of a resident kernel that a GPU runs at once.
Index groups_at_once(const Tile& tile, const Grid& grid, const Hardware& hardware) {
  return hardware.clusters_at_once(grid.cluster) *
         std::min(tile.threads_per_processor / grid.team_size, max_teams_together) * grid.groups_per_team();
}

/// Groups of at least the `needed` lanes, in clusters of that size.
Grid shape_of_groups(Index needed, int interleave, int cluster, const Hardware& hardware) {
  if (interleave == 1 && needed <= hardware.warp)
    return {.team_size = shared_team_size, .lanes = static_cast<int>(hardware.lanes_for(needed))};
  const int team_size = static_cast<int>(round_up(divide_up(needed, cluster) * interleave, hardware.warp));
  return {
      .team_size = team_size, .lanes = team_size / interleave * cluster, .interleave = interleave, .cluster = cluster};
}

/// The same in the best clusters of at least the `fewest` teams. Teams of 256 threads share a multiprocessor well.
/// Where they cannot be so small, or loop, it counts how many rows are under way at once.
Grid shape_of_clusters(const Tile& tile, Index needed, int interleave, int fewest, const Hardware& hardware) {
  const Index shared = std::clamp<Index>(2 * divide_up(needed * interleave, 512), fewest, hardware.max_cluster());
  // Such a team has so few lanes of many rows side by side that rounding up could leave the last teams no columns.
  const Index used = interleave > hardware.warp ? divide_up(needed, divide_up(needed, shared)) : shared;
  Grid best = shape_of_groups(needed, interleave, static_cast<int>(used), hardware);
  if (!tile.loops && !is_alone(tile, best.team_size)) return best;
  for (int cluster = fewest; cluster <= hardware.max_cluster(); ++cluster) {
    const Grid grid = shape_of_groups(needed, interleave, cluster, hardware);
    if (grid.team_size >= shared_team_size && grid.team_size <= tile.max_lanes &&
        groups_at_once(tile, grid, hardware) > groups_at_once(tile, best, hardware))
      best = grid;
  }
  return best;
}

/// The grid of a resident kernel, if its lanes can hold a row.
std::optional<Grid> resident_grid(const Tile& tile, const Domain& domain, int interleave, const Hardware& hardware) {
  const int run = tile.by_warps ? block_lanes : tile.narrow;
  const Index needed = std::max<Index>(divide_up(domain.wide, Index{tile.pack} * tile.steps), run);
  if (needed < tile.min_lanes) return std::nullopt;
  if (needed == 1) interleave = 1;
  const Index fewest = divide_up(needed * interleave, tile.max_lanes);
  if (fewest > tile.share_of(hardware).max_cluster() || (tile.by_warps && hardware.warp != block_threads))
    return std::nullopt;
  Grid grid = fewest > 1 || (tile.pack == 1 && !tile.loops && is_alone(tile, needed * interleave))
                  ? shape_of_clusters(tile, needed, interleave, static_cast<int>(fewest), hardware)
                  : shape_of_groups(needed, interleave, 1, hardware);
  grid.period = run;
  const bool fills_half = domain.wide >= Index{grid.lanes} * tile.pack * tile.steps / 2;
  if (tile.in_stretches && (interleave > 1 || grid.lanes < hardware.warp || !fills_half)) return std::nullopt;
  if (grid.cluster * interleave > 1 && GroupLayout(grid, hardware.warp).on_chip_bytes() > hardware.team_bytes)
    return std::nullopt;
  grid.teams = grid.teams_for(tile.loops ? std::min(domain.rows, groups_at_once(tile, grid, hardware)) : domain.rows);
  return grid.teams <= max_teams(grid.team_size) ? std::optional(grid) : std::nullopt;
}

/// Roughly the instructions for a lane's packs. An access costs about as much as an element, and less in stretches.
int work_of_packs(const Tile& tile) {
  return tile.steps * tile.pack + (tile.in_stretches ? tile.steps / 4 : tile.steps);
}

/// What the work of a tile depends on, of the pass.
struct Demands {
  bool stores_rows;
  bool side_by_side;
  int overhead;  // of each lane that takes single elements
};

Demands demands_of(std::span<const Step> steps, const Domain& domain, int interleave) {
  const auto reduces = [](const Step& step) { return step.action == Action::reduce && step.only_if < 0; };
  // Each of the lanes finds its row on the outer axes, waits for the others in each reduction, and finishes that.
  const bool is_costly = interleave > 1 && domain.has_outer_axes() && std::ranges::count_if(steps, reduces) > 1;
  return {column_bytes(steps, Action::store) > 0, interleave > 1, is_costly ? 32 : 0};
}

/// The same as work_of_packs() for one row, idle lanes included. Finding a row for single elements costs as much as
/// four of them. Multiplying by warps counts for less than any other way.
Index work(const Tile& tile, const Grid& grid, const Demands& demands) {
  if (tile.by_warps) return tile.steps * tile.narrow / block_size;
  // The longest tile of single elements is for rows side by side. Along a row, shorter ones in stretches are quicker.
  const bool is_long = tile.pack == 1 && tile.steps > 16 && !tile.in_stretches && !demands.side_by_side;
  const int each = work_of_packs(tile) * (is_long ? 3 : 2) / 2,
            start = tile.pack == 1 && !tile.loops ? std::max(8, tile.steps / 2) + demands.overhead : 0;
  // Every lane of a cluster takes part in the exchange, and waits for the slowest team.
  constexpr int exchange = 40;
  const int waits = !tile.loops && is_alone(tile, grid.team_size) ? 4 : 2;
  if (grid.cluster > 1) return Index{grid.lanes} * (each + start + exchange) * tile.narrow * waits;
  const bool scatters_stores =
      demands.stores_rows && grid.lanes <= 2 && tile.pack > 1 && tile.steps >= 4 && !tile.loops;
  return Index{grid.lanes} * (each + start) * tile.narrow * (scatters_stores ? 2 : 1);
}

/// Whether the tile would take less work than that if no lane were idle. This spares a small call most of the grids.
bool might_beat(Index least, const Tile& tile, const Domain& domain) {
  return tile.by_warps || domain.wide * work_of_packs(tile) < least * tile.pack * tile.steps;
}

/// The resident kernel that fits with the least work, with that many rows side by side.
std::optional<Choice> least_work(std::span<const Kernel> kernels, const Pass& pass, std::span<const Step> steps,
                                 std::span<const Binding> bindings, const Domain& domain, int interleave,
                                 const Hardware& hardware) {
  std::optional<Choice> best;
  Index least = Index{1} << 40;
  const Demands demands = demands_of(steps, domain, interleave);
  // A tile that would be better in a cluster leaves the row to those that are compiled for one, if any are.
  Hardware usable = hardware;
  if (std::ranges::none_of(kernels, [](const Kernel& kernel) { return kernel.tile.in_clusters; })) usable.clusters = {};
  for (const Kernel& kernel : kernels) {
    const Tile& tile = kernel.tile;
    if (domain.shortfall > 0 && tile.steps > 10) continue;  // With nothing to reduce, more lanes are quicker.
    if (!tile.loops && domain.rows > most_partial_results && std::ranges::any_of(steps, &Step::accumulates)) continue;
    if (!might_beat(least, tile, domain)) continue;
    const std::optional<Grid> grid = resident_grid(tile, domain, interleave, usable);
    if (!grid || (grid->cluster > 1 && !tile.in_clusters)) continue;
    // Only in stretches do several warps hold the columns in the order of a scan.
    if (!tile.in_stretches && grid->lanes > hardware.warp && pass.scans) continue;
    const Index its_work = work(tile, *grid, demands);
    if (its_work >= least || !suits_operands(tile, steps, bindings, domain)) continue;
    best = {&kernel, *grid, true};
    least = its_work;
  }
  return best;
}

/// Whether half as many rows side by side would be quicker, for all that each `piece` of a column has half the bytes:
/// where many registers hold nothing, or the teams of a cluster are many or alone.
bool is_better_halved(const Choice& choice, int piece, const Domain& domain, const Hardware& hardware) {
  const Tile& tile = choice.kernel->tile;
  const Grid& grid = choice.grid;
  const Index spare = Index{grid.lanes} * tile.pack * tile.steps - domain.wide;
  const bool wastes = grid.cluster > 1 ? 5 * spare > domain.wide : tile.steps <= 16 && 5 * spare > 2 * domain.wide;
  if (grid.interleave > hardware.warp && wastes) return true;
  return grid.cluster > 1 && (tile.loops ? piece > 128 : piece >= 128 && is_alone(tile, grid.team_size));
}

}  // namespace

std::optional<Choice> choose_tile(std::span<const Kernel> kernels, const Pass& pass, std::span<const Step> steps,
                                  std::span<const Binding> bindings, const Domain& domain, const Hardware& hardware) {
  if (kernels[0].tile.narrow > 1 || pass.scans || !runs_down_the_rows(steps, bindings))
    return least_work(kernels, pass, steps, bindings, domain, 1, hardware);

  // Fewer rows go side by side until there are lanes enough for one, and perhaps once more.
  std::optional<Choice> found;
  for (int interleave = rows_side_by_side(kernels, domain, hardware); interleave > 0 && !found; interleave /= 2)
    found = least_work(kernels, pass, steps, bindings, domain, interleave, hardware);
  if (!found) return found;
  const int piece = found->grid.interleave * pass.widest_moved;
  if (found->grid.interleave > 1 && is_better_halved(*found, piece, domain, hardware))
    return least_work(kernels, pass, steps, bindings, domain, found->grid.interleave / 2, hardware).value_or(*found);
  // Streaming reads a row several times, but in long pieces of each column.
  const bool is_scattered = piece < 2 * sector_bytes && found->grid.lanes > 1 &&
                            found->grid.interleave < std::min<Index>(domain.rows, hardware.warp);
  return is_scattered && streams_side_by_side(steps, bindings, domain) ? std::nullopt : found;
}

void place_sides_on_chip(const Tile& tile, std::span<const Step> steps, std::span<Binding> bindings, Grid& grid) {
  for (const Step& step : steps) {
    if (step.action != Action::side) continue;
    bindings[step.slot].number = grid.on_chip_bytes;
    grid.on_chip_bytes += tile.side_bytes();
  }
}

void stage_short_rows(const Tile& tile, std::span<const Step> steps, std::span<Binding> bindings, const Domain& domain,
                      Grid& grid) {
  // Up to five stores of a lane come back to back, and those of a warp then fill whole sectors by themselves.
  if (!tile.can_stage() || grid.interleave > 1 || grid.lanes > 4 || domain.wide <= 5 || domain.has_outer_axes() ||
      domain.shortfall > 0 || domain.layers > 0)
    return;
  for (const Step& step : steps) {
    if (step.action != Action::store || step.width != Width::wide) continue;
    Binding& binding = bindings[step.slot];
    const Index bytes = round_up(grid.groups_per_team() * domain.wide * size_of(step.type), 16);
    binding.staged =
        binding.col_stride == 1 && binding.row_stride == domain.wide && grid.on_chip_bytes + bytes <= most_staged_bytes;
    binding.number = grid.on_chip_bytes;
    grid.on_chip_bytes += binding.staged ? static_cast<int>(bytes) : 0;
  }
}

void overlap_teams(const Tile& tile, std::span<const Step> steps, std::span<Binding> bindings, const Domain& domain,
                   Grid& grid) {
  const int rows = grid.groups_per_team();
  if (!tile.knows_columns() || (grid.interleave == 1 && grid.lanes > 1) || domain.wide < 8 || domain.rows <= rows ||
      domain.has_outer_axes() || domain.shortfall > 0)
    return;
  const auto splits_sectors = [&](const Step& step) {
    if (step.action != Action::store || step.width != Width::wide) return false;
    const Binding& b = bindings[step.slot];
    const int size = size_of(step.type);
    return b.row_stride == 1 && 4 * sector_bytes <= rows * size &&
           (reinterpret_cast<std::uintptr_t>(b.data) | b.col_stride * size) % sector_bytes != 0;
  };
  // In place, a team could read a row that its neighbour has written.
  if (std::ranges::none_of(steps, splits_sectors) ||
      std::ranges::any_of(steps, [&](const Step& step) { return stores_in_place(step, steps, bindings); }) ||
      2 * grid.teams > max_teams(grid.team_size))
    return;
  for (const Step& step : steps) {
    if (!splits_sectors(step)) continue;
    bindings[step.slot].by_sectors = true;
    grid.overlap = std::max(grid.overlap, sector_bytes / size_of(step.type));
  }
  grid.teams = grid.teams_for(domain.rows);
}

int rows_ahead(const Tile& tile, const Grid& grid, std::span<const Step> steps, const Domain& domain,
               const Hardware& hardware) {
  if (domain.has_outer_axes() || (grid.lanes < hardware.warp && grid.interleave == 1)) return 0;
  if (!tile.loops && grid.lanes <= 256 && grid.interleave == 1 && !(tile.in_stretches && tile.pack == 1)) return 0;
  const auto at_once = static_cast<int>(groups_at_once(tile, grid, hardware));
  if (tile.loops) {
    const bool is_full = domain.wide * at_once * 16 > tile.held_by_processor() * hardware.processors * 15;
    const bool waits = std::ranges::any_of(steps, [](const Step& step) { return step.action == Action::reduce; });
    return waits && !is_full && grid.lanes > hardware.warp && grid.interleave == 1 ? at_once : 0;
  }
  if (grid.cluster > 1 && grid.interleave == 1 && is_alone(tile, grid.team_size)) {
    const Index row_bytes = domain.wide * (column_bytes(steps, Action::load) + column_bytes(steps, Action::store));
    if (at_once * row_bytes <= Index{hardware.cache_bytes} * 3 / 10) return at_once;
  }
  const int threads = tile.threads_per_processor / grid.team_size * grid.team_size;
  const bool is_full = tile.pack > 1 && threads == tile.threads_per_processor;
  return hardware.processors * threads / grid.lanes / (is_full ? 8 : 4);
}

}  // namespace weft::detail
