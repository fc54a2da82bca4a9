// How the groups of the streaming schedule lie on a CPU or a GPU.
#pragma once

#include <weft/ops/bind/frame.hpp>
#include <weft/ops/plan/plan.hpp>

#include <span>

namespace weft::detail {

/// The most lanes that the streaming schedule puts in a GPU's team, for dense rows.
inline constexpr int max_streaming_lanes = 512;

/// Those whose private memory stays within its bound.
Index most_groups(const Domain& domain);

/// Whether groups of the streaming schedule can take their rows in step, as they must to share a warp.
bool can_share_warps(std::span<const Step> steps, std::span<const Binding> bindings, const Domain& domain);

/// `domain.group_bytes` must be known. `entries` are those of sparse rows, which the widths do not count.
Grid streaming_grid(const Tile& tile, const Domain& domain, bool is_gpu, const Hardware& hardware, bool shares_warps,
                    Index entries = 0);

/// Whether spread_long_rows() would put up to a warp of rows side by side. Sums across them get fewer.
bool streams_side_by_side(std::span<const Step> steps, std::span<const Binding> bindings, const Domain& domain);

/// Changes a GPU's grid for long dense rows. Column-major ones go side by side. A cluster takes each row if there are
/// few, or if the cache then holds them from one sweep to the next.
void spread_long_rows(const Tile& tile, const Pass& pass, std::span<const Step> steps,
                      std::span<const Binding> bindings, const Domain& domain, const Hardware& hardware, Grid& grid);

/// For Domain::batch, on that grid, of a pass whose steps agree on their widths.
int gpu_batch(std::span<const Step> steps, std::span<const Binding> bindings, const Domain& domain, const Grid& grid,
              const Hardware& hardware);

}  // namespace weft::detail
