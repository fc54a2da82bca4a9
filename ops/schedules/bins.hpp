// The memory that a scatter adds into.
#pragma once

#include <weft/ops/bind/bound_pass.hpp>
#include <weft/ops/schedules/merge.hpp>

#include <optional>
#include <span>

namespace weft::detail {

/// What each group needs of its own for that step.
Index update_bytes(const BoundPass& pass, const Step& step);

/// Gives each team of a GPU's grid its own bins on chip, if there is room for those of enough lanes. Teams then grow to
/// `most_lanes` where their groups allow it.
void place_bins_on_chip(BoundPass& pass, Grid& grid, int most_lanes);

struct BinCopies {
  /// Binds the step to as many as suit that many groups.
  BinCopies(BoundPass& pass, const Step& step, Index groups);

  std::span<std::byte> zeroed;  // before each launch
  std::optional<Merge> merge;
};

}  // namespace weft::detail
