// A half-open run of byte offsets.
#pragma once

#include <algorithm>
#include <cstddef>

namespace weft::detail {

struct Interval {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  bool empty() const { return begin == end; }
  bool meets(Interval other) const { return std::max(begin, other.begin) < std::min(end, other.end); }
  bool covers(Interval other) const { return begin <= other.begin && other.end <= end; }

  /// The smallest interval that covers both.
  Interval hull(Interval other) const { return {std::min(begin, other.begin), std::max(end, other.end)}; }

  friend bool operator==(Interval, Interval) = default;
};

}  // namespace weft::detail
