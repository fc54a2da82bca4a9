// A set of numbers, kept as disjoint intervals.
#pragma once

#include <weft/backends/interval.hpp>

#include <cstddef>
#include <map>

namespace weft::detail {

class IntervalSet {
 public:
  void insert(Interval numbers);
  void erase(Interval numbers);
  bool contains(Interval numbers) const;

  /// The first interval with a member at `number` or beyond. Empty if there is none.
  Interval first_from(std::size_t number) const;

  std::size_t interval_count() const { return begins_.size(); }

 private:
  // From each interval's end to its beginning, so that upper_bound(i) is the first with a member at i or beyond.
  // No two touch.
  std::map<std::size_t, std::size_t> begins_;
};

}  // namespace weft::detail
