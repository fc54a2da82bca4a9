// A write to a temporary that alone owns its elements would be lost, so it is an error. Whatever writes an operand
// takes it by forwarding reference and asks here, and whatever makes a view of a temporary takes its share over.
#pragma once

#include <weft/backends/view_owners.hpp>
#include <weft/core/detail/operand.hpp>

#include <type_traits>
#include <utility>

namespace weft::detail {

/// Throws Error if `target` is such a temporary.
template <Operand A>
void require_lasting([[maybe_unused]] const char* operation, [[maybe_unused]] A&& target) {
  if constexpr (std::is_lvalue_reference_v<A>) {
    return;
  } else if constexpr (ViewOperand<std::remove_const_t<A>>) {
    if (is_sole_owner(target)) throw_lost_write(operation, describe(target));
  } else if constexpr (HasHandle<A>) {
    HandleAccess::of(target).require_other_owner(operation);
  }
}

/// A copy of `x`, which if it is a temporary then holds no share any more. Moving a View does not ensure that.
template <class A>
std::remove_cvref_t<A> taken_over(A&& x) {
  if constexpr (std::is_same_v<A, std::remove_cvref_t<A>> && Kokkos::is_view<A>::value) {
    return std::exchange(x, A());
  } else {
    return std::forward<A>(x);
  }
}

}  // namespace weft::detail
