// Who owns the allocation of a Kokkos View.
#pragma once

#include <weft/backends/views.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <utility>

namespace weft::detail {

/// All the bytes that were allocated for a View, or for the one that it is a subview of. None if it is unmanaged.
template <class... P>
std::span<std::byte> allocation_of(const Kokkos::View<P...>& view) {
  const auto* const record = view.impl_track().template get_record<void>();
  if (record == nullptr) return {};
  return {static_cast<std::byte*>(record->data()), record->size()};
}

/// What counts the Views of an allocation.
using ViewCount = Kokkos::Impl::SharedAllocationTracker;

template <class... P>
ViewCount count_of(const Kokkos::View<P...>& view) {
  return view.impl_track();
}

/// A count that holds `owner` until its last View is gone.
template <class Owner>
ViewCount count_holding(const std::string& label, Owner owner) {
  struct Holder {
    std::shared_ptr<Owner> held;
    void destroy_shared_allocation() { held.reset(); }
  };
  auto held = std::make_shared<Owner>(std::move(owner));
  auto* const record = Kokkos::Impl::SharedAllocationRecord<Kokkos::HostSpace, Holder>::allocate({}, label, 1);
  record->m_destroy.held = std::move(held);
  ViewCount count;
  count.assign_allocated_record_to_uninitialized(record);
  return count;
}

/// The elements of an unmanaged View, in one that takes part in that count.
template <class Elements>
auto counted(const ViewCount& count, const Elements& elements) {
  using Result =
      Kokkos::View<typename Elements::data_type, typename Elements::array_layout, typename Elements::memory_space>;
  // From Kokkos 5 a View is an mdspan, whose data handle holds the count.
  if constexpr (requires { elements.mapping(); }) {
    return Result(typename Result::data_handle_type(count, elements.data()), elements.mapping());
  } else {
    return Result(count, elements.impl_map());
  }
}

}  // namespace weft::detail
