#include <weft/ops/schedules/choice.hpp>

#include <weft/ops/detail/matrix.hpp>
#include <weft/ops/schedules/tiles.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <optional>

namespace weft::detail {
namespace {

/// Groups are limited so that their private memory stays under this, unless one alone needs more.
constexpr Index max_private_bytes = Index{1} << 29;

/// A CPU thread is worth waking for this many elements.
constexpr Index elements_per_thread = 16384;

/// The distance between successive elements, if that is the same all through the matrix in row-major order.
std::optional<Index> line_stride(Extents extents, Index row_stride, Index col_stride) {
  if (extents.cols == 1) return row_stride;
  if (extents.rows == 1 || row_stride == extents.cols * col_stride) return col_stride;
  return std::nullopt;
}

Index resident_lanes(const Tile& tile, const Domain& domain) {
  return lanes_for(std::max<Index>(divide_up(domain.wide, Index{tile.pack} * tile.steps), tile.narrow));
}

bool fits(const Tile& tile, std::span<const Step> steps, std::span<const Binding> bindings, const Domain& domain) {
  if (domain.narrow > tile.narrow || resident_lanes(tile, domain) > tile.max_lanes) return false;
  if (!tile.loops && domain.rows > std::numeric_limits<int>::max()) {  // A GPU counts teams in an int.
    const Index rows_per_team = std::max<Index>(shared_team_size / resident_lanes(tile, domain), 1);
    if (domain.rows / rows_per_team >= std::numeric_limits<int>::max()) return false;
  }
  if (domain.wide % tile.pack != 0 || domain.shortfall % tile.pack != 0) return false;
  return std::all_of(steps.begin(), steps.end(), [&](const Step& step) {
    if (step.action != Action::load && step.action != Action::store) return true;
    const Binding& binding = bindings[step.slot];
    if (step.width == Width::wide && tile.pack > 1) return is_dense(binding, step.type, tile.pack, true);
    return std::abs(binding.col_stride) <= std::numeric_limits<int>::max() / size_of(step.type);
  });
}

/// Roughly the instructions for one row, idle lanes included. An access costs about as much as an element.
Index work(const Tile& tile, const Domain& domain) {
  return resident_lanes(tile, domain) * tile.steps * (tile.pack + 1) * tile.narrow;
}

}  // namespace

bool find_domain(std::span<const Step> steps, std::span<const Binding> bindings, Domain& domain) {
  bool regular = true;
  domain.rows = domain.wide = domain.narrow = -1;
  domain.stack = {-1, -1, -1, -1};
  const auto agree = [&](Index& shared, Index extent) {
    regular &= extent > 0 && (shared < 0 || shared == extent);
    shared = std::max(shared, extent);
  };
  for (const Step& step : steps) {
    if (step.action <= Action::map) continue;
    const Binding& binding = bindings[step.slot];
    const bool visits_all = step.pattern < 0 || step.action == Action::expand;
    if (step.action == Action::product) {
      if (visits_all) agree(domain.wide, bindings[steps[step.in[1]].slot].rows);
      agree(domain.narrow, binding.cols);
      continue;
    }
    const Width width = steps[step.in[0]].width;
    if (width != Width::one && visits_all) agree(width == Width::wide ? domain.wide : domain.narrow, binding.cols);
    if (step.action == Action::outer) agree(domain.narrow, binding.depth);
    if (!step.writes()) continue;
    agree(domain.rows, binding.rows);
    for (int axis = 0; axis < stack_rank; ++axis) agree(domain.stack[axis], binding.stack[axis]);
  }
  domain.matrix_rows = domain.rows;
  domain.rows = Extents{domain.rows, 1, domain.stack}.size();
  if (domain.wide < 0) domain.wide = 1;
  if (domain.narrow < 0) domain.narrow = 1;
  return regular;
}

void fold_rows(std::span<const Step> steps, std::span<Binding> bindings, Domain& domain, bool is_gpu) {
  const Extents extents{domain.rows, domain.wide};
  const Index width = std::min<Index>(is_gpu ? 512 : 4096, extents.size()), rows = divide_up(extents.size(), width);
  for (const bool by_columns : {false, true}) {
    const auto stride_of = [&](const Binding& b) {
      return by_columns ? line_stride(extents.flip(true), b.col_stride, b.row_stride)
                        : line_stride(extents, b.row_stride, b.col_stride);
    };
    if (std::any_of(steps.begin(), steps.end(),
                    [&](const Step& step) { return step.has_strides() && !stride_of(bindings[step.slot]); })) {
      continue;
    }
    for (const Step& step : steps) {
      if (step.slot < 0 || step.width == Width::one) continue;
      Binding& binding = bindings[step.slot];
      binding.col_stride = stride_of(binding).value_or(0);
      binding.row_stride = width * binding.col_stride;
      binding.rows = rows;
      binding.cols = width;
    }
    domain = {.rows = rows, .wide = width, .narrow = 1, .shortfall = rows * width - extents.size()};
    return;
  }
}

bool is_dense(const Binding& binding, Type type, int pack, bool is_gpu) {
  const auto address = reinterpret_cast<std::uintptr_t>(binding.data);
  bool aligned =
      address % (std::uintptr_t(pack) * size_of(type)) == 0 && (binding.rows == 1 || binding.row_stride % pack == 0);
  for (const Index stride : binding.stack_strides.at) aligned &= stride % pack == 0;
  return binding.col_stride == 1 && (aligned || !is_gpu);
}

const Kernel& choose_kernel(std::span<const Kernel> kernels, std::span<const Step> steps,
                            std::span<const Binding> bindings, const Domain& domain, bool regular) {
  const Kernel* best = &kernels.back();
  for (const Kernel& kernel : kernels.first(regular ? kernels.size() - 1 : 0)) {
    if (!fits(kernel.tile, steps, bindings, domain)) continue;
    if (!best->tile.is_resident() || work(kernel.tile, domain) < work(best->tile, domain)) best = &kernel;
  }
  return *best;
}

int choose_batch(const Domain& domain, const Pass& pass) {
  constexpr Index batch_bytes = 4096;  // of one operand; several such stay in the first-level cache
  const Index row_bytes = std::max({domain.wide, domain.narrow, Index{1}}) * pass.widest;
  return static_cast<int>(std::clamp<Index>(batch_bytes / row_bytes, 1, max_batch));
}

Grid choose_grid(const Tile& tile, const Domain& domain, bool is_gpu, int processors, Index entries) {
  if (tile.is_resident()) {
    const int lanes = static_cast<int>(resident_lanes(tile, domain));
    const int team_size = lanes > warp_size ? lanes : shared_team_size;
    const Index teams = divide_up(domain.rows, team_size / lanes);
    const Index fixed = Index{processors} * (tile.threads_per_processor / team_size);
    return {tile.loops ? std::min(teams, fixed) : teams, team_size, lanes};
  }
  const Index width = std::max({domain.wide, domain.narrow, Index{1}});
  const Index most =
      std::min(domain.rows, std::max<Index>(max_private_bytes / std::max<Index>(domain.group_bytes, 1), 1));
  if (!is_gpu)
    return {.teams = std::min(most,
                              std::clamp<Index>((domain.rows * width + entries) / elements_per_thread, 1, processors))};
  const int lanes =
      static_cast<int>(std::clamp<Index>(lanes_for(width / (Index{8} * tile.pack)), warp_size, max_streaming_lanes));
  return {std::min(most, Index{processors} * (1024 / lanes)), lanes, lanes};
}

}  // namespace weft::detail
