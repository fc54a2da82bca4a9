// Ways to name the rows of a file that one process reads.
#pragma once

#include <weft/core/range.hpp>

#include <optional>
#include <string>

namespace weft {

/// One of `count` blocks of rows that follow one another and differ in size by at most one: `Part{rank, ranks}`.
struct Part {
  /// Which block, from 0.
  Index index = 0;
  /// The number of blocks.
  Index count = 1;

  /// Its rows, of that many. Throws RangeError unless `index` is from 0 to `count` - 1.
  Range of(Index rows) const;
};

namespace detail {

/// All rows, a Range of them with step 1, or a Part.
class RowChoice {
 public:
  RowChoice(All = {}) {}
  RowChoice(Range range) : range_(range) {}
  RowChoice(Part part) : part_(part) {}

  bool is_all() const { return !range_ && part_.index == 0 && part_.count == 1; }

  bool is_range() const { return range_.has_value(); }

  /// Whether other processes read the other rows.
  bool is_shared() const { return part_.count > 1; }

  /// Throws RangeError, whose message begins with `subject`.
  Range of(Index rows, const std::string& subject) const;

 private:
  std::optional<Range> range_;
  Part part_;
};

}  // namespace detail
}  // namespace weft
