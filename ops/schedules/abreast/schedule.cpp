#include <weft/ops/schedules/abreast/schedule.hpp>
#include <weft/ops/schedules/cpu_caches.hpp>
#include <weft/ops/schedules/operands.hpp>
#include <weft/ops/schedules/streaming/grid.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>

namespace weft::detail {
namespace {

/// Fewer threads than this run out of instructions first.
constexpr int threads_to_fill_memory = 8;

/// What the kernel keeps of a step for one block of rows, which may be nothing.
Index tile_bytes(const Tile& tile, const Step& step, const Domain& domain) {
  if (!step.moves_row() && (!step.accumulates() || step.has_layers()) && !(step.kept && step.width != Width::one))
    return 0;
  const Index packs = step.action == Action::outer  ? domain.wide * domain.narrow
                      : step.width == Width::narrow ? domain.narrow
                                                    : domain.wide;
  return tile_pitch(packs, tile.pack, size_of(step.type)) * size_of(step.type);
}

/// Turning rows costs a few instructions a pack, and reducing along one a few dozen a row. Streaming column-major rows
/// takes a cache line for each element, so those go abreast even if their tiles leave the cache.
bool suits_abreast(const Tile& tile, const BoundPass& pass) {
  const Domain& domain = pass.domain;
  if (domain.matrix_rows < (domain.has_outer_axes() ? std::max(tile.pack / 2, 2) : 2) || domain.narrow > 16)
    return false;
  const bool is_small = !pass.facts.multiplies || domain.wide * domain.narrow <= 1024;
  if (is_small && domain.wide < Index{5} * tile.pack) return true;
  if (!is_small && domain.narrow > 4) return false;  // Those are for GEMM.
  Index bytes = 0;
  for (const Step& step : pass.steps) bytes += tile_bytes(tile, step, domain);
  return domain.rows >= tile.pack && (pass.facts.recurs || runs_down_the_rows(pass.steps, pass.bindings)) &&
         bytes <= max_private_bytes;
}

/// Has the kernel move its column-major operands in strips, and chooses their length.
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
  const Index blocks = std::max<Index>(
      std::min({domain.has_outer_axes() ? 2 * domain.matrix_rows - 1 : domain.rows, wanted, fitting}) / tile.pack, 1);
  domain.strip = static_cast<int>(std::bit_floor(static_cast<unsigned>(blocks)));
  // A wider strip would not stay in the cache until its turn.
  domain.ahead = domain.wide <= 64 ? domain.strip * tile.pack : 0;
}

/// Whether the kernel would store most of a result in whole cache lines, and gain by it.
bool suits_uncached_stores(const BoundPass& pass, const Step& step) {
  const Binding& b = pass[step];
  const int size = size_of(step.type);
  if (step.width == Width::one || pass.domain.has_outer_axes() || pass.facts.layers != 0 ||
      reinterpret_cast<std::uintptr_t>(b.data) % cache_line != 0)
    return false;
  if (b.staged) return b.row_stride == 1 && b.col_stride * size % cache_line == 0;
  // Short rows take one more copy on the way, which pays for the very shortest only where memory is the limit.
  return b.col_stride == 1 && b.row_stride == b.cols &&
         (b.cols * size > Index{2} * cache_line || pass.hardware.processors >= threads_to_fill_memory);
}

}  // namespace

std::optional<Choice> AbreastSchedule::fits(const BoundPass& pass, const Choice&) {
  const std::span<const Kernel> kernels = pass.kernels_of<AbreastSchedule>();
  const bool suits = pass.is_regular && !kernels.empty() && suits_abreast(kernels[0].tile, pass);
  return suits ? std::optional(Choice{kernels.data()}) : std::nullopt;
}

void AbreastSchedule::plan(BoundPass& pass, const Choice& choice) {
  kernel_ = choice.kernel;
  const Tile& tile = kernel_->tile;
  stage_columns(tile, pass.steps, pass.bindings, pass.hardware, pass.domain);
  for (const Step& step : pass.steps) {
    if (step.accumulates()) memory_.add(pass, step, max_pack, 128);
  }
  for (const Step& step : pass.steps) {
    const Index each = tile_bytes(tile, step, pass.domain);
    if (each == 0) continue;
    Binding& binding = pass[step];
    binding.uncached =
        is_worth_bypassing(*kernel_, step, pass.steps, pass.bindings) && suits_uncached_stores(pass, step);
    const int tiles = binding.staged ? pass.domain.strip : binding.uncached ? 2 : 1;
    binding.number = memory_.take(pass, round_up(tiles * each, cache_line));
  }
  grid_ = streaming_grid(tile, pass.domain, false, pass.hardware, false);
  grid_.teams = std::min(grid_.teams, divide_up(pass.domain.rows, tile.pack));
  memory_.allocate(pass, grid_.groups());
}

std::string AbreastSchedule::describe(const BoundPass& pass) const {
  return "SIMD across rows" + describe_threads(pass) + describe_grid();
}

}  // namespace weft::detail
