#include <weft/ops/schedules/operands.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

namespace weft::detail {

bool is_dense(const Binding& binding, Type type, int pack, bool is_gpu) {
  // Packs and elements come in powers of two.
  Index strides = binding.rows == 1 ? 0 : binding.row_stride;
  for (const Index stride : binding.outer_strides.at) strides |= stride;
  const auto address = reinterpret_cast<std::uintptr_t>(binding.data);
  const bool aligned = (address & (pack * size_of(type) - 1)) == 0 && (strides & (pack - 1)) == 0;
  return binding.col_stride == 1 && (aligned || !is_gpu);
}

void mark_dense(std::span<const Step> steps, std::span<Binding> bindings, int pack, bool is_gpu) {
  for (const Step& step : steps) {
    if (step.action == Action::load || step.action == Action::store)
      bindings[step.slot].dense = is_dense(bindings[step.slot], step.type, pack, is_gpu);
  }
}

bool stores_in_place(const Step& step, std::span<const Step> steps, std::span<const Binding> bindings) {
  // A call that is only explained has no memory for its results or its scratch.
  return step.action == Action::store && bindings[step.slot].data != nullptr &&
         std::ranges::any_of(steps, [&](const Step& other) {
           return other.action == Action::load && bindings[other.slot].data == bindings[step.slot].data;
         });
}

void move_origin(const Step& step, Binding& binding, Index offset) {
  if (step.action == Action::index) binding.number += offset;
  if (step.has_strides() && binding.data != nullptr) binding.data += offset * size_of(step.type);
}

bool runs_down_the_rows(std::span<const Step> steps, std::span<const Binding> bindings) {
  int votes = 0;
  for (const Step& step : steps) {
    if ((step.action != Action::load && step.action != Action::store) || step.width != Width::wide) continue;
    const Binding& b = bindings[step.slot];
    if (b.row_stride != 0 && b.col_stride != 0)
      votes += (std::abs(b.row_stride) < std::abs(b.col_stride) ? 1 : -1) * size_of(step.type);
  }
  return votes > 0;
}

bool has_short_steps(std::span<const Step> steps, std::span<const Binding> bindings, Index MatrixBinding::*stride) {
  return std::ranges::all_of(steps, [&](const Step& step) {
    const int unit = step.action == Action::index ? 1 : size_of(step.type);
    return !step.has_strides() || std::abs(bindings[step.slot].*stride) <= INT32_MAX / unit;
  });
}

bool only_sums_outer_products(std::span<const Step> steps) {
  return std::ranges::all_of(steps,
                             [](const Step& s) { return s.action == Action::load || s.action == Action::outer; });
}

int column_bytes(std::span<const Step> steps, Action action) {
  int bytes = 0;
  for (const Step& step : steps)
    bytes += step.action == action && step.width == Width::wide && step.by_row ? size_of(step.type) : 0;
  return bytes;
}

}  // namespace weft::detail
