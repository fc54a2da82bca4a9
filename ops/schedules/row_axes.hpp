// Turns the axes of a stack into rows.
#pragma once

#include <weft/ops/bind/frame.hpp>
#include <weft/ops/plan/plan.hpp>

#include <span>

namespace weft::detail {

/// Merges the axes before the columns wherever all operands allow it, which is most often into one. Rows are
/// independent, so it may take the axes in any order.
void merge_row_axes(std::span<const Step> steps, std::span<Binding> bindings);

}  // namespace weft::detail
