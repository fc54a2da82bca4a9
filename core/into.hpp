// Names the existing arrays that an operation writes its results to.
#pragma once

#include <weft/core/detail/operand.hpp>
#include <weft/core/detail/temporaries.hpp>

#include <tuple>
#include <type_traits>
#include <utility>

namespace weft {
namespace detail {

template <class... A>
struct Into {
  std::tuple<A...> targets;
};

template <class A>
inline constexpr bool is_into = false;
template <class... A>
inline constexpr bool is_into<Into<A...>> = true;

}  // namespace detail

/// One target for each result, in order: `softmax(weft::into(Y), X)`. A temporary will do if it shares its
/// elements, as a slice does; one that alone owns them is an Error.
template <detail::Operand... A>
auto into(A&&... targets) {
  static_assert((!std::is_const_v<typename detail::OperandTraits<A>::value_type> && ...),
                "weft::into: const elements cannot be written");
  (detail::require_lasting("weft::into", std::forward<A>(targets)), ...);
  return detail::Into<decltype(detail::alias_of(targets))...>{{detail::alias_of(targets)...}};
}

}  // namespace weft
