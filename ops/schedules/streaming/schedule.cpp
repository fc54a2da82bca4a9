#include <weft/ops/schedules/bins.hpp>
#include <weft/ops/schedules/cpu_caches.hpp>
#include <weft/ops/schedules/operands.hpp>
#include <weft/ops/schedules/streaming/schedule.hpp>

namespace weft::detail {

Choice Sweeping::streaming_choice(const BoundPass& pass) { return {pass.kernels_of<StreamingSchedule>().data()}; }

void Sweeping::choose_stores(BoundPass& pass) const {
  if (!pass.is_gpu && !pass.facts.is_long) bypass_cache(*kernel_, pass.steps, pass.bindings);
}

void Sweeping::make_sides_dense(BoundPass& pass) {
  for (const Step& product : pass.steps) {
    if (product.action != Action::product || product.pattern >= 0 || pass.steps[product.in[1]].sparse) continue;
    const Step& step = pass.steps[product.in[1]];
    const Matrix columns = pass.places.of(step).matrix().transposed();
    if (columns.cols <= 1 || is_dense(binding_of(columns.region()), step.type, kernel_->tile.pack, pass.is_gpu))
      continue;
    const Matrix dense = pass.arena.matrix(step.type, columns.rows, columns.cols, max_pack);
    side_copies_.push_back({dense.region(), columns.region()});
    pass[step] = binding_of(dense.transposed().region());
  }
}

void Sweeping::copy_sides(const BoundPass& pass) const {
  for (const RegionCopy& copy : side_copies_) copy_region(pass.stream, copy);
}

void Sweeping::lay_out(BoundPass& pass, bool (*lies_elsewhere)(const BoundPass&, const Step&)) {
  if (!pass.is_gpu) {
    pass.domain.batch = choose_batch(pass.steps, pass.domain, pass.facts);
    pass.domain.ahead = batches_ahead(pass.domain, pass.facts) * pass.domain.batch;
    pass.domain.tile_rows = choose_tile_rows(pass.domain, pass.facts);
  }
  for (const Step& step : pass.steps) {
    if ((step.kept || step.accumulates()) && (lies_elsewhere == nullptr || !lies_elsewhere(pass, step)))
      memory_.add(pass, step, step.sums_entries_across() ? 1 : max_pack, 128);
  }
  mark_dense(pass.steps, pass.bindings, kernel_->tile.pack, pass.is_gpu);
}

std::string Sweeping::describe_sweeps(const BoundPass& pass) const {
  const int tile = pass.domain.tile_rows;
  if (!pass.is_gpu)
    return "SIMD along rows" + (tile > 0 ? ", in tiles of " + counted(tile, "row") : "") + describe_threads(pass);
  return "streaming, " + counted(grid_.lanes, "lane") + " a row" +
         (pass.domain.batch > 1 ? ", summed in batches" : "") +
         (std::ranges::any_of(pass.bindings, &Binding::staged) ? ", with bins on chip" : "");
}

std::optional<Choice> StreamingSchedule::fits(const BoundPass& pass, const Choice&) { return streaming_choice(pass); }

void StreamingSchedule::plan(BoundPass& pass, const Choice& choice) {
  kernel_ = choice.kernel;
  make_sides_dense(pass);
  choose_stores(pass);
  lay_out(pass);
  grid_ = streaming_grid(kernel_->tile, pass.domain, pass.is_gpu, pass.hardware,
                         pass.is_gpu && can_share_warps(pass.steps, pass.bindings, pass.domain));
  if (pass.is_gpu) {
    spread_long_rows(kernel_->tile, pass.facts, pass.steps, pass.bindings, pass.domain, pass.hardware, grid_);
    place_bins_on_chip(pass, grid_, max_streaming_lanes);
    if (pass.is_regular && !pass.facts.is_long && !pass.facts.bins)
      pass.domain.batch = gpu_batch(pass.steps, pass.bindings, pass.domain, grid_, pass.hardware);
  }
  memory_.allocate(pass, grid_.groups());
}

void StreamingSchedule::run(const BoundPass& pass) const {
  copy_sides(pass);
  KernelLaunch::run(pass);
}

std::string StreamingSchedule::describe(const BoundPass& pass) const { return describe_sweeps(pass) + describe_grid(); }

}  // namespace weft::detail
