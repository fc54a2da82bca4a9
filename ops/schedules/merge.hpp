// The second half of a reduction across rows: merging the groups' partial results, in a fixed order.
#pragma once

#include <weft/backends/stream.hpp>
#include <weft/ops/bind/region.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace weft::detail {

/// Each group holds a state for every element of `to`, which has at most four long axes. If that is of Type::binned,
/// its states are left unfinished.
struct Merge {
  Region to;
  std::uint64_t reduction = 0;  // the key of one that is Mergeable, or MergeableReproducibly
  Region partials{};            // group 0's, of which only the address and the strides count
  Index count = 0;              // the elements that went into each result
  Index groups = 1, group_bytes = 0;
  bool in_binned_lines = false;
};

/// Merges and finishes, and may overwrite the partial results. With no groups, the results are those of reducing
/// nothing.
void merge_partials(const Stream& stream, std::span<const Merge> merges);

}  // namespace weft::detail
