#include <weft/io/part.hpp>

#include <weft/core/error.hpp>

#include <algorithm>

namespace weft {

Range Part::of(Index rows) const {
  if (index < 0 || index >= count || rows < 0) {
    throw RangeError("weft::Part: " + std::to_string(rows) + " rows in " + std::to_string(count) +
                     " parts have no part " + std::to_string(index));
  }
  const auto start = [&](Index i) { return i * (rows / count) + std::min(i, rows % count); };
  return {start(index), start(index + 1)};
}

Range detail::RowChoice::of(Index rows, const std::string& subject) const {
  if (!range_) return part_.of(rows);
  if (range_->step == 1 && count_within(*range_, rows) >= 0) return *range_;
  throw RangeError(subject + ": " + range_text(*range_) + " is not a stretch of its " + std::to_string(rows) + " rows");
}

}  // namespace weft
