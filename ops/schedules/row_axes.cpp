#include <weft/ops/schedules/row_axes.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace weft::detail {
namespace {

/// One of the axes before the columns, as each operand has it.
struct RowAxis {
  Index extent = 1;  // the greatest that is written
  std::vector<Index> extents, strides;

  /// Makes `outer` the slower part of this axis, if every operand has both whole and evenly spaced, or has neither.
  bool absorb(const RowAxis& outer) {
    for (std::size_t i = 0; i < extents.size(); ++i) {
      const bool whole = extents[i] == extent && outer.extents[i] == outer.extent;
      if (whole ? outer.strides[i] != extent * strides[i] : extents[i] * outer.extents[i] != 1) return false;
    }
    for (std::size_t i = 0; i < extents.size(); ++i) extents[i] *= outer.extents[i];
    extent *= outer.extent;
    return true;
  }
};

Index& extent_on(Binding& binding, int axis) { return axis == stack_rank ? binding.rows : binding.stack[axis]; }
Index& stride_on(Binding& b, int axis) { return axis == stack_rank ? b.row_stride : b.stack_strides[axis]; }

}  // namespace

void merge_row_axes(std::span<const Step> steps, std::span<Binding> bindings) {
  if (std::ranges::all_of(bindings, [](const Binding& binding) { return binding.stack == no_stack; })) return;
  std::vector<Binding*> operands;
  std::vector<RowAxis> axes(stack_rank + 1);
  for (const Step& step : steps) {
    if (step.slot < 0 || step.action == Action::side) continue;
    Binding& binding = bindings[step.slot];
    const bool empty = Extents{binding.rows, 1, binding.stack}.size() == 0;
    for (int axis = 0; axis <= stack_rank; ++axis) {
      const Index extent = std::exchange(extent_on(binding, axis), 1),
                  stride = std::exchange(stride_on(binding, axis), 0);
      if (empty) continue;
      axes[axis].extents.push_back(extent);
      axes[axis].strides.push_back(stride);
      if (step.writes()) axes[axis].extent = std::max(axes[axis].extent, extent);
    }
    if (empty) binding.rows = 0;
    if (!empty) operands.push_back(&binding);
  }
  std::erase_if(axes, [](const RowAxis& axis) { return axis.extent == 1; });

  // The axis with the shortest steps through memory goes innermost.
  const auto longest_step = [](const RowAxis& axis) {
    return std::max(std::ranges::max(axis.strides), -std::ranges::min(axis.strides));
  };
  std::stable_sort(axes.begin(), axes.end(),
                   [&](const RowAxis& a, const RowAxis& b) { return longest_step(a) > longest_step(b); });
  for (int axis = stack_rank; !axes.empty(); --axis) {
    RowAxis inner = std::move(axes.back());
    for (axes.pop_back(); !axes.empty() && inner.absorb(axes.back());) axes.pop_back();
    for (std::size_t i = 0; i < operands.size(); ++i) {
      extent_on(*operands[i], axis) = inner.extents[i];
      stride_on(*operands[i], axis) = inner.strides[i];
    }
  }
}

}  // namespace weft::detail
