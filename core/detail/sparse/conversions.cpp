// Between a sparse matrix and triplets or a dense one.
#include <weft/core/assign.hpp>
#include <weft/core/detail/sparse/arrangement.hpp>
#include <weft/core/detail/sparse/csr.hpp>
#include <weft/core/detail/sparse/lists.hpp>
#include <weft/core/detail/widening.hpp>
#include <weft/core/error.hpp>

#include <algorithm>
#include <limits>
#include <utility>

namespace weft::detail {

/// The elements of a dense matrix, by their position in row-major order.
struct DenseElements {
  std::byte* data;
  Index cols, row_stride, col_stride;
  ElementType type;

  template <class T>
  WEFT_INLINE T& at(Index position) const {
    return reinterpret_cast<T*>(data)[position / cols * row_stride + position % cols * col_stride];
  }
};

struct IsNonzero {
  DenseElements dense;

  WEFT_INLINE bool operator()(Index position) const {
    bool zero = false;
    with_element_type(dense.type, [&](auto element) {
      using T = decltype(element);
      zero = converted<Widened<T>>(dense.at<T>(position)) == Widened<T>{};
    });
    return !zero;
  }
};

/// Writes offset i and entry i, of those that there are, for the elements at `positions`.
struct Compress {
  DenseElements dense;
  Integers positions;
  Index rows, entries;
  Pattern pattern;
  std::byte* values;

  WEFT_INLINE void operator()(Index i) const {
    if (i <= rows)
      pattern.offsets.set(i, first_reached(0, entries, [&](Index e) { return positions[e] >= i * dense.cols; }));
    if (i >= entries) return;
    pattern.columns.set(i, positions[i] % dense.cols);
    with_element_type(dense.type, [&](auto element) {
      using T = decltype(element);
      reinterpret_cast<T*>(values)[i] = dense.at<T>(positions[i]);
    });
  }
};

struct Decompress {
  SortedRows sparse;
  Index rows;
  DenseElements dense;

  WEFT_INLINE void operator()(Index e) const {
    if (e >= sparse.offsets[rows]) return;  // Repeated columns have been merged.
    with_element_type(dense.type, [&](auto element) {
      using T = decltype(element);
      dense.at<T>(sparse.row_of(e, rows) * dense.cols + sparse.columns[e]) =
          reinterpret_cast<const T*>(sparse.values)[e];
    });
  }
};

namespace {

DenseElements elements_in(const Array& dense, ElementType type) {
  return {dense.data, dense.extents[1], dense.strides[0], dense.strides[1], type};
}

/// A contiguous copy in the stream's own memory.
Handle converted_copy(const Stream& stream, const TypedArray& from, ElementType type, int element_size) {
  const MemoryKind kind = own_memory(stream);
  Handle copy = Handle::uninitialized(stream, "weft::sparse::triplets", {kind, element_size, 1, from.array.extents});
  assign_array("weft::CsrMatrix", stream, {copy.array(), type, kind}, from);
  acquire(copy.array(), stream, Intent::read);
  return copy;
}

}  // namespace

CsrArrays Csr::new_arrays(const Stream& stream, const CsrType& type, const std::string& label, Index rows, Index cols,
                          Index entries) {
  constexpr Index most = std::numeric_limits<std::int32_t>::max();
  if (type.column_size == 4 && cols - 1 > most)
    throw RangeError(csr_subject(label, rows, cols) + " has too many columns for 32-bit indices; ask for std::int64_t");
  if (type.offset_size == 4 && entries > most)
    throw RangeError(csr_subject(label, rows, cols) +
                     " has too many entries for 32-bit offsets: " + std::to_string(entries));
  const auto array = [&](Index size, int element_size) {
    return Handle::uninitialized(stream, label, {type.kind, element_size, 1, {size}}, "weft::CsrMatrix");
  };
  return {array(rows + 1, type.offset_size), array(entries, type.column_size), array(entries, type.value_size)};
}

Csr Csr::from_triplets(const Stream& stream, const CsrType& type, std::string label, Index rows, Index cols,
                       const TypedArray& row_indices, const TypedArray& column_indices, const TypedArray& values) {
  using std::to_string;
  const std::string subject = csr_subject(label, rows, cols);
  const Index count = values.array.size();
  if (row_indices.array.size() != count || column_indices.array.size() != count) {
    throw ShapeError(subject + " is given " + to_string(row_indices.array.size()) + " row indices, " +
                     to_string(column_indices.array.size()) + " column indices and " + to_string(count) + " values");
  }
  const auto checked = [&](const TypedArray& indices, Index extent, const char* axis) {
    const bool narrow = indices.type == ElementType::int32;
    Handle list = converted_copy(stream, indices, narrow ? indices.type : ElementType::int64, narrow ? 4 : 8);
    const Index e = find_first(stream, count, IsOutside{integers_of(list), extent});
    if (e < 0) return list;
    throw RangeError(subject + " has no " + axis + " " + to_string(read_integer(stream, integers_of(list), e)) +
                     ", which triplet " + to_string(e) + " names");
  };
  const Handle row_list = checked(row_indices, rows, "row"), column_list = checked(column_indices, cols, "column");
  const Coordinates entries{integers_of(row_list), integers_of(column_list), count, rows, cols};

  const Arrangement arrangement(stream, entries, false);
  CsrArrays arrays = new_arrays(stream, type, label, rows, cols, arrangement.size());
  arrangement.write_pattern(stream, entries, {integers_of(arrays.offsets), integers_of(arrays.columns)});
  const Handle given = converted_copy(stream, values, type.element, type.value_size);
  arrangement.write_values(stream, type.element, given.array().data, arrays.values.array().data);
  return {stream, type, std::move(label), rows, cols, std::move(arrays), true};
}

Csr Csr::from_dense(const Stream& stream, const CsrType& type, const Array& dense) {
  const Index rows = dense.extents[0], cols = dense.extents[1];
  acquire(dense, stream, Intent::read);
  const DenseElements elements = elements_in(dense, type.element);
  const Handle positions = select(stream, dense.size(), IsNonzero{elements});
  const Index entries = size_of_list(positions);
  CsrArrays arrays = new_arrays(stream, type, dense.label(), rows, cols, entries);
  const Pattern pattern{integers_of(arrays.offsets), integers_of(arrays.columns)};
  for_each_index("weft::sparse::compress", stream, std::max(rows + 1, entries),
                 Compress{elements, integers_of(positions), rows, entries, pattern, arrays.values.array().data});
  return {stream, type, dense.label(), rows, cols, std::move(arrays), true};
}

Handle Csr::to_dense(const Stream& stream) const {
  Handle dense =
      Handle::zeroed("weft::CsrMatrix::to_dense", stream, label(), {type_.kind, type_.value_size, 2, shape().extents});
  acquire(dense.array(), stream, Intent::write);
  for_each_index("weft::sparse::decompress", stream, entries(),
                 Decompress{sorted(stream, false), extent(0), elements_in(dense.array(), type_.element)});
  return dense;
}

}  // namespace weft::detail
