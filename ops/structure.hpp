// Matrix products, and the functions that orient, index, cut and join values.
#pragma once

#include <weft/backends/view_owners.hpp>
#include <weft/core/detail/distributed.hpp>
#include <weft/core/detail/temporaries.hpp>
#include <weft/core/tensor.hpp>
#include <weft/ops/fuse.hpp>
#include <weft/ops/trace/axes.hpp>
#include <weft/ops/trace/columns.hpp>
#include <weft/ops/trace/matmul.hpp>

#include <algorithm>
#include <type_traits>
#include <utility>

namespace weft {
namespace detail {

/// A View of the memory of `x`, whose extents and strides have each been through `change`. It keeps a View alive.
template <int Rank, Operand X, class Change>
auto rearranged(const X& x, Change change) {
  using T = typename OperandTraits<X>::value_type;
  Array array = describe(x);
  change(array.extents);
  change(array.strides);
  auto elements = unmanaged_view<T, Rank, Kokkos::LayoutStride, typename OperandTraits<X>::memory_space>(
      reinterpret_cast<T*>(array.data), array.extents, array.strides);
  if constexpr (ViewOperand<X> && !StdArray<X>) {
    return counted(count_of(view_of(x)), elements);
  } else {
    return elements;
  }
}

/// A View of one of these would not sync the first, nor keep the second alive.
template <class X>
concept NeedsTensor = DualViewLike<X> || TemporaryVector<X>;

}  // namespace detail

/// NumPy's matmul, with a vector or a matrix on the right. It is fastest with the large matrix on the left: `matmul(X,
/// V)` multiplies each row by a small side matrix, and `matmul(transpose(X), P)` sums over the rows of both.
template <class... A>
requires detail::Takes<2, A...>
constexpr auto matmul(const A&... operands) { return detail::Fused<detail::Matmul>{}(operands...); }

// Outside a program, the next three give views, which share in the ownership of the elements: a Tensor of a tensor, a
// buffer, a DualView or a temporary std::vector, and otherwise a View.

/// Reverses the axes.
template <detail::Traced X>
constexpr auto transpose(const X& x) {
  return detail::Transpose{}(x);
}

template <detail::Operand X>
auto transpose(X&& x) {
  constexpr int rank = detail::OperandTraits<X>::rank;
  if constexpr (rank < 2) {
    return detail::taken_over(std::forward<X>(x));
  } else if constexpr (detail::HasHandle<X>) {
    return std::forward<X>(x).transposed();
  } else if constexpr (detail::NeedsTensor<X>) {
    return weft::wrap(std::forward<X>(x)).transposed();
  } else {
    return detail::rearranged<rank>(detail::taken_over(std::forward<X>(x)),
                                    [](detail::Dimensions& axes) { std::reverse(axes.begin(), axes.begin() + rank); });
  }
}

/// Of a CsrMatrix, a share that programs and their functions take.
template <detail::SparseOperand X>
auto transpose(const X& x) {
  if constexpr (detail::SparseTraits<X>::transposed) {
    return x.matrix;
  } else {
    return detail::TransposedCsr<X>{x};
  }
}

/// A vector with one element for each row: `y[:, None]`.
template <detail::Traced Y>
constexpr auto per_row(const Y& y) {
  static_assert(detail::Facts<Y>::rank == 1, "weft::per_row and weft::per_col take a vector");
  return detail::with_last_axis(y);
}

template <detail::Operand Y>
auto per_row(Y&& y) {
  using Traits = detail::OperandTraits<Y>;
  using Share = Tensor<typename Traits::value_type, 1, typename Traits::memory_space>;
  static_assert(Traits::rank == 1, "weft::per_row and weft::per_col take a vector");
  if constexpr (detail::HasHandle<Y>) {
    const Index size = y.size();
    const detail::Mark mark = detail::mark_of(y);
    return detail::marked<detail::cut_axis_of<std::remove_cvref_t<Y>>>(Share(std::forward<Y>(y)).reshape(size, 1),
                                                                       mark);
  } else if constexpr (detail::NeedsTensor<Y>) {
    return weft::per_row(weft::wrap(std::forward<Y>(y)));
  } else {
    return detail::rearranged<2>(detail::taken_over(std::forward<Y>(y)), [](detail::Dimensions& axes) { axes[1] = 1; });
  }
}

/// A vector with one element for each column: `y[None, :]`.
template <class Y>
requires detail::Traced<std::remove_cvref_t<Y>> || detail::Operand<Y>
constexpr auto per_col(Y&& y) { return weft::transpose(weft::per_row(std::forward<Y>(y))); }

/// The row number of each element of `x`, as a std::int64_t. The elements are not read.
template <class... A>
requires detail::Takes<1, A...>
constexpr auto row_index(const A&... x) { return detail::Fused<detail::Position<detail::Counting::rows>>{}(x...); }

/// The column number of each element of `x`, or its position if `x` is a vector.
template <class... A>
requires detail::Takes<1, A...>
constexpr auto col_index(const A&... x) { return detail::Fused<detail::Position<detail::Counting::columns>>{}(x...); }

/// `columns(x, first, last)` is `x[..., first:last]`, but bounds outside the row are a RangeError. They are literals,
/// host integers, or sums, differences and products of those. Outside a program it copies; Tensor::slice gives a view.
template <class... A>
requires detail::Takes<3, A...>
constexpr auto columns(const A&... arguments) { return detail::Fused<detail::Columns>{}(arguments...); }

/// Joins arrays of one rank along their last axis. A scalar among them is one column.
template <class... A>
requires detail::Takes<detail::operand_count<A...>, A...>
constexpr auto hstack(const A&... parts) { return detail::Fused<detail::Hstack>{}(parts...); }

/// `take_along_row(x, indices)` is NumPy's take_along_axis on the last axis; negative indices count from the end.
/// Unless they come straight from row_argmin or row_argmax, the call waits to check them, and may throw RangeError.
template <class... A>
requires detail::Takes<2, A...>
constexpr auto take_along_row(const A&... arguments) { return detail::Fused<detail::TakeAlongRow>{}(arguments...); }

}  // namespace weft
