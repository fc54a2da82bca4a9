#include <weft/ops/schedules/cpu_caches.hpp>

#include <weft/ops/detail/matrix.hpp>
#include <weft/ops/schedules/choice.hpp>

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

/// Fewer threads than this run out of instructions first.
constexpr int threads_to_fill_memory = 8;

/// Whether a CPU would store most of a result in whole cache lines, and gain by it.
bool suits_uncached_stores(const Tile& tile, const Step& step, const Binding& binding, const Hardware& hardware) {
  const int size = size_of(step.type);
  const bool is_packed = binding.col_stride == 1 && binding.row_stride == binding.cols;
  // The ends of a row that is not aligned do go through the cache, so they should be a small part of it.
  if (!tile.abreast) return is_packed && (binding.cols * size >= 1024 || is_dense(binding, step.type, tile.pack, true));
  if (step.width == Width::one || reinterpret_cast<std::uintptr_t>(binding.data) % cache_line != 0) return false;
  if (binding.staged) return binding.row_stride == 1 && binding.col_stride * size % cache_line == 0;
  // Short rows take one more copy on the way, which pays only where memory is the limit.
  return is_packed && hardware.processors >= threads_to_fill_memory;
}

}  // namespace

void stage_columns(const Tile& tile, std::span<const Step> steps, std::span<Binding> bindings, Domain& domain) {
  constexpr Index column_bytes = 1024, most_bytes = Index{4} << 20;  // of a strip; the second over all operands
  Index row_bytes = 0, rows = domain.rows;
  for (const Step& step : steps) {
    if (!step.moves_row()) continue;
    Binding& binding = bindings[step.slot];
    binding.staged = binding.row_stride != 0 && std::abs(binding.row_stride) < std::abs(binding.col_stride);
    if (!binding.staged) continue;
    row_bytes += (step.width == Width::wide ? domain.wide : domain.narrow) * size_of(step.type);
    rows = std::min({rows, column_bytes / size_of(step.type), most_bytes / row_bytes});
  }
  const auto blocks = static_cast<unsigned>(std::clamp<Index>(rows / tile.pack, 1, max_strip));
  domain.strip = static_cast<int>(std::bit_floor(blocks));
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

int choose_batch(const Domain& domain, const Pass& pass) {
  const Index row_bytes = std::max({domain.wide, domain.narrow, Index{1}}) * pass.widest;
  return static_cast<int>(std::clamp<Index>(batch_bytes / row_bytes, 1, max_batch));
}

int batches_ahead(const Domain& domain, const Pass& pass) {
  const Index row_bytes = domain.wide * pass.widest;
  return row_bytes <= batch_bytes ? 2 : row_bytes <= Index{256} << 10 ? 1 : 0;
}

}  // namespace weft::detail
