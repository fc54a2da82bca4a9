#include <weft/ops/schedules/tiled/schedule.hpp>

#include <weft/backends/plane.hpp>
#include <weft/backends/target.hpp>
#include <weft/ops/bind/domain.hpp>
#include <weft/ops/bind/program_name.hpp>
#include <weft/ops/schedules/cpu_caches.hpp>
#include <weft/ops/schedules/operands.hpp>

#include <algorithm>
#include <cstdlib>

namespace weft::detail {
namespace {

/// A smaller matrix has few enough cache lines to be read in any order.
constexpr Index least_tiled_elements = 1024;

bool is_strided(const Step& step, const BoundPass& pass) {
  return step.moves_row() && std::abs(pass[step].col_stride) > 1;
}

/// The axis along which the first operand with strided rows is contiguous, or `no_axis`.
int axis_to_turn(const BoundPass& pass) {
  for (const Step& step : pass.steps) {
    for (int axis = 0; axis <= rows_axis && is_strided(step, pass); ++axis) {
      const Binding& b = pass[step];
      const bool is_rows = axis == rows_axis;
      if ((is_rows ? b.row_stride : b.outer_strides[axis]) == 1 &&
          (is_rows ? b.rows : b.outer[axis]) * b.cols >= least_tiled_elements)
        return axis;
    }
  }
  return no_axis;
}

Matrix matrix_of(const Step& step, const Binding& b) {
  return {b.data, step.type, b.rows, b.cols, b.row_stride, b.col_stride};
}

}  // namespace

std::optional<Choice> TiledSchedule::fits(const BoundPass& pass, const Choice&) {
  if (pass.is_gpu || !pass.is_regular || pass.domain.shortfall > 0 || !pass.facts.is_element_wise ||
      axis_to_turn(pass) == no_axis)
    return std::nullopt;
  return Choice{.kernel = streaming_choice(pass).kernel, .shares_rows = true};
}

void TiledSchedule::plan(BoundPass& pass, const Choice& choice) {
  kernel_ = choice.kernel;
  move_to_rows(pass.bindings, axis_to_turn(pass));
  find_domain(pass.steps, pass.bindings, pass.domain);
  choose_stores(pass);
  domain_ = pass.domain;
  bindings_ = pass.bindings;

  // The kernel pays for each row, so tiles are wider than those of a copy.
  constexpr Index stretch = 4;
  const TileShape shape = tile_shape(domain_.matrix_rows, divide_up(domain_.wide, stretch), pass.facts.widest);
  tile_rows_ = shape.rows, tile_cols_ = std::min(shape.cols * stretch, domain_.wide);
  pass.domain = {.rows = tile_rows_, .wide = tile_cols_, .narrow = 1};
  for (const Step& step : pass.steps) {
    if (step.slot < 0) continue;
    Binding& b = pass[step];
    b.staged = is_strided(step, pass) && b.row_stride == 1;
    if (b.staged) {
      const int size = size_of(step.type);
      bindings_[step.slot].uncached = is_worth_bypassing(*kernel_, step, pass.steps, bindings_);
      b.row_stride = strip_pitch(tile_cols_, size), b.col_stride = 1;
      b.number = memory_.take(pass, round_up(tile_rows_ * b.row_stride * size, Index{2} * cache_line));
    }
    b.cols = std::min(b.cols, tile_cols_);
  }
  lay_out(pass);
  grid_ = streaming_grid(kernel_->tile, domain_, false, pass.hardware, false);
  grid_.teams = std::min(
      {std::max<Index>(domain_.rows * domain_.wide / 16384, 1), count_of_tiles(), Index{pass.hardware.processors}});
  memory_.allocate(pass, grid_.groups());
}

Index TiledSchedule::count_of_tiles() const {
  return domain_.outer.product() * divide_up(domain_.matrix_rows, tile_rows_) * divide_up(domain_.wide, tile_cols_);
}

void TiledSchedule::run(const BoundPass& pass) const {
  const std::size_t slots = bindings_.size();
  std::vector<Binding> tiles(slots * grid_.teams);
  Cores::for_each(pass.stream, kernel_label(pass_label), grid_, [&](Index thread) {
    const Share own = even_share(count_of_tiles(), thread, grid_.teams);
    for (Index number = own.first; number < own.last; ++number)
      run_tile(pass, number, thread, number > own.first, std::span(tiles).subspan(thread * slots, slots));
    fence_uncached_stores();
  });
  memory_.merge(pass.stream);
}

void TiledSchedule::run_tile(const BoundPass& pass, Index number, Index thread, bool resumes,
                             std::span<Binding> tile) const {
  const Index across = divide_up(domain_.wide, tile_cols_), down = divide_up(domain_.matrix_rows, tile_rows_);
  const Index column = number % across * tile_cols_;
  const RowAt<outer_rank> at(domain_, number / across / down, number / across % down * tile_rows_);
  Domain domain = pass.domain;
  domain.rows = domain.matrix_rows = std::min(tile_rows_, domain_.matrix_rows - at.row);
  domain.wide = std::min(tile_cols_, domain_.wide - column);
  domain.resumes = resumes;

  const auto in_tile = [&](const Step& step, Binding b) {
    const Binding& whole = bindings_[step.slot];
    move_origin(step, b, at.offset_in(whole) + column * whole.col_stride);
    b.rows = std::min(b.rows, domain.rows), b.cols = std::min(b.cols, domain.wide);
    return b;
  };
  const auto turn = [&](Action action) {
    for (const Step& step : pass.steps) {
      if (step.action != action || !pass[step].staged) continue;
      const Matrix scratch = matrix_of(step, tile[step.slot]),
                   memory = matrix_of(step, in_tile(step, bindings_[step.slot]));
      action == Action::load ? copy_alone(scratch, memory) : copy_alone(memory, scratch, bindings_[step.slot].uncached);
    }
  };
  for (const Step& step : pass.steps) {
    if (step.slot < 0) continue;
    Binding& b = tile[step.slot] = in_tile(step, pass[step]);
    if (b.staged) b.data = domain.tiles + thread * domain.group_bytes + b.number;
  }
  turn(Action::load);
  pass.launch(*kernel_, Grid::within(thread), domain, tile);
  turn(Action::store);
}

std::string TiledSchedule::describe(const BoundPass& pass) const {
  return "tiles of " + counted(tile_rows_, "row") + ", turned where layouts differ; " + describe_sweeps(pass) +
         describe_grid();
}

}  // namespace weft::detail
