#include <weft/ops/run/launch.hpp>

#include <weft/ops/schedules/choice.hpp>
#include <weft/ops/schedules/cpu_caches.hpp>
#include <weft/ops/schedules/operands.hpp>
#include <weft/ops/schedules/row_axes.hpp>
#include <weft/ops/schedules/streaming_grid.hpp>

#include <algorithm>
#include <numeric>
#include <sstream>

namespace weft::detail {
namespace {

/// The elements in the largest pack of any target. Rows of scratch are padded to it.
constexpr Index max_pack = 16;

Binding binding_of(const Matrix& matrix) {
  return {{.data = matrix.data,
           .rows = matrix.extents.rows,
           .cols = matrix.extents.cols,
           .row_stride = matrix.row_stride,
           .col_stride = matrix.col_stride},
          matrix.extents.stack,
          matrix.stack_strides};
}

Binding binding_of(Extents extents) { return binding_of(Matrix{.extents = extents}); }

/// A matrix at address 0 whose offsets are the positions that an index counts.
Matrix positions(Counting counting, Extents extents) {
  if (counting == Counting::row_major) return Matrix::packed(nullptr, Type::int64, extents, extents.cols);
  if (counting == Counting::column_major) return positions(Counting::row_major, extents.flip(true)).flip();
  return Matrix::strided(nullptr, Type::int64, extents.all(),
                         {0, 0, 0, 0, counting == Counting::rows, counting == Counting::columns});
}

Binding bind_index(Counting counting, Edge source, const Places& places) {
  const Edge own{source.node};
  const Dimensions strides = positions(counting, (*places.whole)[own]).strides();
  Binding binding =
      binding_of(Matrix::strided(nullptr, Type::int64, places.shapes[own].all(), strides).flip(source.flipped));
  if (!places.origins.empty())
    binding.number = std::inner_product(strides.begin(), strides.end(), places.origins[own.node].begin(), Index{0});
  return binding;
}

}  // namespace

Launch::Launch(const Executable& executable, int p, const Places& places, const Stream& stream, Arena& arena)
    : steps_(executable.program.steps_of(executable.program.passes[p])), is_gpu_(executable.is_gpu) {
  const Pass& pass = executable.program.passes[p];
  bindings_.reserve(pass.slots);
  for (const Step& step : steps_) {
    if (step.slot >= 0) bindings_.push_back(bind(step, executable.program, places));
  }
  if (pass.stacked) merge_row_axes(steps_, bindings_);
  const bool regular = find_domain(steps_, bindings_, domain_);
  unfolded_ = domain_;
  if (regular && pass.foldable && !domain_.has_stack()) fold_rows(steps_, bindings_, domain_, is_gpu_);
  const Hardware hardware = executable.hardware(stream);
  const Choice choice = choose_kernel(executable.kernels[p], steps_, bindings_, domain_, regular, hardware);
  kernel_ = choice.kernel;
  grid_ = choice.grid;
  if (pass.sparse) {
    bytes_read_ +=
        sparse_.emplace(steps_, bindings_, domain_, executable.program, places, stream, arena.is_dry()).bytes_read();
  }
  if (!sparse_ && RowBlocks::suit(steps_, bindings_, domain_, kernel_->tile, stream)) {
    kernel_ = &executable.kernels[p].back();
    blocks_.emplace(steps_, bindings_, domain_, kernel_->tile.pack, places, stream, arena, side_copies_);
  } else if (kernel_->tile.streams()) {
    make_sides_dense(places, arena);
    if (!is_gpu_) bypass_cache(*kernel_, steps_, bindings_, hardware);
  } else if (kernel_->tile.abreast) {
    stage_columns(kernel_->tile, steps_, bindings_, hardware, domain_);
    bypass_cache(*kernel_, steps_, bindings_, hardware);
  } else {
    place_sides_on_chip(kernel_->tile, steps_, bindings_, grid_);
    stage_short_rows(kernel_->tile, steps_, bindings_, domain_, grid_);
    overlap_teams(kernel_->tile, steps_, bindings_, domain_, grid_);
    domain_.ahead = rows_ahead(kernel_->tile, grid_, steps_, domain_, hardware);
  }
  if (!is_gpu_ && kernel_->tile.streams()) {
    domain_.batch = choose_batch(steps_, domain_, pass);
    domain_.ahead = batches_ahead(domain_, pass) * domain_.batch;
  }

  const std::vector<Index> offsets = lay_out_private_memory();
  Domain launched = domain_;
  if (blocks_) launched.rows = blocks_->block_rows();
  if (blocks_ && is_gpu_) launched.wide = launched.narrow = blocks_->swept_width(bindings_);
  if (!kernel_->tile.is_resident()) {
    grid_ = sparse_ ? sparse_->choose_grid(bindings_, kernel_->tile, launched, is_gpu_, hardware)
                    : streaming_grid(kernel_->tile, launched, is_gpu_, hardware,
                                     is_gpu_ && can_share_warps(steps_, bindings_, domain_));
  }
  if (is_gpu_ && kernel_->tile.streams() && !sparse_ && !blocks_) {
    spread_long_rows(kernel_->tile, steps_, bindings_, domain_, hardware, grid_);
    if (regular) domain_.batch = gpu_batch(steps_, bindings_, domain_, grid_, hardware);
  }
  std::byte* const private_memory = domain_.tiles = arena.allocate(private_sets() * domain_.group_bytes);
  for (const Step& step : steps_) {
    if (step.slot < 0) continue;
    Binding& binding = bindings_[step.slot];
    if (step.action == Action::load || step.action == Action::store) {
      binding.dense = is_dense(binding, step.type, kernel_->tile.pack, is_gpu_);
    }
    if (offsets[step.slot] >= 0 && private_memory != nullptr) binding.data = private_memory + offsets[step.slot];
    if (is_on_chip(step)) binding.data = arena.allocate(grid_.teams * team_bytes(step));
    if (step.accumulates() && (is_private(step) || is_on_chip(step))) add_merge(step, places);
  }
}

Binding Launch::bind(const Step& step, const Program& program, const Places& places) {
  const Node& node = program.nodes[step.source.node];
  const Extents extents = places.shapes[step.source];
  if (step.reads_memory() && step.sparse)
    return binding_of(Matrix::strided(nullptr, step.type, extents.all(), {0, 0, 0, 0, 1, 1}));
  if (step.reads_memory()) bytes_read_ += extents.size() * size_of(step.type);
  if (step.writes()) bytes_written_ += extents.size() * size_of(step.type);

  if (step.reads_memory() || step.action == Action::store) return binding_of(places.of(step));
  if (step.action == Action::index) return bind_index(static_cast<Counting>(node.value), step.source, places);

  const auto operand = [&](int i) { return places.shapes[steps_[step.in[i]].source]; };
  Binding binding = binding_of(step.action == Action::reduce || step.accumulates() ? operand(0) : extents);
  if (step.action == Action::scalar) {
    binding.number =
        node.op == Op::length ? (*places.whole)[node.in[0]].cols : static_cast<Index>(places.shapes.scalar(node.value));
  }
  if (step.action == Action::slice) binding.number = places.shapes.integer(node.in[1]).value_or(0);
  if (step.action == Action::join || step.action == Action::take) binding.number = operand(0).cols;
  if (step.action == Action::outer) binding.depth = operand(1).cols;
  return binding;
}

bool Launch::is_private(const Step& step) const {
  if (step.accumulates()) return !(blocks_ && step.multiplies()) && !is_on_chip(step);
  return step.kept && kernel_->tile.streams() && !bindings_[step.slot].shared;
}

Index Launch::team_bytes(const Step& step) const {
  return bindings_[step.slot].cols * bindings_[step.slot].depth * state_bytes(step.type);
}

// The streaming schedule multiplies a row by each column of a side matrix in packs, so the columns must be dense.
void Launch::make_sides_dense(const Places& places, Arena& arena) {
  for (const Step& product : steps_) {
    if (product.action != Action::product || product.pattern >= 0 || steps_[product.in[1]].sparse) continue;
    const Step& step = steps_[product.in[1]];
    const Matrix columns = places.of(step).flip();
    if (columns.extents.cols <= 1 || is_dense(binding_of(columns), step.type, kernel_->tile.pack, is_gpu_)) continue;
    side_copies_.push_back({arena.matrix(step.type, columns.extents, max_pack), columns});
    bindings_[step.slot] = binding_of(side_copies_.back().to.flip());
  }
}

/// Gives each slot's offset in a group's private memory, or -1.
std::vector<Index> Launch::lay_out_private_memory() {
  const bool resident = kernel_->tile.is_resident();
  std::vector<Index> offsets(bindings_.size(), -1);
  Index bytes = 0;
  for (const Step& step : steps_) {
    if (is_on_chip(step)) bindings_[step.slot].row_stride = bindings_[step.slot].cols;
    if (!is_private(step)) continue;
    Binding& binding = bindings_[step.slot];
    const Index cols = step.action == Action::total ? 1 : binding.cols;
    binding.row_stride = round_up(cols, step.sums_entries_across() ? 1 : resident ? 4 : max_pack);
    binding.col_stride = cols == 1 ? 0 : 1;
    binding.dense = !step.kept || cols != 1;
    offsets[step.slot] = bytes;
    bytes += round_up(binding.row_stride * (step.kept ? Index{domain_.batch} * size_of(step.type)
                                                      : binding.depth * state_bytes(step.type)),
                      resident ? 32 : 128);
  }
  for (const Step& step : steps_) {
    const Index each = kernel_->tile.abreast ? tile_bytes(kernel_->tile, step, domain_) : 0;
    if (each == 0) continue;
    Binding& binding = bindings_[step.slot];
    binding.number = bytes;
    const int tiles = binding.staged ? domain_.strip : binding.uncached ? 2 : 1;
    bytes += round_up(tiles * each, cache_line);
  }
  // A page between threads keeps one core's prefetcher from pulling in lines that another is writing.
  domain_.group_bytes = is_gpu_ || bytes == 0 ? bytes : bytes + 4096;
  return offsets;
}

void Launch::add_merge(const Step& step, const Places& places) {
  const Binding& partial = bindings_[step.slot];
  const Extents operand = places.shapes[steps_[step.in[0]].source];
  const bool by_column = step.action == Action::outer && step.pattern >= 0;
  merges_.push_back({.to = places.of(step).flip(step.action == Action::outer && !by_column),
                     .reduction = step.function,
                     .partials = partial.data,
                     .pitch = by_column ? partial.depth : partial.row_stride,
                     .count = places.diversion_of(step) != nullptr ? 1
                              : step.action == Action::total       ? operand.size()
                                                                   : operand.rows,
                     .groups = is_on_chip(step) ? grid_.teams : private_sets(),
                     .group_bytes = is_on_chip(step) ? team_bytes(step) : domain_.group_bytes});
}

void Launch::run(const Stream& stream) const {
  for (const MatrixCopy& copy : side_copies_) copy_matrix(stream, copy);
  if (blocks_) {
    blocks_->run(stream, *kernel_, grid_, domain_, bindings_);
  } else if (grid_.teams > 0) {
    sparse_ ? sparse_->run(stream, *kernel_, grid_, domain_, bindings_)
            : kernel_->launch(stream, grid_, domain_, bindings_);
  }
  merge_partials(stream, merges_);
}

std::string Launch::describe(const Program& program, const Places& places) const {
  const Tile& tile = kernel_->tile;
  const auto counted = [](Index n, const char* noun) { return std::to_string(n) + " " + noun + (n == 1 ? "" : "s"); };
  std::ostringstream text;
  text << counted(static_cast<Index>(steps_.size()), "step") << " on " << counted(unfolded_.rows, "row");
  if (!sparse_) text << " of " << unfolded_.wide;
  if (!sparse_ && unfolded_.narrow != 1) text << " and " << unfolded_.narrow;
  if (domain_.wide != unfolded_.wide) text << ", recut to rows of " << domain_.wide;
  text << "\n" << (sparse_ ? sparse_->describe(program, places) : "") << "  schedule: ";
  if (blocks_) text << "GEMM on blocks of " << counted(blocks_->block_rows(), "row") << "; the other steps ";
  if (tile.is_resident()) {
    text << "in registers, " << counted(grid_.lanes, "lane") << " a row, " << counted(tile.steps, "pack") << " of "
         << tile.pack << " a lane";
    if (tile.in_stretches) text << ", in stretches";
    if (tile.by_warps) text << ", multiplied by warps";
    if (std::ranges::any_of(bindings_, &Binding::staged)) text << ", stored by way of the chip";
  } else if (is_gpu_) {
    text << "streaming, " << counted(grid_.lanes, "lane") << " a row";
    if (domain_.batch > 1) text << ", summed in batches";
  } else {
    text << (tile.abreast ? "SIMD across rows" : "SIMD along rows") << ", packs of " << tile.pack << ", "
         << counted(grid_.teams, "thread");
    if (std::ranges::any_of(bindings_, &Binding::uncached)) text << "; a result is too large for the cache";
  }
  if (grid_.interleave > 1) text << "; " << grid_.interleave << " rows side by side";
  if (grid_.overlap > 0) text << "; teams overlap by " << grid_.overlap << " rows";
  if (grid_.cluster > 1) text << "; clusters of " << grid_.cluster << " teams";
  if (sparse_ && grid_.on_chip_bytes > 0) text << ", with partial results on chip";
  if (!merges_.empty()) text << "; then a merge of " << counted(merges_[0].groups, "partial result");
  text << "\n  reads " << bytes_read_ << " bytes, writes " << bytes_written_ << " bytes\n";
  return text.str();
}

}  // namespace weft::detail
