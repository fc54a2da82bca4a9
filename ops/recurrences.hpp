// Values of which each follows from the one before on an axis.
#pragma once

#include <weft/ops/call/on_axes.hpp>
#include <weft/ops/trace/recurrence.hpp>

#include <tuple>
#include <type_traits>

namespace weft {
namespace detail {

template <class A>
inline constexpr int tuple_size_or_none = 0;
template <class... X>
inline constexpr int tuple_size_or_none<std::tuple<X...>> = sizeof...(X);

/// References to the elements of a tuple, or to any other argument but the step.
template <class A>
constexpr auto flattened(const A& argument) {
  if constexpr (tuple_size_or_none<A> != 0) {
    return std::apply([](const auto&... x) { return std::tie(x...); }, argument);
  } else {
    return only_if<!Functor<A>>(argument);
  }
}

}  // namespace detail

/// `scan(step, start, axis, operands...)` does `carry = step(carry, a[k], b[k], ...)` for each k in turn, and gives
/// every carry. The step is a generic lambda that is element-wise and captures nothing. The operands broadcast. The
/// start is a scalar or an array without that axis, or a std::tuple of those, for a step that takes and gives one.
template <class... A>
requires((detail::Functor<A> || ...) && ((detail::Traced<A> || detail::AnyArray<A>) || ...)) &&
    (detail::count_of_type<Axis, A...> == 1) constexpr auto scan(const A&... arguments) {
  using Step = detail::FunctorAmong<A...>;
  constexpr int carries = (0 + ... + detail::tuple_size_or_none<A>);
  constexpr bool stateless = std::is_empty_v<Step> && std::is_default_constructible_v<Step>;
  static_assert(stateless, "weft::scan: the step must capture nothing; pass other values to it as operands");
  static_assert(detail::TakesFunctor<A...>,
                "weft::scan: the operands are arrays and numbers, so the step can use only functors without state");
  if constexpr (stateless && detail::TakesFunctor<A...>) {
    using Operation = detail::Recurrence<Step, (carries > 0 ? carries : 1), (carries > 0)>;
    return std::apply([](const auto&... x) { return detail::on_axes<Operation>("weft::scan", x...); },
                      std::tuple_cat(detail::flattened(arguments)...));
  } else {
    return detail::model_among(arguments...);
  }
}

/// `solve_tridiagonal(lower, diagonal, upper, rhs)` gives the x with
/// `lower[k] x[k - 1] + diagonal[k] x[k] + upper[k] x[k + 1] = rhs[k]` on the last axis. The operands broadcast, and
/// the first of `lower` and the last of `upper` are ignored. It does not pivot, which suits a dominant diagonal.
template <class... A>
requires detail::Takes<4, A...>
constexpr auto solve_tridiagonal(const A&... arguments) { return detail::Fused<detail::Tridiagonal>{}(arguments...); }

}  // namespace weft
