#include <weft/ops/detail/launch.hpp>

#include <weft/ops/schedules/choice.hpp>

#include <sstream>

namespace weft::detail {
namespace {

/// The elements in the largest pack of any target. Rows of scratch are padded to it.
constexpr Index max_pack = 16;
constexpr Index state_bytes = 8;

Binding binding_of(const Matrix& matrix) {
  return {.data = matrix.data,
          .rows = matrix.extents.rows,
          .cols = matrix.extents.cols,
          .row_stride = matrix.row_stride,
          .col_stride = matrix.col_stride};
}

}  // namespace

std::byte* Arena::allocate(Index bytes) {
  bytes_ += bytes;
  return dry_ || bytes == 0 ? nullptr : blocks_.emplace_back(stream_, static_cast<std::size_t>(bytes)).data();
}

Matrix Arena::matrix(Type type, Extents extents, Index alignment) {
  const Index pitch = round_up(extents.cols, alignment);
  return Matrix::strided(allocate(extents.rows * pitch * size_of(type)), type, extents, pitch, 1);
}

Launch::Launch(const Executable& executable, int p, const Places& places, const Stream& stream, Arena& arena)
    : steps_(executable.program.steps_of(executable.program.passes[p])), is_gpu_(executable.is_gpu) {
  const Pass& pass = executable.program.passes[p];
  bindings_.reserve(pass.slots);
  for (const Step& step : steps_) {
    if (step.slot >= 0) bindings_.push_back(bind(step, executable.program, places));
  }
  const bool regular = find_domain(steps_, bindings_, domain_);
  unfolded_ = domain_;
  if (regular && pass.foldable) fold_rows(steps_, bindings_, domain_, is_gpu_);
  kernel_ = &choose_kernel(executable.kernels[p], steps_, bindings_, domain_, regular);
  if (!kernel_->tile.is_resident()) make_sides_dense(places, arena);
  if (!is_gpu_) domain_.batch = choose_batch(domain_, pass);

  const std::vector<Index> offsets = lay_out_private_memory();
  grid_ = choose_grid(kernel_->tile, domain_, is_gpu_, executable.processors(stream));
  std::byte* const private_memory = arena.allocate(grid_.groups() * domain_.group_bytes);
  for (const Step& step : steps_) {
    if (step.slot < 0) continue;
    Binding& binding = bindings_[step.slot];
    if (step.action == Action::load || step.action == Action::store) {
      binding.dense = is_dense(binding, step.type, kernel_->tile.pack, is_gpu_);
    }
    if (offsets[step.slot] >= 0 && private_memory != nullptr) binding.data = private_memory + offsets[step.slot];
    if (step.accumulates()) add_merge(step, places);
  }
}

Binding Launch::bind(const Step& step, const Program& program, const Places& places) {
  const Node& node = program.nodes[step.source.node];
  const Extents extents = places.shapes[step.source];
  if (step.reads_memory()) bytes_read_ += extents.size() * size_of(step.type);
  if (step.writes()) bytes_written_ += extents.size() * size_of(step.type);

  if (step.reads_memory() || step.action == Action::store) return binding_of(places.of(step));
  if (step.action == Action::scalar) return {.bits = places.arguments[node.value].bits};
  if (step.action == Action::index) {
    const bool counts_columns = (node.value == 1) != step.source.flipped;
    return binding_of(Matrix::strided(nullptr, step.type, extents, counts_columns ? 0 : 1, counts_columns ? 1 : 0));
  }
  if (step.kept) return {.rows = extents.rows, .cols = extents.cols};
  const Extents operand = places.shapes[steps_[step.in[0]].source];
  const Index depth = step.action == Action::outer ? places.shapes[steps_[step.in[1]].source].cols : 1;
  return {.rows = operand.rows, .cols = operand.cols, .depth = depth};
}

// The streaming schedule multiplies a row by each column of a side matrix in packs, so the columns must be dense.
void Launch::make_sides_dense(const Places& places, Arena& arena) {
  for (const Step& step : steps_) {
    if (step.action != Action::side) continue;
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
    if (!step.accumulates() && (!step.kept || resident)) continue;
    Binding& binding = bindings_[step.slot];
    const Index cols = step.action == Action::total ? 1 : binding.cols;
    binding.row_stride = round_up(cols, resident ? 4 : max_pack);
    binding.col_stride = cols == 1 ? 0 : 1;
    binding.dense = !step.kept || cols != 1;
    offsets[step.slot] = bytes;
    bytes +=
        round_up(binding.row_stride * (step.kept ? domain_.batch * size_of(step.type) : binding.depth * state_bytes),
                 resident ? 32 : 128);
  }
  // A page between threads keeps one core's prefetcher from pulling in lines that another is writing.
  domain_.group_bytes = is_gpu_ || bytes == 0 ? bytes : bytes + 4096;
  return offsets;
}

void Launch::add_merge(const Step& step, const Places& places) {
  const Binding& partial = bindings_[step.slot];
  const Extents operand = places.shapes[steps_[step.in[0]].source];
  merges_.push_back({.to = places.of(step).flip(step.action == Action::outer),
                     .reduction = step.function,
                     .partials = partial.data,
                     .pitch = partial.row_stride,
                     .count = step.action == Action::total ? operand.size() : operand.rows});
}

void Launch::run(const Stream& stream) const {
  for (const MatrixCopy& copy : side_copies_) copy_matrix(stream, copy);
  if (grid_.teams > 0) kernel_->launch(stream, grid_, domain_, bindings_);
  merge_partials(stream, merges_, grid_.groups(), domain_.group_bytes);
}

std::string Launch::describe() const {
  const Tile& tile = kernel_->tile;
  const auto counted = [](Index n, const char* noun) { return std::to_string(n) + " " + noun + (n == 1 ? "" : "s"); };
  std::ostringstream text;
  text << counted(static_cast<Index>(steps_.size()), "step") << " on " << counted(unfolded_.rows, "row") << " of "
       << unfolded_.wide;
  if (unfolded_.narrow != 1) text << " and " << unfolded_.narrow;
  if (domain_.wide != unfolded_.wide) text << ", recut to rows of " << domain_.wide;
  text << "\n  schedule: ";
  if (tile.is_resident()) {
    text << "in registers, " << counted(grid_.lanes, "lane") << " a row, " << counted(tile.steps, "pack") << " of "
         << tile.pack << " a lane";
  } else if (is_gpu_) {
    text << "streaming, " << counted(grid_.lanes, "lane") << " a row";
  } else {
    text << "SIMD, packs of " << tile.pack << ", " << counted(grid_.teams, "thread");
  }
  if (!merges_.empty()) text << "; then a merge of " << counted(grid_.groups(), "partial result");
  text << "\n  reads " << bytes_read_ << " bytes, writes " << bytes_written_ << " bytes\n";
  return text.str();
}

}  // namespace weft::detail
