#include <weft/ops/schedules/on_chip/schedule.hpp>

#include <weft/backends/gemm.hpp>
#include <weft/ops/bind/domain.hpp>
#include <weft/ops/schedules/on_chip/placement.hpp>
#include <weft/ops/schedules/operands.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>

namespace weft::detail {
namespace {

constexpr int fewest_tile_rows = 32;

/// With more, too few teams that only turn their tiles are under way.
constexpr Index most_turned_bytes = 40 << 10;

/// The places that both axes of a square need.
constexpr Index least_side = 16;

/// A thread that loads no more for a whole row, as of an image's pixel, cannot keep memory busy.
constexpr Index most_thin_bytes = 7;

/// The axes that a tile of an element-wise pass spans. A thin one has all places `across`, and is the taller for that.
struct Face {
  int down = no_axis, across = no_axis;
  int thin_columns = 0;
};

/// Whether some operand that has all elements of the pass is contiguous along that axis, for at least so many.
bool is_contiguous_on(const BoundPass& pass, int axis, Index least) {
  return pass.any_step([&](const Step& step) {
    if (!step.moves_row()) return false;
    const Binding& b = pass[step];
    return stride_on(b, axis) == 1 && extent_on(b, axis) >= least &&
           b.all_rows() * b.cols == pass.domain.rows * pass.domain.wide;
  });
}

/// Only a foldable pass can take other columns than its own.
Face face_of(const BoundPass& pass) {
  const Domain& domain = pass.domain;
  const auto is_thin = [&](Index across, Index down) {
    if (across < 2 || across > most_thin_bytes || down < tile_lanes) return false;
    const Index loaded = across * column_bytes(pass.steps, Action::load);
    // A value for each row would need a lane for each.
    return loaded > 0 && loaded <= most_thin_bytes &&
           !pass.any_step([](const Step& step) { return step.width == Width::one && step.by_row; });
  };
  if (is_thin(domain.wide, domain.matrix_rows)) return {rows_axis, last_axis, static_cast<int>(domain.wide)};
  if (pass.facts.foldable && is_thin(domain.matrix_rows, domain.wide) && is_contiguous_on(pass, rows_axis, 2))
    return {last_axis, rows_axis, static_cast<int>(domain.matrix_rows)};
  Face face;
  for (int axis = last_axis; axis >= (pass.facts.foldable || face.across == last_axis ? 0 : last_axis); --axis) {
    if (is_contiguous_on(pass, axis, least_side)) (face.across == no_axis ? face.across : face.down) = axis;
  }
  return face;
}

/// A lane has a row or a pack of them to itself, so tiles are as tall as the chip allows. One that is only turned is
/// small enough for many to be under way.
std::optional<Placement> place_tile(const BoundPass& pass, int pack) {
  const bool turns = pass.facts.is_element_wise;
  const int thin_columns = turns ? face_of(pass).thin_columns : 0;
  const Index most_bytes = pass.hardware.team_bytes - GroupLayout({1, tile_lanes, tile_lanes}, 32).on_chip_bytes();
  const int most = thin_columns > 0 ? tile_lanes * pack : turns ? tile_lanes / 2 : tile_lanes;
  for (int rows = most; rows >= fewest_tile_rows; rows /= 2) {
    Placement placement(pass, rows, thin_columns > 0 ? thin_columns : rows);
    if (placement.bytes <= (turns && rows > fewest_tile_rows ? most_turned_bytes : most_bytes)) return placement;
  }
  return std::nullopt;
}

/// Whether a tile can have the step's whole rows. An extent of 1 would have to broadcast.
bool suits_whole_rows(const Step& step, const BoundPass& pass) {
  const auto is_held = [](const Step& s) { return lies_on_chip(s.action, s.width, s.by_row, s.kept); };
  if (step.multiplies() && !(is_held(pass.steps[step.in[0]]) && step.width != Width::one)) return false;
  if (step.action == Action::outer && !is_held(pass.steps[step.in[1]])) return false;
  if (step.slot < 0 || step.action == Action::side) return true;
  const Binding& b = pass[step];
  if (step.writes() && (b.rows != pass.domain.matrix_rows || b.all_rows() != pass.domain.rows)) return false;
  return b.cols >= (is_held(step) ? 2 : 1) && b.cols <= tile_lanes;
}

Index squares_of_outer_products(const BoundPass& pass) {
  Index squares = 0;
  for (const Step& step : pass.steps) {
    if (step.action == Action::outer)
      squares = std::max(squares, divide_up(pass[step].cols, square_side) * divide_up(pass[step].depth, square_side));
  }
  return squares;
}

/// Whether the vendor's GEMM can do it all, on row-major operands where they lie. It is quicker for large results.
bool is_plain_gemm(const BoundPass& pass) {
  return only_sums_outer_products(pass.steps) && !runs_down_the_rows(pass.steps, pass.bindings) &&
         !pass.domain.has_outer_axes() && has_gemm(pass.stream);
}

bool suits(const BoundPass& pass, const Choice& rival) {
  if (pass.facts.is_element_wise) return pass.is_regular && face_of(pass).down != no_axis;
  const Domain& domain = pass.domain;
  const Tile& tile = rival.kernel->tile;
  // Registers are quicker, unless a row is too short for its lanes to share so many sums.
  if (tile.by_warps || (tile.holds_rows() && domain.wide >= 8 * domain.narrow)) return false;
  return domain.matrix_rows >= fewest_tile_rows &&
         (pass.facts.outer_products == 0 || pass.hardware.warp == block_threads) &&
         std::ranges::all_of(pass.steps, [&](const Step& step) { return suits_whole_rows(step, pass); });
}

/// Whether the bytes from one pack to the next are beyond an int, on any axis that a tile might span.
bool has_long_steps(const BoundPass& pass) {
  return pass.any_step([&](const Step& step) {
    for (int axis = 0; axis < max_rank && step.has_strides(); ++axis) {
      if (std::abs(stride_on(pass[step], axis)) > INT32_MAX / Index{on_chip_alignment}) return true;
    }
    return false;
  });
}

/// Has the tiles of an element-wise pass cut its face into pieces of that width.
void cut_face(BoundPass& pass, int side) {
  const Face face = face_of(pass);
  exchange_axes(pass.bindings, face.across, last_axis);
  move_to_rows(pass.bindings, face.down == last_axis ? face.across : face.down);
  Domain& domain = pass.domain;
  find_domain(pass.steps, pass.bindings, domain);
  domain.pairs_tiles = domain.wide == domain.matrix_rows;
  domain.segments = divide_up(domain.wide, side);
  domain.shortfall = domain.segments * side - domain.wide;
  domain.wide = side;
}

/// Whether the packs of rows of a load or a store are whole and aligned.
bool has_dense_columns(Binding b, Type type, int pack) {
  std::swap(b.rows, b.cols), std::swap(b.row_stride, b.col_stride);
  return is_dense(b, type, pack, true);
}

}  // namespace

std::optional<Choice> OnChipSchedule::fits(const BoundPass& pass, const Choice& rival) {
  const std::span<const Kernel> kernels = pass.kernels_of<OnChipSchedule>();
  if (kernels.empty() || pass.is_cut || pass.domain.shortfall > 0 || !suits(pass, rival)) return std::nullopt;
  const Index squares = squares_of_outer_products(pass);
  if (squares > tile_warps && is_plain_gemm(pass)) return std::nullopt;
  const auto kernel =
      std::ranges::find_if(kernels, [&](const Kernel& k) { return squares <= Index{k.tile.narrow} * tile_warps; });
  if (kernel == kernels.end() || has_long_steps(pass) || !place_tile(pass, kernel->tile.pack)) return std::nullopt;
  return Choice{.kernel = &*kernel, .shares_rows = true};
}

void OnChipSchedule::plan(BoundPass& pass, const Choice& choice) {
  kernel_ = choice.kernel;
  Domain& domain = pass.domain;
  const Placement placement = *place_tile(pass, kernel_->tile.pack);
  const int rows = domain.tile_rows = placement.rows;
  domain.strip_bits = std::countr_zero(static_cast<unsigned>(rows));
  if (pass.facts.is_element_wise) cut_face(pass, placement.columns);
  for (std::size_t s = 0; s < pass.steps.size(); ++s) {
    const Step& step = pass.steps[s];
    if (placement.offsets[s] >= 0) pass[step].number = placement.offsets[s];
    if (step.accumulates()) memory_.add(pass, step, 4, sector_bytes);
    if (!step.moves_row()) continue;
    Binding& b = pass[step];
    b.down = b.row_stride != 0 && (b.col_stride == 0 || std::abs(b.row_stride) < std::abs(b.col_stride));
    b.dense = b.down && has_dense_columns(b, step.type, kernel_->tile.pack);
  }

  const Index tiles = domain.outer.product() * divide_up(domain.matrix_rows, rows) * domain.segments;
  const Index together =
      std::min<Index>(kernel_->tile.threads_per_processor / tile_lanes,
                      pass.hardware.on_chip_bytes / (placement.bytes + resident_team_overhead_bytes));
  grid_ = {.teams = std::min(tiles, pass.hardware.processors * std::max<Index>(together, 1)),
           .team_size = tile_lanes,
           .lanes = tile_lanes,
           .on_chip_bytes = static_cast<int>(round_up(placement.bytes, on_chip_alignment))};
  memory_.allocate(pass, grid_.teams);
  for (const Step& step : pass.steps) {
    if (step.moves_row() || step.action == Action::across)
      pass[step].depth = inverse_of(pass.facts.is_element_wise ? placement.columns : pass[step].cols);
  }
}

std::string OnChipSchedule::describe(const BoundPass& pass) const {
  return "on chip, in tiles of " + counted(pass.domain.tile_rows, "row") +
         (pass.facts.is_element_wise ? ", turned where layouts differ" : "") + describe_grid();
}

}  // namespace weft::detail
