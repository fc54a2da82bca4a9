// Matrix products, and the functions that orient and index values.
#pragma once

#include <weft/core/tensor.hpp>
#include <weft/ops/detail/trace.hpp>
#include <weft/ops/fuse.hpp>

namespace weft {

/// NumPy's matmul of vectors and matrices. It is fastest with the large matrix on the left: `matmul(X, V)` multiplies
/// each row by a small side matrix, and `matmul(transpose(X), P)` sums over the rows of both.
template <class... A>
requires detail::Takes<2, A...>
constexpr auto matmul(const A&... operands) { return detail::Fused<detail::Matmul>{}(operands...); }

/// Swaps the axes of a matrix. Nothing is copied.
template <detail::Traced X>
constexpr auto transpose(const X& x) {
  return detail::Transpose{}(x);
}

template <class T, int Rank, detail::MemorySpace Space>
Tensor<T, Rank, Space> transpose(const Tensor<T, Rank, Space>& x) {
  return x.transposed();
}

/// A vector with one element for each row: `y[:, None]`.
template <class... A>
requires detail::Takes<1, A...>
constexpr auto per_row(const A&... y) { return detail::Fused<detail::Orient<detail::row_axis>>{}(y...); }

/// A vector with one element for each column: `y[None, :]`.
template <class... A>
requires detail::Takes<1, A...>
constexpr auto per_col(const A&... y) { return detail::Fused<detail::Orient<detail::col_axis>>{}(y...); }

/// The row number of each element of `x`, as a std::int64_t. The elements are not read.
template <class... A>
requires detail::Takes<1, A...>
constexpr auto row_index(const A&... x) { return detail::Fused<detail::Position<detail::row_axis>>{}(x...); }

/// The column number of each element of `x`, or its position if `x` is a vector.
template <class... A>
requires detail::Takes<1, A...>
constexpr auto col_index(const A&... x) { return detail::Fused<detail::Position<detail::col_axis>>{}(x...); }

}  // namespace weft
