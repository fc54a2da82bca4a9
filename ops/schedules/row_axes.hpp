// Turns the axes of a stack into rows.
#pragma once

#include <weft/ops/detail/frame.hpp>
#include <weft/ops/detail/plan.hpp>

#include <span>

namespace weft::detail {

/// Merges the axes before the columns wherever all operands allow it, which is most often into one. Rows are
/// independent, so it may take the axes in any order.
void merge_row_axes(std::span<const Step> steps, std::span<Binding> bindings);

}  // namespace weft::detail
