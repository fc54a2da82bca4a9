#include <weft/ops/schedules/cpu_caches.hpp>

#include <weft/backends/plane.hpp>
#include <weft/ops/bind/region.hpp>
#include <weft/ops/schedules/operands.hpp>

#include <algorithm>

namespace weft::detail {
namespace {

/// The rows of a batch in one operand. Several such stay in the first-level cache.
constexpr Index batch_bytes = 4096;

/// Rows of this size push the partial results of a sum across them out of a core's own cache, so a batch shares each
/// band of those.
constexpr Index least_banded_bytes = Index{1} << 20;
constexpr int banded_rows = 8;

/// A stencil's tile, in one plane of one array. A few such stay in a core's own cache. The rows around it are read
/// twice.
constexpr Index stencil_tile_bytes = Index{48} << 10, least_tile_rows = 8;

}  // namespace

bool is_worth_bypassing(const Kernel& kernel, const Step& step, std::span<const Step> steps,
                        std::span<const Binding> bindings) {
  if (step.action != Action::store || !kernel.can_bypass_cache(step.type)) return false;
  const Binding& binding = bindings[step.slot];
  // What the pass has just read is in the cache anyway.
  return binding.all_rows() * binding.cols * size_of(step.type) >= least_uncached_bytes &&
         !stores_in_place(step, steps, bindings);
}

void bypass_cache(const Kernel& kernel, std::span<const Step> steps, std::span<Binding> bindings) {
  for (const Step& step : steps) {
    if (!is_worth_bypassing(kernel, step, steps, bindings)) continue;
    Binding& b = bindings[step.slot];
    // The ends of a row that is not aligned do go through the cache, so they should be a small part of it.
    const bool is_long = b.cols * size_of(step.type) >= Index{10} * cache_line;
    b.uncached =
        b.col_stride == 1 && (is_long || (b.row_stride == b.cols && is_dense(b, step.type, kernel.tile.pack, true)));
  }
}

int choose_batch(std::span<const Step> steps, const Domain& domain, const Pass& pass) {
  const Index row_bytes = std::max({domain.wide, domain.narrow, Index{1}}) * pass.widest;
  if (row_bytes >= least_banded_bytes && !pass.sparse && std::ranges::any_of(steps, &Step::sums_wide_across) &&
      std::ranges::none_of(steps, &Step::kept))
    return banded_rows;
  return static_cast<int>(std::clamp<Index>(batch_bytes / row_bytes, 1, max_batch));
}

int choose_tile_rows(const Domain& domain, const Pass& pass) {
  if (!pass.is_stencil() || !domain.has_outer_axes() || domain.segments > 1) return 0;
  const Index rows = std::max(stencil_tile_bytes / std::max<Index>(domain.wide * pass.widest, 1), least_tile_rows);
  return rows < domain.matrix_rows ? static_cast<int>(rows) : 0;
}

int batches_ahead(const Domain& domain, const Pass& pass) {
  const Index row_bytes = domain.wide * pass.widest;
  return row_bytes <= batch_bytes ? 2 : row_bytes <= Index{384} << 10 ? 1 : 0;
}

}  // namespace weft::detail
