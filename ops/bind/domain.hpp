// Turns the six axes of a pass's operands into the rows and columns that a kernel walks.
#pragma once

#include <weft/ops/bind/frame.hpp>
#include <weft/ops/plan/plan.hpp>

#include <span>

namespace weft::detail {

/// Of a binding, or a const one.
auto& extent_on(auto& b, int axis) { return axis == last_axis ? b.cols : axis == rows_axis ? b.rows : b.outer[axis]; }
auto& stride_on(auto& b, int axis) {
  return axis == last_axis ? b.col_stride : axis == rows_axis ? b.row_stride : b.outer_strides[axis];
}

/// Orders the first `count` axes by their strides, and merges neighbours wherever all operands allow it, which is most
/// often into one. Rows are independent, so those of any pass may be reordered, and the columns of a foldable one too.
///
/// The axes `first` become the fastest. Gives the distance between neighbours on each axis, in the new order.
Dimensions merge_axes(std::span<const Step> steps, std::span<Binding> bindings, int count, AxisSet first = 0);

/// If the axis that is fastest in memory is among some that the pass treats alike, makes that the columns, and merges
/// the others into it while rows stay short.
void choose_columns(std::span<const Step> steps, std::span<Binding> bindings, AxisSet among);

void exchange_axes(std::span<Binding> bindings, int one, int other);

/// Puts one axis of the rows last among them.
void move_to_rows(std::span<Binding> bindings, int axis);

/// Finds the rows and widths of a pass. Gives false if its steps do not agree on them: a run-time extent of 1 can
/// broadcast to different lengths in different places.
bool find_domain(std::span<const Step> steps, std::span<const Binding> bindings, Domain& domain);

/// Cuts the one row of a foldable pass into rows of up to that width.
void recut_row(std::span<const Step> steps, std::span<Binding> bindings, Domain& domain, Index width);

}  // namespace weft::detail
