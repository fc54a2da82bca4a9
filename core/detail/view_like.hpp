// The arrays that codes hold, each as the Kokkos::View that it stands for. Kokkos's containers are known by their
// members, so that weft's headers need not include theirs.
#pragma once

#include <weft/backends/view_owners.hpp>
#include <weft/backends/views.hpp>

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace weft::detail {

template <class V>
concept KokkosView = Kokkos::is_view<std::remove_cvref_t<V>>::value;

template <class A>
concept OffsetViewLike = requires(const std::remove_cvref_t<A>& array) {
  array.begins();
  { array.view() } -> KokkosView;
};

template <class A>
concept DualViewLike = requires(std::remove_cvref_t<A>& array) {
  { array.view_device() } -> KokkosView;
  { array.view_host() } -> KokkosView;
  array.need_sync_device();
  array.modify_device();
  array.clear_sync_state();
};

/// No ViewLike, since its type does not tell its rank.
template <class A>
concept DynRankViewLike = requires(const std::remove_cvref_t<A>& array) {
  { array.ConstDownCast() } -> KokkosView;
  array.rank();
};

/// What a View can hold and weft can copy as bytes. Kokkos would take a pointer or an array for further axes.
template <class T>
inline constexpr bool is_plain_element =
    std::is_trivially_destructible_v<T> && !std::is_pointer_v<T> && !std::is_array_v<T>;

template <class A>
inline constexpr bool is_std_vector = false;
template <class T, class Allocator>
inline constexpr bool is_std_vector<std::vector<T, Allocator>> = is_plain_element<T> && !std::is_same_v<T, bool>;

template <class A>
inline constexpr bool is_std_span = false;
template <class T, std::size_t N>
inline constexpr bool is_std_span<std::span<T, N>> = is_plain_element<T>;

/// The one ViewLike whose copies do not share its elements, and whose elements are const if it is.
template <class A>
concept StdVector = is_std_vector<std::remove_cvref_t<A>>;

template <class A>
concept StdArray = StdVector<A> || is_std_span<std::remove_cvref_t<A>>;

template <class A>
concept ViewLike = KokkosView<A> || OffsetViewLike<A> || DualViewLike<A> || StdArray<A>;

/// The View of the elements, counted from 0. That of a DualView is its device side, which this does not sync.
template <ViewLike A>
decltype(auto) view_of(A& array) {
  if constexpr (KokkosView<A>) {
    return std::as_const(array);
  } else if constexpr (OffsetViewLike<A>) {
    return array.view();
  } else if constexpr (DualViewLike<A>) {
    return array.view_device();
  } else {
    using T = std::remove_pointer_t<decltype(array.data())>;
    return UnmanagedView<T, 1, Kokkos::LayoutRight, Kokkos::HostSpace>(array.data(), array.size());
  }
}

/// ViewFor<const std::vector<float>&> is an unmanaged Kokkos::View<const float*, ..., Kokkos::HostSpace>.
template <ViewLike A>
using ViewFor = std::remove_cvref_t<decltype(detail::view_of(std::declval<A&>()))>;

template <ViewLike A>
inline constexpr int view_rank = static_cast<int>(ViewFor<A>::traits::rank);

/// What reaches the elements of `array` when it is copied: a std::span for a std::vector, and otherwise itself.
template <class A>
auto alias_of(A& array) {
  if constexpr (StdVector<A>) {
    return std::span(array.data(), array.size());
  } else {
    return array;
  }
}

/// An alias of a named array. A temporary gives up its elements, or its share in them, which moving a View does not
/// ensure.
template <class A>
auto kept(A&& array) {
  if constexpr (std::is_lvalue_reference_v<A>) {
    return detail::alias_of(array);
  } else if constexpr (!std::is_const_v<A> && !StdArray<A> &&
                       (ViewLike<A> || DynRankViewLike<A>)&&std::is_default_constructible_v<A>) {
    return std::exchange(array, A());
  } else {
    return std::forward<A>(array);
  }
}

/// Whether the elements end with this array. Unmanaged Views, and those that a kernel has captured, own nothing.
template <class A>
requires ViewLike<A> || DynRankViewLike<A>
bool is_sole_owner([[maybe_unused]] const A& array) {
  // A View that is not counted still tells the count of those that are.
  if constexpr (StdArray<A>) {
    return StdVector<A>;
  } else if constexpr (DynRankViewLike<A>) {
    return array.use_count() == 1 && A(array).use_count() == 2;
  } else if (allocation_of(view_of(array)).empty()) {
    return false;
  } else if constexpr (DualViewLike<A>) {
    // The two sides may be one allocation. These copies count too.
    const auto device = array.view_device();
    const auto host = array.view_host();
    return device.use_count() == (device.data() == host.data() && host.use_count() > 0 ? 4 : 2);
  } else if constexpr (OffsetViewLike<A>) {
    return array.view().use_count() == 2;
  } else {
    return array.use_count() == 1;
  }
}

}  // namespace weft::detail
