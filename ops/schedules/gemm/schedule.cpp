#include <weft/ops/schedules/gemm/schedule.hpp>

#include <weft/backends/gemm.hpp>
#include <weft/backends/parallel.hpp>
#include <weft/backends/target.hpp>
#include <weft/ops/bind/program_name.hpp>
#include <weft/ops/functions/key.hpp>
#include <weft/ops/functions/reductions.hpp>
#include <weft/ops/schedules/merge.hpp>
#include <weft/ops/schedules/operands.hpp>

#include <algorithm>
#include <limits>
#include <utility>

namespace weft::detail {

/// Adds a block's product to those before it, in double.
template <class T>
struct AddBlock {
  double* sums;
  const T* block;
  bool resumes;

  WEFT_INLINE void operator()(Index i) const { sums[i] = (resumes ? sums[i] : 0) + block[i]; }
};

/// The same for complex operands, where the block has a product for each part of one with each part of the other.
template <class T>
struct AddComplexBlock {
  Complex<double>* sums;
  const T* block;
  Index cols;
  bool resumes;

  WEFT_INLINE void operator()(Index i) const {
    const T *const by_real = block + 2 * (i / cols * cols + i), *const by_imaginary = by_real + 2 * cols;
    const Complex<double> product(double{by_real[0]} - by_imaginary[1], double{by_real[1]} + by_imaginary[0]);
    sums[i] = resumes ? sums[i] + product : product;
  }
};

/// Writes each element z of a complex matrix as the two rows z and i z of one with twice as many.
template <class T>
struct RealForm {
  Matrix to, from;

  WEFT_INLINE void operator()(Index e) const {
    const Index i = e / from.cols, j = e % from.cols;
    const Complex<T> z = reinterpret_cast<const Complex<T>*>(from.data)[i * from.row_stride + j * from.col_stride];
    Complex<T>* const at = reinterpret_cast<Complex<T>*>(to.data) + 2 * i * to.row_stride + j;
    at[0] = z;
    at[to.row_stride] = {-z.im, z.re};
  }
};

namespace {

constexpr Index most_gemm_extent = std::numeric_limits<int>::max() / 2;  // Complex numbers count twice.

/// A matrix with contiguous rows, as the parts of its elements.
Matrix as_reals(const Matrix& m) {
  if (kind_of(m.type) == reals) return m;
  return {m.data, part_of(m.type), m.rows, 2 * m.cols, 2 * m.row_stride, 1};
}

template <class F>
void with_part_type(Type type, const F& f) {
  part_of(type) == Type::float32 ? f(0.0F) : f(0.0);
}

/// With the stride of an axis of extent 1 put back.
template <class T>
GemmMatrix<T> gemm_matrix(const Matrix& m) {
  const Index rows = m.rows, cols = m.cols;
  if (rows == 1 && (cols == 1 || m.col_stride == 1)) return {reinterpret_cast<T*>(m.data), 1, cols, cols, 1};
  return {reinterpret_cast<T*>(m.data), rows, cols, rows == 1 ? 1 : m.row_stride, cols == 1 ? 1 : m.col_stride};
}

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

/// A CPU's block stays in cache. A GPU's is large enough for launches not to count.
Index choose_block_rows(Index row_bytes, const Stream& stream) {
  if (!stream.on_host()) return std::clamp<Index>((Index{1} << 29) / row_bytes, 16, Index{1} << 19);
  const Index threads = Cpu::processors(stream);
  return std::min<Index>(threads * std::max<Index>((Index{1} << 19) / row_bytes, 192), 16384);
}

}  // namespace

std::optional<Choice> GemmSchedule::fits(const BoundPass& pass, const Choice& rival) {
  if (!pass.any_step(&Step::multiplies) || pass.facts.sparse) return std::nullopt;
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
  plan_products(pass);
  lay_out(pass, [](const BoundPass& bound, const Step& step) { return step.multiplies() || bound[step].shared; });

  Domain block = pass.domain;
  block.rows = block_rows_;
  if (pass.is_gpu) block.wide = block.narrow = swept_width(pass);
  grid_ = streaming_grid(kernel_->tile, block, pass.is_gpu, pass.hardware,
                         pass.is_gpu && can_share_warps(steps_, pass.bindings, pass.domain));
  memory_.allocate(pass, grid_.groups());
}

void GemmSchedule::plan_products(BoundPass& pass) {
  const std::span<const Step> steps = pass.steps;
  const std::span<Binding> bindings = pass.bindings;
  const int pack = kernel_->tile.pack;
  Arena& arena = pass.arena;
  Index row_bytes = 0;
  for (const Step& step : steps) {
    const Size side = step.multiplies() ? side_extents(step, steps, bindings) : Size();
    row_bytes = std::max(row_bytes, (side.rows + side.cols) * size_of(step.type));
  }
  block_rows_ = std::min(choose_block_rows(row_bytes, pass.stream), pass.domain.rows);

  std::vector<Matrix> blocks(steps.size());
  const auto rows_of = [&](int s, bool may_be_transposed) -> Rows {
    const Step& step = steps[s];
    Binding& binding = bindings[step.slot];
    const auto block = [&] {
      if (blocks[s].type != step.type) blocks[s] = arena.matrix(step.type, block_rows_, binding.cols, pack);
      return blocks[s];
    };
    if (step.kept) {
      binding.data = block().data;
      binding.row_stride = block().row_stride;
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
    return {whole, suits && !overwritten ? Matrix() : block()};
  };

  for (int s = 0; s < static_cast<int>(steps.size()); ++s) {
    const Step& step = steps[s];
    if (!step.multiplies()) continue;
    const Size side = side_extents(step, steps, bindings);
    const bool is_real = kind_of(step.type) == reals;
    const Index real_rows = side.rows * (is_real ? 1 : 2);
    Product product;
    product.across = step.action == Action::outer;
    product.left = rows_of(step.in[0], is_real);
    if (product.across) {
      product.stage = static_cast<int>(enabled_.size()) - 1;
      product.right = rows_of(step.in[1], false);
      product.to = arena.matrix(step.type, real_rows, side.cols);
      product.sums = arena.matrix(is_real ? Type::float64 : Type::complex128, side.rows, side.cols);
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
  const std::span<const Binding> bindings = pass.bindings;
  Domain domain = pass.domain;
  copy_sides(pass);
  for (const Product& product : products_) {
    const Matrix& side = product.complex_side;
    if (side.data == nullptr) continue;
    with_part_type(side.type, [&]<class T>(T) {
      for_each_index(kernel_label("weft::fuse::real_form"), stream, side.rows * side.cols,
                     RealForm<T>{product.right.whole, side});
    });
  }
  const Index rows = domain.rows;
  std::vector<Binding> block(bindings.size());
  for (Index first = 0; first < rows; first += block_rows_) {
    const Index count = domain.rows = domain.matrix_rows = std::min(block_rows_, rows - first);
    for (const Product& product : products_) {
      for (const Rows& operand : {product.left, product.right}) {
        if (operand.whole.data != nullptr && operand.block.data != nullptr)
          copy_region(stream, {operand.at(first, count).region(), operand.whole.some_rows(first, count).region()});
      }
    }
    for (int stage = 0; stage < static_cast<int>(enabled_.size()); ++stage) {
      for (std::size_t s = 0; s < steps_.size(); ++s) {
        const Step& step = steps_[s];
        if (step.slot < 0) continue;
        Binding& binding = block[step.slot] = bindings[step.slot];
        binding.rows = !enabled_[stage][s] ? 0 : binding.rows == rows ? count : binding.rows;
        if (step.action == Action::index) binding.number += first * binding.row_stride;
        if (step.has_strides() && binding.data != nullptr)
          binding.data += first * binding.row_stride * size_of(step.type);
      }
      if (std::count(enabled_[stage].begin(), enabled_[stage].end(), true) > 0) {
        pass.launch(*kernel_, grid_, domain, block);
        domain.resumes = true;
      }
      for (const Product& product : products_) {
        if (product.stage == stage) run_product(stream, product, first, count);
      }
    }
  }
  for (const Product& product : products_) {
    const Merge merge{product.result.region(), key_of<Sum>, product.sums.region()};
    if (product.across) merge_partials(stream, {&merge, 1});
  }
  memory_.merge(stream);
}

void GemmSchedule::run_product(const Stream& stream, const Product& product, Index first, Index count) const {
  const Matrix to = as_reals(product.across ? product.to : product.to.some_rows(0, count));
  const Matrix left = as_reals(product.left.at(first, count)).transposed(product.across);
  const Matrix right = as_reals(product.across ? product.right.at(first, count) : product.right.whole);
  with_part_type(to.type, [&]<class T>(T) {
    multiply<T>(stream, {gemm_matrix<T>(to), gemm_matrix<T>(left), gemm_matrix<T>(right)});
    if (!product.across) return;
    const Matrix& sums = product.sums;
    const auto* const block = reinterpret_cast<const T*>(to.data);
    const auto add = [&](const auto& each) {
      for_each_index(kernel_label("weft::fuse::add_block"), stream, sums.rows * sums.cols, each);
    };
    if (sums.type == Type::float64) return add(AddBlock<T>{reinterpret_cast<double*>(sums.data), block, first > 0});
    add(AddComplexBlock<T>{reinterpret_cast<Complex<double>*>(sums.data), block, sums.cols, first > 0});
  });
}

}  // namespace weft::detail
