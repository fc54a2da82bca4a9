// A set of bytes, kept as disjoint intervals.
#pragma once

#include <weft/backends/interval.hpp>

#include <cstddef>
#include <map>
#include <vector>

namespace weft::detail {

class IntervalSet {
 public:
  void insert(Interval bytes);
  void erase(Interval bytes);
  bool contains(Interval bytes) const;

  /// The members that lie in `bytes`, as the fewest intervals, in order.
  std::vector<Interval> within(Interval bytes) const;

 private:
  // From each interval's end to its beginning, so that upper_bound(i) is the first with a byte at i or beyond.
  // No two touch.
  std::map<std::size_t, std::size_t> begins_;
};

}  // namespace weft::detail
