#include <weft/ops/bind/domain.hpp>
#include <weft/ops/schedules/bundles/schedule.hpp>
#include <weft/ops/schedules/operands.hpp>
#include <weft/ops/schedules/streaming/grid.hpp>

#include <algorithm>
#include <bit>

namespace weft::detail {
namespace {

/// The terms that are added one after another in their own type.
constexpr Index most_bundled_columns = 256;

/// With fewer blocks on the longest axis, the last one, whose rows go one by one, would count.
constexpr Index least_blocks = 8;

Index extent_of(const Domain& domain, int axis) { return axis == rows_axis ? domain.matrix_rows : domain.outer[axis]; }

int longest_axis(const Domain& domain) {
  return std::max({rows_axis, 3, 2, 1, 0}, [&](int a, int b) { return extent_of(domain, a) < extent_of(domain, b); });
}

}  // namespace

std::optional<Choice> BundleSchedule::fits(const BoundPass& pass, const Choice&) {
  const std::span<const Kernel> kernels = pass.kernels_of<BundleSchedule>();
  const Domain& domain = pass.domain;
  if (kernels.empty() || !pass.is_regular || pass.is_cut || domain.wide > most_bundled_columns) return std::nullopt;
  if (extent_of(domain, longest_axis(domain)) < least_blocks * kernels[0].tile.pack) return std::nullopt;
  const bool is_coalesced = domain.wide <= short_row || runs_down_the_rows(pass.steps, pass.bindings);
  if (pass.is_gpu && !(is_coalesced && has_short_steps(pass.steps, pass.bindings, &Binding::col_stride)))
    return std::nullopt;
  return Choice{kernels.data()};
}

void BundleSchedule::plan(BoundPass& pass, const Choice& choice) {
  kernel_ = choice.kernel;
  Domain& domain = pass.domain;
  const int axis = longest_axis(domain), pack = kernel_->tile.pack;
  move_to_rows(pass.bindings, axis);
  find_domain(pass.steps, pass.bindings, domain);
  for (const Step& step : pass.steps) {
    if (step.accumulates()) memory_.add(pass, step, 1, pass.is_gpu ? sector_bytes : cache_line);
  }
  // A strip fills a GPU's warp, or where that axis is the fastest, many of a CPU's cache lines.
  const Index wanted = pass.is_gpu ? pass.hardware.warp : axis == rows_axis ? 64 : 1;
  const auto strip =
      std::bit_floor(static_cast<unsigned>(std::min(domain.matrix_rows / (least_blocks * pack), wanted)));
  domain.strip_bits = std::countr_zero(strip);
  domain.inner_bits = axis == rows_axis ? domain.strip_bits : 0;
  const Index others = domain.outer.product();
  const Index under_way = Index{pass.hardware.processors} * kernel_->tile.threads_per_processor;
  // What a GPU asks for any earlier is gone from its cache by its turn.
  if (axis != rows_axis) domain.ahead = pack * (pass.is_gpu ? static_cast<int>(divide_up(under_way / 8, others)) : 4);
  const Index threads = std::min(round_up(domain.matrix_rows, Index{pack} * strip) / pack * others, under_way);
  grid_ = pass.is_gpu ? Grid{divide_up(threads, thread_team_size), thread_team_size, thread_team_size}
                      : streaming_grid(kernel_->tile, domain, false, pass.hardware, false);
  memory_.allocate(pass, grid_.teams);
}

std::string BundleSchedule::describe(const BoundPass&) const {
  return "one sweep, " + counted(kernel_->tile.pack, "row") + " a thread" + describe_grid();
}

}  // namespace weft::detail
