// Kokkos Views, handled in ways that Kokkos 3.4 and 4 both accept.
#pragma once

#include <weft/backends/copy.hpp>
#include <weft/backends/spaces.hpp>

#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

namespace weft::detail {

/// Finds a View's label later, without copying it now. Good for as long as the View's allocation.
class ViewLabel {
 public:
  ViewLabel() = default;

  template <class... P>
  explicit ViewLabel(const Kokkos::View<P...>& view) : record_(view.impl_track().template get_record<void>()) {}

  /// For an array that is no View.
  explicit ViewLabel(const char* literal) : literal_(literal) {}

  /// Empty for an unmanaged View.
  std::string text() const { return record_ != nullptr ? record_->get_label() : std::string(literal_); }

 private:
  const Kokkos::Impl::SharedAllocationRecord<void, void>* record_ = nullptr;
  const char* literal_ = "";
};

/// Whether the elements fill a run of memory, in any order of the axes. Kokkos's own test goes only by the span.
template <class View>
bool is_gapless(const View& view) {
  constexpr int rank = static_cast<int>(View::traits::rank);
  if constexpr (rank > 0) {
    for (std::size_t filled = 1; filled < view.size();) {
      int axis = 0;
      while (axis < rank && (view.extent(axis) == 1 || view.stride(axis) != filled)) ++axis;
      if (axis == rank) return false;
      filled *= view.extent(axis);
    }
  }
  return true;
}

/// Spells a rank as Kokkos does: ViewData<float, 2>::type is float**.
template <class T, int Rank>
struct ViewData : ViewData<T*, Rank - 1> {};
template <class T>
struct ViewData<T, 0> : std::type_identity<T> {};

template <class L>
concept ViewLayout = std::is_same_v<L, Kokkos::LayoutStride> || std::is_same_v<L, Kokkos::LayoutRight> ||
    std::is_same_v<L, Kokkos::LayoutLeft>;

template <class T, int Rank, ViewLayout Layout, class Space>
using UnmanagedView =
    Kokkos::View<typename ViewData<T, Rank>::type, Layout, Space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

/// A View of existing elements. Only LayoutStride looks at the strides.
template <class T, int Rank, ViewLayout Layout, class Space>
UnmanagedView<T, Rank, Layout, Space> unmanaged_view(T* data, const Dimensions& extents,
                                                     [[maybe_unused]] const Dimensions& strides) {
  Layout layout;
  for (int axis = 0; axis != Rank; ++axis) {
    layout.dimension[axis] = static_cast<std::size_t>(extents[axis]);
    if constexpr (std::is_same_v<Layout, Kokkos::LayoutStride>) {
      layout.stride[axis] = static_cast<std::size_t>(strides[axis]);
    }
  }
  return UnmanagedView<T, Rank, Layout, Space>(data, layout);
}

}  // namespace weft::detail
