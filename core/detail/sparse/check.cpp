// Refuses malformed CSR arrays.
#include <weft/core/detail/sparse/csr.hpp>
#include <weft/core/detail/sparse/lists.hpp>
#include <weft/core/error.hpp>

#include <algorithm>

namespace weft::detail {

struct OffsetFalls {
  Integers offsets;

  WEFT_INLINE bool operator()(Index row) const { return offsets[row + 1] < offsets[row]; }
};

struct EndsAfter {
  Integers offsets;
  Index entry;

  WEFT_INLINE bool operator()(Index row) const { return offsets[row + 1] > entry; }
};

struct ColumnDoesNotRise {
  Pattern pattern;
  Index rows;

  WEFT_INLINE bool operator()(Index e) const {
    return e > 0 && pattern.columns[e] <= pattern.columns[e - 1] && pattern.offsets[pattern.row_of(e, rows)] != e;
  }
};

std::string csr_subject(const std::string& label, Index rows, Index cols) {
  std::string subject =
      "weft::CsrMatrix: \"" + label + "\" of shape " + shape_text({.rank = 2, .extents = {rows, cols}});
  if (std::min(rows, cols) < 0) throw ShapeError(subject + " has a negative extent");
  if (std::max(rows, cols) >= Index{1} << 56)
    throw ShapeError(subject + " has more rows or columns than memory can hold");
  return subject;
}

bool check_csr(const Stream& stream, const std::string& label, Index rows, Index cols, const CsrArrays& arrays) {
  using std::to_string;
  const std::string subject = csr_subject(label, rows, cols) + " ";
  const Index offsets = size_of_list(arrays.offsets), entries = size_of_list(arrays.columns);
  // Kokkos Kernels gives a matrix without rows no offsets at all.
  if (offsets != rows + 1 && !(rows == 0 && offsets == 0))
    throw ShapeError(subject + "needs " + to_string(rows + 1) + " offsets, but has " + to_string(offsets));
  if (size_of_list(arrays.values) != entries) {
    throw ShapeError(subject + "has " + to_string(entries) + " column indices, but " +
                     to_string(size_of_list(arrays.values)) + " values");
  }
  for (const Handle* array : {&arrays.offsets, &arrays.columns, &arrays.values}) {
    if (!is_contiguous(array->array(), Order::row_major))
      throw ShapeError(subject + "is given " + label_and_shape(array->array()) + ", which is not contiguous");
  }

  acquire(arrays.offsets.array(), stream, Intent::read);
  acquire(arrays.columns.array(), stream, Intent::read);
  const Pattern pattern{integers_of(arrays.offsets), integers_of(arrays.columns)};
  const auto offset = [&](Index row) { return offsets == 0 ? 0 : read_integer(stream, pattern.offsets, row); };
  if (const Index first = offset(0), last = offset(rows); first != 0 || last != entries) {
    throw RangeError(subject + "has offsets from " + to_string(first) + " to " + to_string(last) +
                     ", but they must run from 0 to its " + to_string(entries) + " entries");
  }
  if (const Index row = find_first(stream, rows, OffsetFalls{pattern.offsets}); row >= 0) {
    throw RangeError(subject + "has offsets out of order: row " + to_string(row) + " begins at " +
                     to_string(offset(row)) + " and ends at " + to_string(offset(row + 1)));
  }
  if (const Index e = find_first(stream, entries, IsOutside{pattern.columns, cols}); e >= 0) {
    const Index row = find_first(stream, rows, EndsAfter{pattern.offsets, e});
    throw RangeError(subject + "has no column " + to_string(read_integer(stream, pattern.columns, e)) +
                     ", which entry " + to_string(e) + " in row " + to_string(row) + " names");
  }
  return find_first(stream, entries, ColumnDoesNotRise{pattern, rows}) < 0;
}

}  // namespace weft::detail
