// Tensors on the arrays that a code already has. Nothing is copied.
#pragma once

#include <weft/core/detail/any_extent.hpp>
#include <weft/core/detail/foreign.hpp>
#include <weft/core/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>

namespace weft {
namespace detail {

template <class T, int Rank, class Space>
Tensor<T, Rank, Space> tensor_on(std::string label, const Array& array, std::shared_ptr<const ViewShare> owner) {
  return HandleAccess::wrap<Tensor<T, Rank, Space>>(
      Handle::around("weft::wrap", std::move(label), array, kind_like<Space>(), default_mirror(), std::move(owner)));
}

/// Throws ShapeError unless the two are equal.
void require_dynamic_rank(const std::string& label, int rank, int wanted);

}  // namespace detail

/// A tensor on a View of any layout, on an OffsetView, which it counts from its first element, or on the device side of
/// a DualView, which each access syncs and each write marks as modified. It keeps these alive, and takes over a
/// temporary std::vector. A named std::vector, and the memory of a std::span or an unmanaged View, must outlive it.
template <detail::ViewLike A>
auto wrap(A&& array) {
  constexpr bool fits = detail::view_rank<A> <= detail::max_rank;
  static_assert(fits, "weft::wrap: a tensor has at most 6 axes; wrap a subview");
  using View = detail::ViewFor<A>;
  if constexpr (fits) {
    auto share = detail::share_of(std::forward<A>(array));
    const detail::Array elements = detail::array_of(share->array);
    return detail::tensor_on<typename View::value_type, detail::view_rank<A>, typename View::memory_space>(
        elements.view_label.text(), elements, std::move(share));
  } else {
    return Tensor<typename View::value_type, detail::max_rank, typename View::memory_space>();
  }
}

/// `wrap<2>(array)` is a tensor on a DynRankView, which it keeps alive. Throws ShapeError if that has another rank.
template <int Rank = -1, detail::DynRankViewLike A>
auto wrap(A&& array) {
  static_assert(Rank >= 0 && Rank <= detail::max_rank,
                "weft::wrap: name the rank of a DynRankView, from 0 to 6, as in weft::wrap<2>(view)");
  constexpr int rank = std::clamp(Rank, 0, detail::max_rank);
  using View = std::remove_cvref_t<A>;
  std::string label = array.label();
  detail::require_dynamic_rank(label, static_cast<int>(array.rank()), rank);
  std::size_t strides[9] = {};  // Kokkos gives those of all its 8 axes, and the span.
  array.stride(strides);
  detail::Array elements = detail::array_at(array.data(), rank);
  for (int axis = 0; axis != rank; ++axis) {
    elements.extents[axis] = static_cast<Index>(array.extent(axis));
    elements.strides[axis] = static_cast<Index>(strides[axis]);
  }
  return detail::tensor_on<typename View::value_type, rank, typename View::memory_space>(
      std::move(label), elements, detail::share_of(std::forward<A>(array)));
}

/// `wrap(pointer, {m, n})` is a tensor on contiguous memory that outlives it: the host's, unless a space is named.
/// Throws ShapeError for a negative extent, and for a null pointer to any elements.
template <detail::MemorySpace Space = Kokkos::HostSpace, detail::Element T, int Rank>
Tensor<T, Rank, Space> wrap(T* data, const detail::AnyExtent (&shape)[Rank], Order order = Order::row_major) {
  const char* const label = "weft::wrap";
  detail::Blueprint blueprint{detail::kind_like<Space>(), sizeof(T), Rank, {}, order};
  for (int axis = 0; axis < Rank; ++axis) blueprint.extents[axis] = shape[axis].value;
  detail::Array elements = detail::lay_out("weft::wrap", label, blueprint);
  elements.data = detail::array_at(data, Rank).data;
  return detail::tensor_on<T, Rank, Space>(label, elements, nullptr);
}

}  // namespace weft
