// Matrix products, and the functions that orient, index, cut and join values.
#pragma once

#include <weft/backends/view_owners.hpp>
#include <weft/core/detail/distributed.hpp>
#include <weft/core/detail/temporaries.hpp>
#include <weft/core/tensor.hpp>
#include <weft/core/wrap.hpp>
#include <weft/ops/call/on_axes.hpp>
#include <weft/ops/fuse.hpp>
#include <weft/ops/trace/axes.hpp>
#include <weft/ops/trace/matmul.hpp>
#include <weft/ops/trace/parts.hpp>

#include <algorithm>
#include <type_traits>
#include <utility>

namespace weft {
namespace detail {

/// A View of the memory of `x`, whose extents and strides have each been through `change`. It keeps a View alive.
template <int Rank, Operand X, class Change>
auto view_with(const X& x, Change change) {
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

/// Whose axes can be rearranged without a copy.
template <class X>
concept Rearrangeable = Operand<X> ||
    (is_distributed<std::remove_cvref_t<X>>&& Operand<decltype(std::declval<X>().block)>);

/// A tensor that shares the elements of `x`, and its mark.
template <Rearrangeable X>
auto tensor_of(X&& x) {
  if constexpr (is_distributed<std::remove_cvref_t<X>>) {
    Mark mark = x.mark;
    return marked<CutAxis::first>(tensor_of(std::forward<X>(x).local()), std::move(mark));
  } else if constexpr (Markable<X>) {
    return std::remove_cvref_t<X>(std::forward<X>(x));
  } else if constexpr (HasHandle<X>) {
    using Traits = OperandTraits<X>;
    return Tensor<typename Traits::value_type, Traits::rank, typename Traits::memory_space>(std::forward<X>(x));
  } else if constexpr (ViewLike<X>) {
    return weft::wrap(std::forward<X>(x));
  } else {
    return weft::wrap(view_with<OperandTraits<X>::rank>(x, [](Dimensions&) {}));
  }
}

template <int Rank, std::size_t Count>
constexpr void require_permutation() {
  static_assert(Count == Rank, "weft::permute: name each axis once");
}

template <int Rank>
constexpr void require_spare_axis() {
  static_assert(Rank < max_rank, "weft::expand_dims: an array has at most 6 axes");
}

template <int Along>
struct IndexAlong {
  template <class X>
  constexpr auto operator()(const X& x) const {
    static_assert(Along != rows_axis || Facts<X>::rank == 2, "weft::row_index takes a matrix");
    static_assert(Along != last_axis || Facts<X>::rank > 0, "weft::col_index takes no scalar");
    return Position{}(only(Along), x);
  }
};

}  // namespace detail

/// NumPy's matmul. Stacks of matrices broadcast. It is fastest with the large matrix on the left: `matmul(X,
/// V)` multiplies each row by a small side matrix, and `matmul(transpose(X), P)` sums over the rows of both.
template <class... A>
requires detail::Takes<2, A...>
constexpr auto matmul(const A&... operands) { return detail::Fused<detail::Matmul>{}(operands...); }

// Outside a program, these two give a Tensor that is a view of the elements.

/// Axis `i` of the result is axis `order[i]` of `x`.
template <detail::Traced X, std::size_t Count>
constexpr auto permute(const X& x, const Axes<Count>& order) {
  detail::require_permutation<detail::Facts<X>::rank, Count>();
  return detail::permuted(x, order);
}

template <detail::Rearrangeable X, std::size_t Count>
auto permute(X&& x, const Axes<Count>& order) {
  auto whole = detail::tensor_of(std::forward<X>(x));
  constexpr int rank = detail::OperandTraits<decltype(whole)>::rank;
  detail::require_permutation<rank, Count>();
  detail::checked_axes("weft::permute", detail::describe(whole), order.numbers, rank);
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return std::move(whole).permute(((order.numbers[I % Count] + rank) % rank)...);
  }
  (std::make_index_sequence<rank>{});
}

/// `x` with a new axis of extent 1, which is that one of the result's.
template <detail::Traced X>
constexpr auto expand_dims(const X& x, Axis axis) {
  constexpr int rank = detail::Facts<X>::rank;
  detail::require_spare_axis<rank>();
  if constexpr (rank < detail::max_rank) {
    return detail::with_axis(x, detail::highest_of(detail::axes_named(*x.graph, detail::numbers_in(axis), rank + 1)));
  } else {
    return x;
  }
}

template <detail::Rearrangeable X>
auto expand_dims(X&& x, Axis axis) {
  auto whole = detail::tensor_of(std::forward<X>(x));
  constexpr int rank = detail::OperandTraits<decltype(whole)>::rank;
  detail::require_spare_axis<rank>();
  const detail::Array array = detail::describe(whole);
  const int added =
      detail::highest_of(detail::checked_axes("weft::expand_dims", array, detail::numbers_in(axis), rank + 1)) -
      (detail::last_axis - rank);
  const detail::Mark mark = detail::mark_of(whole);
  using Traits = detail::OperandTraits<decltype(whole)>;
  Tensor<typename Traits::value_type, rank, typename Traits::memory_space> block = std::move(whole);
  auto view = [&]<int... I>(std::integer_sequence<int, I...>) {
    return std::move(block).reshape((I == added ? 1 : array.extents[I - (I > added ? 1 : 0)])...);
  }
  (std::make_integer_sequence<int, std::min(rank + 1, detail::max_rank)>{});
  return detail::marked<(detail::Markable<X> ? detail::CutAxis::any : detail::CutAxis::none)>(
      std::move(view), mark.on_axis(mark.axis() + (mark.axis() >= added ? 1 : 0)));
}

// The next three give views too, which share in the ownership of the elements: a Tensor of a tensor, a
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
    return detail::view_with<rank>(detail::taken_over(std::forward<X>(x)),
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
    return detail::view_with<2>(detail::taken_over(std::forward<Y>(y)), [](detail::Dimensions& axes) { axes[1] = 1; });
  }
}

/// A vector with one element for each column: `y[None, :]`.
template <class Y>
requires detail::Traced<std::remove_cvref_t<Y>> || detail::Operand<Y>
constexpr auto per_col(Y&& y) { return weft::transpose(weft::per_row(std::forward<Y>(y))); }

/// The extent of an axis. In a program it is a host integer, as bounds must be. Of a distributed axis it counts all
/// ranks' rows, so that all must call it. Write the `weft::`, or `using namespace std` would make it std::extent.
template <detail::Traced X>
constexpr auto extent(const X& x, Index axis) {
  return detail::length_of(x, detail::axes_named(*x.graph, {&axis, 1}, detail::Facts<X>::rank));
}

template <detail::AnyArray X>
Index extent(const X& x, Index axis) {
  const detail::Array array = detail::ArgumentKind<X>::describe(x).array;
  const int named = detail::highest_of(detail::checked_axes("weft::extent", array, {&axis, 1}, array.rank)) -
                    (detail::max_rank - array.rank);
  const detail::Mark mark = detail::mark_of(x);
  return detail::sum_over_ranks(mark.axis() == named ? mark.ranks() : nullptr, [&] {
    if constexpr (detail::SparseOperand<X>)
      return array.extents[detail::SparseTraits<X>::transposed ? 1 - named : named];
    return array.extents[named];
  });
}

/// `position(x, axis)` is each element's index on that axis, as a std::int64_t. The elements are not read.
template <class... A>
requires detail::TakesAxis<1, A...>
constexpr auto position(const A&... arguments) {
  return detail::on_axes<detail::Position>("weft::position", arguments...);
}

/// Each element's row number in a matrix.
template <class... A>
requires detail::Takes<1, A...>
constexpr auto row_index(const A&... x) { return detail::Fused<detail::IndexAlong<detail::rows_axis>>{}(x...); }

/// Each element's index on the last axis.
template <class... A>
requires detail::Takes<1, A...>
constexpr auto col_index(const A&... x) { return detail::Fused<detail::IndexAlong<detail::last_axis>>{}(x...); }

/// `weft::slice(x, Axis{1}, first, last)` is `x[:, first:last]`, but bounds outside the axis are a RangeError. They are
/// literals, host integers, or integer functions of those. Outside a program it copies; Tensor::slice gives a view.
template <class... A>
requires detail::TakesAxis<3, A...>
constexpr auto slice(const A&... arguments) {
  return detail::on_axes<detail::Slice<false>>("weft::slice", arguments...);
}

/// `columns(x, first, last)` is `weft::slice` on the last axis.
template <class... A>
requires detail::Takes<3, A...>
constexpr auto columns(const A&... arguments) {
  return detail::Fused<detail::OnAxes<detail::Slice<true>, detail::the_columns>>{}(arguments...);
}

/// `concatenate(axis, parts...)` joins arrays of one rank. A scalar among them is one layer.
template <class... A>
requires detail::TakesAxis < detail::operand_count<A...>
- 1, A... > constexpr auto concatenate(const A&... arguments) {
  return detail::on_axes<detail::Concatenate<false>>("weft::concatenate", arguments...);
}

/// `concatenate` on the last axis. A scalar is one column.
template <class... A>
requires detail::Takes<detail::operand_count<A...>, A...>
constexpr auto hstack(const A&... parts) {
  return detail::Fused<detail::OnAxes<detail::Concatenate<true>, detail::the_columns>>{}(parts...);
}

/// `take_along_row(x, indices)` is NumPy's take_along_axis on the last axis; negative indices count from the end.
/// Unless they come straight from row_argmin or row_argmax, the call waits to check them, and may throw RangeError.
template <class... A>
requires detail::Takes<2, A...>
constexpr auto take_along_row(const A&... arguments) { return detail::Fused<detail::TakeAlongRow>{}(arguments...); }

}  // namespace weft
