#include <weft/ops/schedules/gemm/schedule.hpp>

#include <weft/backends/gemm.hpp>
#include <weft/backends/target.hpp>
#include <weft/ops/bind/program_name.hpp>
#include <weft/ops/schedules/operands.hpp>

#include <algorithm>
#include <limits>
#include <utility>

namespace weft::detail {
namespace {

constexpr Index most_gemm_extent = std::numeric_limits<int>::max() / 2;  // Complex numbers count twice.

bool has_contiguous_rows(const Matrix& m) {
  return m.col_stride == 1 && m.row_stride >= m.cols && m.row_stride <= most_gemm_extent;
}

/// What a load reads, with the outer axes merged into its rows.
Matrix bound_matrix(const Step& step, const Binding& binding) {
  return {binding.data, step.type, binding.rows, binding.cols, binding.row_stride, binding.col_stride};
}

struct Size {
  Index rows = 0, cols = 0;
};

/// The extents of the small matrix that a step multiplies by, or sums to.
Size side_extents(const Step& step, std::span<const Step> steps, std::span<const Binding> bindings) {
  const Binding& binding = bindings[step.action == Action::product ? steps[step.in[1]].slot : step.slot];
  return step.action == Action::product ? Size{binding.rows, binding.cols} : Size{binding.cols, binding.depth};
}

/// The longest row that the kernel itself sweeps.
Index swept_width(const BoundPass& pass) {
  Index width = 1;
  for (const Step& step : pass.steps) {
    if (!step.multiplies() && (step.kept || step.action > Action::map)) width = std::max(width, pass[step].cols);
  }
  return width;
}

/// Up to this many bytes, each of a CPU's threads can keep a side matrix or a sum across rows in its own cache.
constexpr Index most_own_side_bytes = Index{1} << 17;

/// A CPU's block stays in the caches of the threads that share it. A GPU's is large enough for launches not to count.
Index choose_block_rows(Index row_bytes, const BoundPass& pass, bool is_alone) {
  if (!pass.stream.on_host()) return std::clamp<Index>((Index{1} << 29) / row_bytes, 16, Index{1} << 19);
  if (is_alone) return std::clamp<Index>((Index{1} << 18) / row_bytes / 48 * 48, 192, 768);
  return std::min<Index>(pass.hardware.processors * std::max<Index>((Index{1} << 19) / row_bytes, 192), 16384);
}

}  // namespace

std::optional<Choice> GemmSchedule::fits(const BoundPass& pass, const Choice& rival) {
  if (!pass.any_step(&Step::multiplies) || pass.facts.sparse || pass.facts.bins) return std::nullopt;
  const std::span<const Step> steps = pass.steps;
  const std::span<const Binding> bindings = pass.bindings;
  const Domain& domain = pass.domain;
  const Stream& stream = pass.stream;
  const Tile& tile = rival.kernel->tile;
  // Rows with a side matrix never go side by side, so a warp would take a sector for each element of a long one.
  const bool scatters = !stream.on_host() && domain.wide > 128 && runs_down_the_rows(steps, bindings);
  // Registers hold the side matrix better, except where many lanes must each sum many of its columns.
  if (tile.holds_rows() && !scatters && (tile.narrow <= 8 || domain.wide <= 128)) return std::nullopt;
  const auto scatters_into_bins = [](const Step& step) { return step.action == Action::scatter; };
  if (domain.rows < 16 || domain.has_outer_axes() || pass.any_step(scatters_into_bins)) return std::nullopt;
  bool wide = false;
  for (const Step& step : steps) {
    if ((step.multiplies() || step.writes()) && bindings[step.slot].rows != domain.rows) return std::nullopt;
    if (!step.multiplies()) continue;
    const Size side = side_extents(step, steps, bindings);
    const auto [least, most] = std::minmax(side.rows, side.cols);
    if (kind_of(step.type) < reals || least < 2 || most > most_gemm_extent / 2) return std::nullopt;
    // For each long row, streaming would send all of an outer product through a GPU's memory.
    wide |= scatters || least > 4 ||
            (step.action == Action::outer && most >= 1024 && !tile.holds_rows() && !stream.on_host());
  }
  if (!wide || !has_gemm(stream)) return std::nullopt;
  return Choice{.kernel = streaming_choice(pass).kernel, .shares_rows = true};
}

void GemmSchedule::plan(BoundPass& pass, const Choice& choice) {
  kernel_ = choice.kernel;
  steps_ = pass.steps;
  plan_stages();
  plan_blocks(pass);
  plan_products(pass);
  lay_out(pass, [](const BoundPass& bound, const Step& step) { return step.multiplies() || bound[step].shared; });

  Domain block = pass.domain;
  block.rows = block_rows_;
  if (pass.is_gpu) block.wide = block.narrow = swept_width(pass);
  grid_ = streaming_grid(kernel_->tile, block, pass.is_gpu, pass.hardware,
                         pass.is_gpu && can_share_warps(steps_, pass.bindings, pass.domain));
  if (threads_ > 0) grid_.teams = threads_;
  memory_.allocate(pass, grid_.groups());
}

void GemmSchedule::plan_blocks(const BoundPass& pass) {
  constexpr Index products_per_thread = 65536;
  Index row_bytes = 0, side_bytes = 0, products = 0;
  for (const Step& step : pass.steps) {
    const Size side = step.multiplies() ? side_extents(step, pass.steps, pass.bindings) : Size();
    row_bytes = std::max(row_bytes, (side.rows + side.cols) * size_of(step.type));
    side_bytes = std::max(side_bytes, side.rows * side.cols * size_of(step.type));
    products += side.rows * side.cols;
  }
  const Index rows = pass.domain.rows;
  if (!pass.is_gpu && side_bytes <= most_own_side_bytes)
    threads_ =
        std::clamp<Index>(std::min(rows * products / products_per_thread, rows / 8), 1, pass.hardware.processors);
  block_rows_ = std::min(choose_block_rows(row_bytes, pass, threads_ > 0), divide_up(rows, workers()));
}

void GemmSchedule::plan_products(BoundPass& pass) {
  const std::span<const Step> steps = pass.steps;
  const std::span<Binding> bindings = pass.bindings;
  const int pack = kernel_->tile.pack;
  Arena& arena = pass.arena;
  const auto for_each_worker = [&](Type type, Index rows, Index cols, Index alignment) {
    const Index pitch = round_up(cols, alignment),
                bytes = round_up(rows * pitch * size_of(type), Index{2} * cache_line);
    return WorkMatrix{Matrix::packed(arena.allocate(workers() * bytes), type, rows, cols, pitch), bytes};
  };

  blocks_.resize(steps.size());
  const auto rows_of = [&](int s, bool may_be_transposed) -> GemmRows {
    const Step& step = steps[s];
    Binding& binding = bindings[step.slot];
    const auto block = [&] {
      if (blocks_[s].bytes == 0) blocks_[s] = for_each_worker(step.type, block_rows_, binding.cols, pack);
      return blocks_[s];
    };
    if (step.kept) {
      binding.data = block().matrix.data;
      binding.row_stride = block().matrix.row_stride;
      binding.col_stride = 1;
      binding.shared = true;
      return {{}, block()};
    }
    // An input that the pass overwrites is gone by the time of a sum across rows.
    const Matrix whole = bound_matrix(step, binding);
    const bool overwritten = std::ranges::any_of(steps, [&](const Step& other) {
      return other.action == Action::store && whole.data != nullptr && bindings[other.slot].data == whole.data;
    });
    const bool suits = has_contiguous_rows(whole) || (may_be_transposed && has_contiguous_rows(whole.transposed()));
    return {whole, suits && !overwritten ? WorkMatrix() : block()};
  };

  for (int s = 0; s < static_cast<int>(steps.size()); ++s) {
    const Step& step = steps[s];
    if (!step.multiplies()) continue;
    const Size side = side_extents(step, steps, bindings);
    const bool is_real = kind_of(step.type) == reals;
    const Index real_rows = side.rows * (is_real ? 1 : 2);
    BlockProduct product;
    product.across = step.action == Action::outer;
    product.left = rows_of(step.in[0], is_real);
    if (product.across) {
      product.stage = static_cast<int>(enabled_.size()) - 1;
      const bool has_columns = product.left.block.bytes == 0 && !has_contiguous_rows(product.left.whole);
      product.right = rows_of(step.in[1], threads_ > 0 && has_columns);
      product.to = for_each_worker(step.type, real_rows, side.cols, 1);
      product.sums = for_each_worker(is_real ? Type::float64 : Type::complex128, side.rows, side.cols, 1);
      product.result = pass.places.of(step).matrix();
      bindings[step.slot].depth = 0;
    } else {
      product.stage = stage_of_[s] - 1;
      product.right.whole = pass.places.of(steps[step.in[1]]).matrix();
      if (!is_real) {
        product.complex_side = std::exchange(product.right.whole, arena.matrix(step.type, real_rows, side.cols, pack));
      } else if (!has_contiguous_rows(product.right.whole)) {
        const Matrix given = std::exchange(product.right.whole, arena.matrix(step.type, side.rows, side.cols, pack));
        side_copies_.push_back({product.right.whole.region(), given.region()});
      }
      product.to = rows_of(s, false).block;
    }
    products_.push_back(product);
  }
}

// A launch computes anew what it needs of earlier ones, back to the products.
void GemmSchedule::plan_stages() {
  const int count = static_cast<int>(steps_.size());
  stage_of_.assign(count, 0);
  for (int s = 0; s < count; ++s) {
    for (int i = 0; i < steps_[s].arity; ++i) stage_of_[s] = std::max(stage_of_[s], stage_of_[steps_[s].in[i]]);
    stage_of_[s] += steps_[s].action == Action::product ? 1 : 0;
  }
  const int last = std::ranges::max(stage_of_);
  enabled_.assign(last + 1, std::vector<bool>(count));
  for (int s = count - 1; s >= 0; --s) {
    const Step& step = steps_[s];
    if (step.writes() && !step.multiplies()) enabled_[last][s] = true;
    for (int i = 0; i < step.arity; ++i) {
      const Step& in = steps_[step.in[i]];
      if (in.action == Action::product) continue;
      if (step.multiplies() && in.kept) enabled_[step.writes() ? last : stage_of_[s] - 1][step.in[i]] = true;
      for (auto& enabled : enabled_) enabled[step.in[i]] = enabled[step.in[i]] || enabled[s];
    }
  }
}

void GemmSchedule::run(const BoundPass& pass) const {
  const Stream& stream = pass.stream;
  copy_sides(pass);
  for (const BlockProduct& product : products_) product.start(stream);
  std::vector<Binding> blocks(pass.bindings.size() * workers());
  if (threads_ == 0) {
    run_blocks(pass, {stream}, {0, pass.domain.rows}, blocks);
  } else {
    Cores::for_each(stream, kernel_label(pass_label), grid_, [&](Index thread) {
      run_blocks(pass, {stream, thread}, even_share(pass.domain.rows, thread, threads_),
                 std::span(blocks).subspan(thread * pass.bindings.size(), pass.bindings.size()));
    });
  }
  for (const BlockProduct& product : products_) product.finish(stream, workers());
  memory_.merge(stream);
}

void GemmSchedule::run_blocks(const BoundPass& pass, const Worker& worker, Share share,
                              std::span<Binding> block) const {
  Domain domain = pass.domain;
  for (Index first = share.first; first < share.last; first += block_rows_) {
    const Index count = domain.rows = domain.matrix_rows = std::min(block_rows_, share.last - first);
    const Share rows{first, first + count};
    for (const BlockProduct& product : products_) product.left.fetch(worker, rows), product.right.fetch(worker, rows);
    for (int stage = 0; stage < static_cast<int>(enabled_.size()); ++stage) {
      for (std::size_t s = 0; s < steps_.size(); ++s) {
        const Step& step = steps_[s];
        if (step.slot < 0) continue;
        Binding& binding = block[step.slot] = pass[step];
        binding.rows = !enabled_[stage][s] ? 0 : binding.rows == pass.domain.rows ? count : binding.rows;
        move_origin(step, binding, first * binding.row_stride);
        if (binding.shared) binding.data = blocks_[s].of(worker).data;
      }
      if (std::count(enabled_[stage].begin(), enabled_[stage].end(), true) > 0) {
        pass.launch(*kernel_, worker.is_alone() ? Grid::within(worker.thread) : grid_, domain, block);
        domain.resumes = true;
      }
      for (const BlockProduct& product : products_) {
        if (product.stage == stage) product.run(worker, rows, first > share.first);
      }
    }
  }
}

std::string GemmSchedule::describe(const BoundPass& pass) const {
  return "GEMM on blocks of " + counted(block_rows_, "row") + (threads_ > 0 ? " in each thread" : "") +
         "; the other steps " + describe_sweeps(pass) + describe_grid();
}

}  // namespace weft::detail
