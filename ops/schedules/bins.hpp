// The memory that a scatter adds into.
#pragma once

#include <weft/ops/bind/bound_pass.hpp>
#include <weft/ops/schedules/merge.hpp>

#include <optional>
#include <span>

namespace weft::detail {

/// What each group needs of its own for that step.
Index update_bytes(const BoundPass& pass, const Step& step);

struct BinCopies {
  /// Binds the step to as many as suit that many groups.
  BinCopies(BoundPass& pass, const Step& step, Index groups);

  std::span<std::byte> zeroed;  // before each launch
  std::optional<Merge> merge;
};

}  // namespace weft::detail
