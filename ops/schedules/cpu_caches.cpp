#include <weft/ops/schedules/cpu_caches.hpp>

#include <weft/ops/bind/matrix.hpp>
#include <weft/ops/schedules/operands.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>

namespace weft::detail {
namespace {

/// A smaller result may well be in the cache still when it is next read.
constexpr Index least_uncached_bytes = Index{1} << 26;

/// The rows of a batch in one operand. Several such stay in the first-level cache.
constexpr Index batch_bytes = 4096;

/// Rows of this size push the partial results of a sum across them out of a core's own cache, so a batch shares each
/// band of those.
constexpr Index least_banded_bytes = Index{1} << 20;
constexpr int banded_rows = 8;

/// Fewer threads than this run out of instructions first.
constexpr int threads_to_fill_memory = 8;

/// Whether a CPU would store most of a result in whole cache lines, and gain by it.
bool suits_uncached_stores(const Tile& tile, const Step& step, const Binding& binding, const Hardware& hardware) {
  const int size = size_of(step.type);
  const bool is_packed = binding.col_stride == 1 && binding.row_stride == binding.cols;
  // The ends of a row that is not aligned do go through the cache, so they should be a small part of it.
  if (!tile.abreast)
    return is_packed &&
           (binding.cols * size >= Index{10} * cache_line || is_dense(binding, step.type, tile.pack, true));
  if (step.width == Width::one || reinterpret_cast<std::uintptr_t>(binding.data) % cache_line != 0) return false;
  if (binding.staged) return binding.row_stride == 1 && binding.col_stride * size % cache_line == 0;
  // Short rows take one more copy on the way, which pays for the very shortest only where memory is the limit.
  return is_packed && (binding.cols * size > Index{2} * cache_line || hardware.processors >= threads_to_fill_memory);
}

}  // namespace

Index tile_bytes(const Tile& tile, const Step& step, const Domain& domain) {
  if (!step.moves_row() && !step.accumulates() && !(step.kept && step.width != Width::one)) return 0;
  const Index packs = step.action == Action::outer  ? domain.wide * domain.narrow
                      : step.width == Width::narrow ? domain.narrow
                                                    : domain.wide;
  return tile_pitch(packs, tile.pack, size_of(step.type)) * size_of(step.type);
}

bool suits_abreast(const Tile& tile, std::span<const Step> steps, std::span<const Binding> bindings,
                   const Domain& domain) {
  if (domain.has_stack() || domain.rows < 2 || domain.narrow > 16) return false;
  const bool multiplies = std::ranges::any_of(steps, &Step::multiplies);
  const bool is_small = !multiplies || domain.wide * domain.narrow <= 1024;
  if (is_small && domain.wide < Index{5} * tile.pack) return true;
  if (!is_small && domain.narrow > 4) return false;  // Those are for GEMM.
  Index bytes = 0;
  for (const Step& step : steps) bytes += tile_bytes(tile, step, domain);
  return domain.rows >= tile.pack && runs_down_the_rows(steps, bindings) && bytes <= max_private_bytes;
}

void stage_columns(const Tile& tile, std::span<const Step> steps, std::span<Binding> bindings, const Hardware& hardware,
                   Domain& domain) {
  constexpr Index piece_bytes = 1024, cached_bytes = Index{4} << 20;  // of a strip: in one column, and in all
  Index row_bytes = 0, wanted = Index{max_strip} * tile.pack;
  for (const Step& step : steps) {
    if (!step.moves_row()) continue;
    Binding& binding = bindings[step.slot];
    binding.staged = binding.row_stride != 0 && std::abs(binding.row_stride) < std::abs(binding.col_stride);
    if (!binding.staged) continue;
    row_bytes += (step.width == Width::wide ? domain.wide : domain.narrow) * size_of(step.type);
    wanted = std::min(wanted, piece_bytes / size_of(step.type));
  }
  Index fitting = cached_bytes / std::max<Index>(row_bytes, 1);
  // Each piece of a column lies in another page. Finding those of short pieces takes longer than leaving the cache.
  if (4 * fitting < wanted)
    fitting = std::max(fitting, std::min(max_private_bytes / 2 / row_bytes, domain.rows) / hardware.processors);
  const Index blocks = std::max<Index>(std::min({domain.rows, wanted, fitting}) / tile.pack, 1);
  domain.strip = static_cast<int>(std::bit_floor(static_cast<unsigned>(blocks)));
  // A wider strip would not stay in the cache until its turn.
  domain.ahead = domain.wide <= 64 ? domain.strip * tile.pack : 0;
}

void bypass_cache(const Kernel& kernel, std::span<const Step> steps, std::span<Binding> bindings,
                  const Hardware& hardware) {
  for (const Step& step : steps) {
    if (step.action != Action::store) continue;
    Binding& binding = bindings[step.slot];
    // What the pass has just read is in the cache anyway.
    const bool is_read = stores_in_place(step, steps, bindings);
    const Index bytes = Extents{binding.rows, binding.cols, binding.stack}.size() * size_of(step.type);
    binding.uncached = !is_read && bytes >= least_uncached_bytes && kernel.can_bypass_cache(step.type) &&
                       suits_uncached_stores(kernel.tile, step, binding, hardware);
  }
}

int choose_batch(std::span<const Step> steps, const Domain& domain, const Pass& pass) {
  const Index row_bytes = std::max({domain.wide, domain.narrow, Index{1}}) * pass.widest;
  if (row_bytes >= least_banded_bytes && !pass.sparse && std::ranges::any_of(steps, &Step::sums_wide_across) &&
      std::ranges::none_of(steps, &Step::kept))
    return banded_rows;
  return static_cast<int>(std::clamp<Index>(batch_bytes / row_bytes, 1, max_batch));
}

int batches_ahead(const Domain& domain, const Pass& pass) {
  const Index row_bytes = domain.wide * pass.widest;
  return row_bytes <= batch_bytes ? 2 : row_bytes <= Index{384} << 10 ? 1 : 0;
}

}  // namespace weft::detail
