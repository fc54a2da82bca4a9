// Picks the resident kernel and the grid for one pass, from the widths and strides of its operands.
#pragma once

#include <weft/ops/bind/frame.hpp>
#include <weft/ops/plan/plan.hpp>
#include <weft/ops/schedules/schedule.hpp>

#include <optional>
#include <span>

namespace weft::detail {

/// The kernel that fits with the least work, unless none does or streaming would be quicker.
std::optional<Choice> choose_tile(std::span<const Kernel> kernels, const Pass& pass, std::span<const Step> steps,
                                  std::span<const Binding> bindings, const Domain& domain, const Hardware& hardware);

/// Finds room on chip for the side matrices of a resident kernel that keeps them there.
void place_sides_on_chip(const Tile& tile, std::span<const Step> steps, std::span<Binding> bindings, Grid& grid);

/// Has a resident kernel store its results through on-chip memory, where their rows are short and follow one another.
void stage_short_rows(const Tile& tile, std::span<const Step> steps, std::span<Binding> bindings, const Domain& domain,
                      Grid& grid);

/// Has the teams of a resident kernel share a few rows, where they would otherwise end within a sector of a
/// column-major result. Then each can store whole sectors. Other results get those rows from both teams, with the same
/// bits.
void overlap_teams(const Tile& tile, std::span<const Step> steps, std::span<Binding> bindings, const Domain& domain,
                   Grid& grid);

/// For Domain::ahead. A kernel that loops asks for each group's next row, if it waits for reductions and its rows do
/// not fill the GPU. So does a cluster of teams that are alone, if the cache has room. Otherwise, if rows are long,
/// side by side, or single elements in stretches, it is a quarter of those that the GPU holds at once, or an eighth if
/// whole packs fill it. More would leave the cache unread.
int rows_ahead(const Tile& tile, const Grid& grid, std::span<const Step> steps, const Domain& domain,
               const Hardware& hardware);

}  // namespace weft::detail
