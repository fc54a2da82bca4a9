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

/// The axes that a tile of an element-wise pass spans.
struct Face {
  int down = no_axis, across = no_axis;
};

/// Each is the fastest of some operand. Only a foldable pass can take other columns than its own.
Face face_of(const BoundPass& pass) {
  Face face;
  for (int axis = last_axis; axis >= (pass.facts.foldable || face.across == last_axis ? 0 : last_axis); --axis) {
    const auto is_contiguous = [&](const Step& step) {
      if (!step.moves_row()) return false;
      const Binding& b = pass[step];
      return stride_on(b, axis) == 1 && extent_on(b, axis) >= 16 &&
             b.all_rows() * b.cols == pass.domain.rows * pass.domain.wide;
    };
    if (pass.any_step(is_contiguous)) (face.across == no_axis ? face.across : face.down) = axis;
  }
  return face;
}

/// A lane has a row or a pack of them to itself, so tiles are as tall as the chip allows. One that is only turned is a
/// square, and small enough for many to be under way. Gives 0 if none fits.
int choose_rows(const BoundPass& pass) {
  const bool turns = pass.facts.is_element_wise;
  const Index most_bytes = pass.hardware.team_bytes - GroupLayout({1, tile_lanes, tile_lanes}, 32).on_chip_bytes();
  const int least = pass.facts.scans ? tile_lanes / 2 : fewest_tile_rows;
  for (int rows = turns ? tile_lanes / 2 : tile_lanes; rows >= least; rows /= 2) {
    const Index allowed = turns && rows > least ? most_turned_bytes : most_bytes;
    if (Placement(pass, rows).bytes <= allowed) return rows;
  }
  return 0;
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
  const auto is_plain = [](const Step& step) { return step.action == Action::load || step.action == Action::outer; };
  return std::ranges::all_of(pass.steps, is_plain) && !runs_down_the_rows(pass.steps, pass.bindings) &&
         !pass.domain.has_outer_axes() && has_gemm(pass.stream);
}

bool suits(const BoundPass& pass, const Choice& rival) {
  if (pass.facts.is_element_wise) return pass.is_regular && face_of(pass).down != no_axis;
  const Domain& domain = pass.domain;
  const Tile& tile = rival.kernel->tile;
  // Registers are quicker, unless a row is too short for its lanes to share so many sums.
  if (tile.by_warps || (tile.holds_rows() && domain.wide >= 8 * domain.narrow)) return false;
  // A thread can scan such rows in memory.
  if (!pass.facts.multiplies && (domain.wide <= 4 || runs_down_the_rows(pass.steps, pass.bindings))) return false;
  return domain.matrix_rows >= fewest_tile_rows &&
         (pass.facts.outer_products == 0 || pass.hardware.warp == block_threads) &&
         std::ranges::all_of(pass.steps, [&](const Step& step) { return suits_whole_rows(step, pass); });
}

/// Has the tiles of an element-wise pass cut its face into squares of that side.
void cut_face(BoundPass& pass, int side) {
  const Face face = face_of(pass);
  exchange_axes(pass.bindings, face.across, last_axis);
  move_to_rows(pass.bindings, face.down);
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
  if (kernel == kernels.end() || choose_rows(pass) == 0) return std::nullopt;
  const auto has_long_step = [&](const Step& step) {
    for (int axis = 0; axis < max_rank && step.has_strides(); ++axis) {
      if (std::abs(stride_on(pass[step], axis)) > INT32_MAX / Index{on_chip_alignment}) return true;
    }
    return false;
  };
  return pass.any_step(has_long_step) ? std::nullopt : std::optional(Choice{.kernel = &*kernel, .shares_rows = true});
}

void OnChipSchedule::plan(BoundPass& pass, const Choice& choice) {
  kernel_ = choice.kernel;
  Domain& domain = pass.domain;
  const int rows = domain.tile_rows = choose_rows(pass);
  domain.strip_bits = std::countr_zero(static_cast<unsigned>(rows));
  if (pass.facts.is_element_wise) cut_face(pass, rows);
  const Placement placement(pass, rows);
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
      pass[step].depth = inverse_of(pass.facts.is_element_wise ? rows : pass[step].cols);
  }
}

std::string OnChipSchedule::describe(const BoundPass& pass) const {
  return "on chip, in tiles of " + counted(pass.domain.tile_rows, "row") +
         (pass.facts.is_element_wise ? ", turned where layouts differ" : "") + describe_grid();
}

}  // namespace weft::detail
