// What the calls that read give on a temporary Buffer or CsrMatrix.
#pragma once

#include <weft/backends/view_owners.hpp>
#include <weft/core/pointer_view.hpp>

namespace weft::detail {

/// A PointerView that may keep its elements alive, as a Kokkos::View does. So do the views that it gives.
template <class T, class Space>
class OwningView : public PointerView<T, Space> {
  using Elements = PointerView<T, Space>;

 public:
  OwningView() = default;
  KOKKOS_FUNCTION OwningView(const Elements& elements) : Elements(elements) {}
  KOKKOS_FUNCTION OwningView(const Elements& elements, const ViewCount& count) : Elements(elements), count_(count) {}

  KOKKOS_FUNCTION OwningView slice(Range range) const { return {Elements::slice(range), count_}; }
  KOKKOS_FUNCTION OwningView reversed() const { return {Elements::reversed(), count_}; }

  template <class U>
  KOKKOS_FUNCTION OwningView<ConstLike<U, T>, Space> reinterpret() const {
    return {Elements::template reinterpret<U>(), count_};
  }

  template <ViewLayout Layout = Kokkos::LayoutStride>
  auto view() const {
    return counted(count_, Elements::template view<Layout>());
  }

 private:
  ViewCount count_;
};

}  // namespace weft::detail
