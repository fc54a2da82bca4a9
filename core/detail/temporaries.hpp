// A write to a temporary that alone owns its elements would be lost, so it is an error. Whatever writes an operand
// takes it by forwarding reference and asks here, and whatever makes a view of a temporary takes its share over.
#pragma once

#include <weft/core/detail/operand.hpp>
#include <weft/core/wrap.hpp>

#include <type_traits>
#include <utility>

namespace weft::detail {

/// Throws Error if `target` is such a temporary, or a DualView that a write would lose other changes to.
template <Operand A>
void require_lasting([[maybe_unused]] const char* operation, [[maybe_unused]] A&& target) {
  if constexpr (DualViewLike<A>) require_markable(operation, dual_link_of(target));
  if constexpr (HasHandle<A>) HandleAccess::of(target).require_markable(operation);
  if constexpr (std::is_lvalue_reference_v<A>) {
    return;
  } else if constexpr (ViewLike<A>) {
    static_assert(!StdVector<A>, "weft: what is written to a temporary std::vector would be lost; give it a name");
    if (is_sole_owner(target)) throw_lost_write(operation, describe(target));
  } else if constexpr (HasHandle<A>) {
    HandleAccess::of(target).require_other_owner(operation);
  }
}

/// Nothing but a tensor can share in the elements of such a temporary.
template <class A>
concept TemporaryVector = StdVector<A> && !std::is_lvalue_reference_v<A>;

/// A share in the elements of `x`, which if it is a temporary then holds none any more.
template <class A>
auto taken_over(A&& x) {
  if constexpr (TemporaryVector<A>) {
    return weft::wrap(std::forward<A>(x));
  } else {
    return detail::kept(std::forward<A>(x));
  }
}

}  // namespace weft::detail
