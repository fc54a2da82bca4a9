// Matrices in Matrix Market files.
#pragma once

#include <weft/core/conversion.hpp>
#include <weft/core/csr_matrix.hpp>
#include <weft/io/part.hpp>

#include <cstdint>
#include <string>

namespace weft {
namespace detail {

template <class T>
concept MatrixMarketElement = NumericElement<T> &&
    (element_type_of<T>() >= ElementType::float32 || element_type_of<T>() == ElementType::int32 ||
     element_type_of<T>() == ElementType::int64 || element_type_of<T>() == ElementType::uint64);

Csr read_matrix_market(const Stream& stream, const CsrType& type, const std::string& path, const RowChoice& rows);

void write_matrix_market(const Stream& stream, const std::string& path, const Csr& matrix);
void write_matrix_market(const Stream& stream, const std::string& path, const TypedArray& table);

}  // namespace detail

/// Reads a coordinate or array file of any field and symmetry, as float, double, a complex type, int32_t, int64_t or
/// uint64_t, or only some of its `rows`: a Range or a Part. Entries in one place add up. Throws FileError, with
/// the line, for a malformed file and for a value that the type cannot hold.
template <detail::MatrixMarketElement T, detail::CsrIndex Column = std::int32_t,
          detail::MemorySpace Space = detail::DefaultMemorySpace>
CsrMatrix<T, Column, Space> load_matrix_market(const std::string& path, const detail::RowChoice& rows = all) {
  using Matrix = CsrMatrix<T, Column, Space>;
  return detail::CsrAccess::wrap<Matrix>(
      detail::read_matrix_market(typename Space::execution_space(), detail::CsrAccess::type_of<Matrix>, path, rows));
}

/// Writes the stored entries as a general coordinate file, with every digit. If that fails, it throws FileError and an
/// old file stays as it was.
template <class T, class Column, class Space, class Offset, detail::ExecutionSpaceFor<Space> Exec>
void save_matrix_market(const Exec& exec, const std::string& path, const CsrMatrix<T, Column, Space, Offset>& matrix) {
  detail::write_matrix_market(exec, path, detail::CsrAccess::of(matrix));
}
template <class T, class Column, class Space, class Offset>
void save_matrix_market(const std::string& path, const CsrMatrix<T, Column, Space, Offset>& matrix) {
  save_matrix_market(typename Space::execution_space(), path, matrix);
}

/// The same for a dense matrix, or a vector as one column, in an array file.
template <detail::Table A, detail::ExecutionSpaceFor<detail::MemoryOf<A>> Exec>
void save_matrix_market(const Exec& exec, const std::string& path, const A& table) {
  detail::write_matrix_market(exec, path, detail::typed(table));
}
template <detail::Table A>
void save_matrix_market(const std::string& path, const A& table) {
  detail::write_matrix_market(detail::instance_for_reading(table), path, detail::typed(table));
}

}  // namespace weft
