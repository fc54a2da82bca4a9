// A strided run of elements that belong to someone else.
#pragma once

#include <weft/backends/fail.hpp>
#include <weft/backends/spaces.hpp>
#include <weft/backends/views.hpp>
#include <weft/core/detail/foreign.hpp>
#include <weft/core/range.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft {
namespace detail {

/// `double` is the MutableOf `const double`.
template <class U, class T>
concept MutableOf = std::is_same_v<const U, T> && !std::is_const_v<U>;

/// Stands for a Kokkos::View in `Space`, whose elements may be used as T.
template <class A, class T, class Space>
concept ViewOf = ViewLike<A> && std::is_same_v<typename ViewFor<A>::memory_space, Space> &&
    (std::is_same_v<typename ViewFor<A>::value_type, T> || MutableOf<typename ViewFor<A>::value_type, T>);

template <class A, class T, class Space>
concept VectorViewOf = ViewOf<A, T, Space> &&(view_rank<A> == 1);

template <class View>
KOKKOS_FUNCTION Index first_stride(const View& view) {
  if constexpr (KokkosView<View>) {
    return static_cast<Index>(view.stride(0));
  } else {
    return first_stride(view.view());
  }
}

/// U, and const if T is.
template <class U, class T>
using ConstLike = std::conditional_t<std::is_const_v<T>, const U, U>;

[[noreturn]] void refuse_view_index(Index i, Index size);
[[noreturn]] void refuse_view_on_host(const char* space);
[[noreturn]] void refuse_view_range(Range range, Index size);
[[noreturn]] void refuse_view_layout(Index size, Index stride);
[[noreturn]] void refuse_reinterpretation(std::uintptr_t address, Index size, Index stride, Index old_bytes,
                                          Index new_bytes, Index alignment);

}  // namespace detail

/// Element `i` is `data[i * stride]`, and the stride may be negative or 0. Copy it into kernels by value.
/// A failed check throws on the host, and aborts the kernel on a GPU.
template <class T, detail::MemorySpace Space = detail::DefaultMemorySpace>
class PointerView {
 public:
  /// The type of an element.
  using value_type = T;
  /// Where the elements are.
  using memory_space = Space;

  PointerView() = default;

  KOKKOS_FUNCTION constexpr PointerView(T* data, Index size, Index stride = 1)
      : data_(data), size_(size), stride_(stride) {}

  /// A view of constant elements from one of mutable elements.
  template <detail::MutableOf<T> U>
  KOKKOS_FUNCTION constexpr PointerView(const PointerView<U, Space>& other)
      : PointerView(other.data(), other.size(), other.stride()) {}

  /// The elements of a Kokkos::View or an OffsetView, which is not kept alive.
  template <detail::VectorViewOf<T, Space> View>
  requires detail::KokkosView<View> || detail::OffsetViewLike<View> KOKKOS_FUNCTION PointerView(const View& view)
      : PointerView(view.data(), static_cast<Index>(view.extent(0)), detail::first_stride(view)) {}

  /// Those of a std::span or a named std::vector.
  template <detail::VectorViewOf<T, Space> Values>
  requires detail::StdArray<Values> PointerView(Values&& values)
      : PointerView(values.data(), static_cast<Index>(values.size())) {
    static_assert(std::is_lvalue_reference_v<Values> || !detail::StdVector<Values>,
                  "weft::PointerView: a temporary std::vector would be gone before its view; give it a name");
  }

  /// The device side of a DualView. It is synced now and, unless T is const, marked as modified. Host only.
  template <detail::VectorViewOf<T, Space> Dual>
  requires detail::DualViewLike<Dual>
  explicit PointerView(const Dual& dual) : PointerView(dual.view_device()) {
    if (size_ == 0) return;
    if (!std::is_const_v<T>) detail::require_markable("weft::PointerView", detail::dual_link_of(dual));
    detail::acquire_dual(detail::dual_link_of(dual), typename Space::execution_space(), !std::is_const_v<T>);
  }

  /// Not checked.
  KOKKOS_FUNCTION constexpr T& operator[](Index i) const { return data_[i * stride_]; }

  /// Checks the index, and on the host that the memory is within reach.
  KOKKOS_FUNCTION T& at(Index i) const {
    if (i < 0 || i >= size_) WEFT_FAIL("weft::PointerView::at: bad index", detail::refuse_view_index(i, size_));
    if (WEFT_ON_HOST && !detail::can_access<Kokkos::DefaultHostExecutionSpace, Space>) {
      WEFT_FAIL("weft::PointerView::at: memory out of reach", detail::refuse_view_on_host(Space::name()));
    }
    return (*this)[i];
  }

  /// The address of element 0.
  KOKKOS_FUNCTION constexpr T* data() const { return data_; }
  /// The number of elements.
  KOKKOS_FUNCTION constexpr Index size() const { return size_; }
  /// In elements.
  KOKKOS_FUNCTION constexpr Index stride() const { return stride_; }

  /// A view of those elements. The range is checked.
  KOKKOS_FUNCTION PointerView slice(Range range) const {
    const Index count = detail::count_within(range, size_);
    if (count < 0) WEFT_FAIL("weft::PointerView::slice: bad range", detail::refuse_view_range(range, size_));
    return {count > 0 ? data_ + range.begin * stride_ : data_, count, count > 1 ? stride_ * range.step : stride_};
  }

  /// A view of the elements from the last to the first.
  KOKKOS_FUNCTION constexpr PointerView reversed() const {
    return size_ > 1 ? PointerView(data_ + (size_ - 1) * stride_, size_, -stride_) : *this;
  }

  /// The same memory as elements of type U, such as std::byte. It must be aligned for U and hold a whole number of
  /// them, and be contiguous unless U has the size of T. C++'s aliasing rules still apply.
  template <class U>
  KOKKOS_FUNCTION PointerView<detail::ConstLike<U, T>, Space> reinterpret() const {
    constexpr auto old_bytes = static_cast<Index>(sizeof(T));
    constexpr auto new_bytes = static_cast<Index>(sizeof(U));
    const auto address = reinterpret_cast<std::uintptr_t>(data_);
    if (address % alignof(U) != 0 || size_ * old_bytes % new_bytes != 0 || (old_bytes != new_bytes && !contiguous())) {
      WEFT_FAIL("weft::PointerView::reinterpret: bad alignment, size or stride",
                detail::refuse_reinterpretation(address, size_, stride_, old_bytes, new_bytes, alignof(U)));
    }
    return {reinterpret_cast<detail::ConstLike<U, T>*>(data_), size_ * old_bytes / new_bytes,
            old_bytes == new_bytes ? stride_ : 1};
  }

  /// An unmanaged Kokkos::View: strided, or in a named layout, which needs contiguous elements. Host only.
  template <detail::ViewLayout Layout = Kokkos::LayoutStride>
  detail::UnmanagedView<T, 1, Layout, Space> view() const {
    if (size_ < 0 || (!std::is_same_v<Layout, Kokkos::LayoutStride> && !contiguous())) {
      detail::refuse_view_layout(size_, stride_);
    }
    return detail::unmanaged_view<T, 1, Layout, Space>(data_, {size_}, {stride_});
  }

 private:
  KOKKOS_FUNCTION constexpr bool contiguous() const { return stride_ == 1 || size_ <= 1; }

  T* data_ = nullptr;
  Index size_ = 0;
  Index stride_ = 1;
};

template <detail::ViewLike A>
PointerView(A&&) -> PointerView<typename detail::ViewFor<A>::value_type, typename detail::ViewFor<A>::memory_space>;

}  // namespace weft
