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

/// The bytes of all the matrices of a strip. Those that are turned in scratch should stay in the first-level cache, and
/// others in the second, beside those of the next strip.
constexpr Index turned_strip_bytes = Index{16} << 10, strip_bytes = Index{256} << 10;

/// Each piece of a column lies in another page. Finding those of shorter pieces takes longer than leaving the cache.
constexpr Index least_piece_bytes = 512;

bool is_kept(const Step& step) { return step.kept && step.width != Width::one; }

Index width_of(const Step& step, const Domain& domain) {
  return step.width == Width::narrow ? domain.narrow : domain.wide;
}

/// What the kernel has of a step in scratch, for a strip of that many blocks. It may be nothing.
Index scratch_bytes(const Tile& tile, const BoundPass& pass, const Step& step, int blocks) {
  const int size = size_of(step.type);
  const Index width = width_of(step, pass.domain);
  if (step.accumulates() && !step.has_layers() && !step.bins())
    return (step.action == Action::total ? 1 : width) * (step.action == Action::outer ? pass.domain.narrow : 1) *
           tile.pack * size;
  if (!step.moves_row() && !is_kept(step)) return 0;
  const bool is_whole = step.moves_row() ? pass[step].staged : step.by_row;
  return width * strip_pitch(Index{is_whole ? blocks : 1} * tile.pack, size) * size;
}

/// Whether GEMM would be quicker. The steps between its products stream, which suits no column-major rows.
bool is_for_gemm(const BoundPass& pass) {
  const Domain& domain = pass.domain;
  if (only_sums_outer_products(pass.steps) && std::min(domain.wide, domain.narrow) > 8) return true;
  if (runs_down_the_rows(pass.steps, pass.bindings)) return domain.narrow > 4 && domain.wide * domain.narrow > 4096;
  return domain.narrow > 16 || domain.wide * domain.narrow > 1024;
}

/// Turning rows costs a few instructions a pack, and reducing along one a few dozen a row. Streaming column-major rows
/// takes a cache line for each element, so those go abreast even if their tiles leave the cache.
bool suits_abreast(const Tile& tile, const BoundPass& pass) {
  const Domain& domain = pass.domain;
  if (domain.matrix_rows < (domain.has_outer_axes() ? std::max(tile.pack / 2, 2) : 2)) return false;
  if (!pass.facts.two_widths && domain.wide != domain.narrow) return false;
  if (pass.facts.multiplies && is_for_gemm(pass)) return false;
  if (domain.wide < Index{5} * tile.pack) return true;
  Index bytes = 0;
  for (const Step& step : pass.steps) bytes += scratch_bytes(tile, pass, step, 1);
  return domain.rows >= tile.pack && (pass.facts.recurs || runs_down_the_rows(pass.steps, pass.bindings)) &&
         bytes <= max_private_bytes;
}

/// Chooses which operands go through scratch, and which results past the cache.
void place_operands(const Kernel& kernel, BoundPass& pass) {
  for (const Step& step : pass.steps) {
    if (!step.moves_row()) continue;
    Binding& b = pass[step];
    const int size = size_of(step.type);
    const bool in_stretches =
        b.row_stride == 1 ? b.rows * size >= max_piece_bytes : b.col_stride == 1 && b.row_stride == b.cols;
    b.uncached = in_stretches && is_worth_bypassing(kernel, step, pass.steps, pass.bindings);
    const bool in_lines = reinterpret_cast<std::uintptr_t>(b.data) % cache_line == 0 &&
                          b.col_stride * size % cache_line == 0 && !pass.domain.has_outer_axes() &&
                          pass.facts.layers == 0;
    b.staged = b.row_stride != 1 || (b.uncached && !in_lines);
  }
}

/// Sets Domain::strip, and `ahead` if the cache can hold the next.
void choose_strip(const Tile& tile, BoundPass& pass) {
  Domain& domain = pass.domain;
  Index row_bytes = 1, scratch = 1;
  for (const Step& step : pass.steps) {
    if (!step.moves_row() && !(is_kept(step) && step.by_row)) continue;
    const Index bytes = width_of(step, domain) * size_of(step.type);
    const bool is_in_scratch = step.kept || pass[step].staged;
    scratch += is_in_scratch ? bytes : 0;
    row_bytes += is_in_scratch || !pass[step].uncached ? bytes : 0;
  }
  const Index widest = pass.facts.widest;
  Index rows = std::max(divide_up(turned_strip_bytes, row_bytes), Index{4} * tile.pack);
  if (runs_down_the_rows(pass.steps, pass.bindings)) rows = std::max(rows, strip_bytes / row_bytes);
  domain.ahead = rows * row_bytes <= strip_bytes &&
                 (rows * widest >= least_piece_bytes || !runs_down_the_rows(pass.steps, pass.bindings));
  if (domain.ahead == 0 && runs_down_the_rows(pass.steps, pass.bindings))
    rows = std::max(least_piece_bytes / widest, 4 * strip_bytes / scratch);
  rows = std::min(
      {rows, max_piece_bytes / widest, domain.matrix_rows, max_private_bytes / 2 / scratch / pass.hardware.processors});
  domain.strip = static_cast<int>(std::bit_floor(static_cast<unsigned>(std::max<Index>(rows / tile.pack, 1))));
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
  place_operands(*kernel_, pass);
  choose_strip(tile, pass);
  for (const Step& step : pass.steps) {
    if (step.accumulates()) memory_.add(pass, step, max_pack, 128);
  }
  for (const Step& step : pass.steps) {
    const Index bytes = scratch_bytes(tile, pass, step, pass.domain.strip);
    if (bytes > 0) pass[step].number = memory_.take(pass, round_up(bytes, cache_line));
  }
  grid_ = streaming_grid(tile, pass.domain, false, pass.hardware, false);
  grid_.teams = std::min(grid_.teams, divide_up(pass.domain.rows, tile.pack));
  memory_.allocate(pass, grid_.groups());
}

std::string AbreastSchedule::describe(const BoundPass& pass) const {
  return "SIMD across rows" + describe_threads(pass) + describe_grid();
}

}  // namespace weft::detail
