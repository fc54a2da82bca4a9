// The untyped part of a CsrMatrix: its three arrays, and the forms of them that kernels need.
#pragma once

#include <weft/backends/memory.hpp>
#include <weft/backends/stream.hpp>
#include <weft/core/detail/sparse/pattern.hpp>
#include <weft/core/detail/storage/handle.hpp>
#include <weft/core/detail/typed_array.hpp>

#include <memory>
#include <string>

namespace weft::detail {

/// What the type of a CsrMatrix says. The sizes are those of one element.
struct CsrType {
  MemoryKind kind;
  ElementType element;
  int value_size, column_size, offset_size;
};

struct CsrArrays {
  Handle offsets, columns, values;
};

struct SortedForm;

/// Copies share everything. Each constructor waits for its stream.
class Csr {
 public:
  /// No rows and no columns.
  explicit Csr(const CsrType& type);

  /// Throws ShapeError or RangeError if the arrays are malformed.
  Csr(const Stream& stream, const CsrType& type, const std::string& label, Index rows, Index cols,
      const CsrArrays& arrays);

  static Csr from_triplets(const Stream& stream, const CsrType& type, std::string label, Index rows, Index cols,
                           const TypedArray& row_indices, const TypedArray& column_indices, const TypedArray& values);
  static Csr from_dense(const Stream& stream, const CsrType& type, const Array& dense);

  /// Uninitialised. Throws RangeError if the indices are too narrow.
  static CsrArrays new_arrays(const Stream& stream, const CsrType& type, const std::string& label, Index rows,
                              Index cols, Index entries);

  Handle to_dense(const Stream& stream) const;
  Csr clone(const Stream& stream) const;

  std::string label() const;
  /// The extents, and nothing else.
  Array shape() const { return {.rank = 2, .element_size = type_.value_size, .extents = {extent(0), extent(1)}}; }
  Index extent(Index axis) const;
  Index entries() const { return arrays_.values.array().extents[0]; }
  const CsrType& type() const { return type_; }
  const CsrArrays& arrays() const { return arrays_; }
  Transfers transfers() const;
  /// As a Handle's, for the values.
  void require_other_owner(const char* operation) const;

  /// Throws as the constructor does, if the offsets or columns have been written since and are now malformed.
  void check(const Stream& stream) const;

  /// The rows, or the columns as rows, with the newest values, for kernels on `stream` to read. The first call for the
  /// columns sorts the entries, and waits for that.
  SortedRows sorted(const Stream& stream, bool transposed) const;

 private:
  struct Shared;

  /// Takes arrays that are known to be sound.
  Csr(const Stream& stream, const CsrType& type, std::string label, Index rows, Index cols, CsrArrays arrays,
      bool is_sorted);

  /// `check`, with the lock held. It drops the forms of an old pattern.
  void follow_pattern(const Stream& stream) const;

  /// Made on first use.
  SortedForm& form(const Stream& stream, bool transposed) const;

  CsrType type_;
  CsrArrays arrays_;
  std::shared_ptr<Shared> shared_;  // null in an empty matrix, and so in one that was moved from
};

/// For messages: `weft::CsrMatrix: "S" of shape (3, 4)`. Throws ShapeError if no matrix can have those extents.
std::string csr_subject(const std::string& label, Index rows, Index cols);

/// Throws if the arrays are malformed, and tells whether the columns rise within each row.
bool check_csr(const Stream& stream, const std::string& label, Index rows, Index cols, const CsrArrays& arrays);

}  // namespace weft::detail
