// Operations of the user's own. A functor is a struct at namespace scope with a const KOKKOS_FUNCTION call operator. It
// sees 16-bit floats as float, and complex numbers as Kokkos::complex. One with state is an argument of the call.
#pragma once

#include <weft/ops/call/on_axes.hpp>
#include <weft/ops/fuse.hpp>
#include <weft/ops/trace/functors.hpp>

#include <tuple>
#include <type_traits>

namespace weft {

/// `weft::map(f, x...)` is `f` of the elements of up to 16 operands, which broadcast. If `f` returns a Kokkos::Array,
/// it gives a std::tuple. Write the `weft::`, or `using namespace std` would make it std::map.
template <class... A>
requires detail::TakesFunctor<A...>
constexpr auto map(const A&... arguments) {
  using F = detail::FunctorAmong<A...>;
  if constexpr ((detail::Traced<A> || ...) ? detail::is_traced_functor<F> : !std::is_empty_v<F>) {
    return std::apply(
        detail::Fused<detail::UserMapOfArgument>{},
        std::tuple_cat(detail::only_if<detail::CallPrefix<A>>(arguments)...,
                       detail::only_if<detail::Functor<A>>(arguments)...,
                       detail::only_if < !detail::CallPrefix<A> && !detail::Functor < A >> (arguments)...));
  } else {
    return std::apply(detail::Fused<detail::UserMap<F>>{},
                      std::tuple_cat(detail::only_if<!detail::Functor<A>>(arguments)...));
  }
}

/// `row_reduce(f, x, identity)` combines the elements of each row in any order, and `identity` once or more. So `f(a,
/// b)` must be associative and commutative, and further identities must change nothing. The result has the type of `x`.
/// This functor has no state.
template <class... A>
requires detail::TakesFunctor<A...>
constexpr auto row_reduce(const A&... arguments) {
  return std::apply(detail::Fused<detail::UserRowReduce<detail::FunctorAmong<A...>>>{},
                    std::tuple_cat(detail::only_if<!detail::Functor<A>>(arguments)...));
}

}  // namespace weft
