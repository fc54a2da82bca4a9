// Who owns the allocation of a Kokkos View.
#pragma once

#include <weft/backends/views.hpp>

#include <type_traits>

namespace weft::detail {

/// Whether the allocation ends with this View. Unmanaged Views, and those that a kernel has captured, own nothing.
template <class... P>
bool is_sole_owner(const Kokkos::View<P...>& view) {
  const auto* const record = view.impl_track().template get_record<void>();
  return record != nullptr && record->use_count() == 1;
}

/// The elements of an unmanaged View, in one that keeps alive what `owner` does.
template <class Elements, class... P>
auto owned_with(const Kokkos::View<P...>& owner, const Elements& elements) {
  using Result =
      Kokkos::View<typename Elements::data_type, typename Elements::array_layout, typename Elements::memory_space>;
  // From Kokkos 5 a View is an mdspan, whose data handle holds the count.
  if constexpr (requires { elements.mapping(); }) {
    return Result(typename Result::data_handle_type(owner.impl_track(), elements.data()), elements.mapping());
  } else {
    return Result(owner.impl_track(), elements.impl_map());
  }
}

}  // namespace weft::detail
