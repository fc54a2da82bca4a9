// Sparse matrices from Matrix Market files.
#pragma once

#include <weft/core/csr_matrix.hpp>

#include <cstdint>
#include <string>

namespace weft {
namespace detail {

template <class T>
concept MatrixMarketElement = NumericElement<T> &&
    (element_type_of<T>() >= ElementType::float32 || element_type_of<T>() == ElementType::int32 ||
     element_type_of<T>() == ElementType::int64);

Csr read_matrix_market(const Stream& stream, const CsrType& type, const std::string& path);

}  // namespace detail

/// Reads a coordinate or array file of any field and symmetry, as float, double, a complex type or a signed integer of
/// 32 or 64 bits. Entries in one place add up. Throws FileError, with the line, for a malformed file and for a value
/// that the type cannot hold.
template <detail::MatrixMarketElement T, detail::CsrIndex Column = std::int32_t,
          detail::MemorySpace Space = detail::DefaultMemorySpace>
CsrMatrix<T, Column, Space> load_matrix_market(const std::string& path) {
  using Matrix = CsrMatrix<T, Column, Space>;
  return detail::CsrAccess::wrap<Matrix>(
      detail::read_matrix_market(typename Space::execution_space(), detail::CsrAccess::type_of<Matrix>, path));
}

}  // namespace weft
