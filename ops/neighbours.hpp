// The functions that give each element the value of another on one axis. They take computed values too. A distance is a
// literal or a host integer, of any size and either sign.
#pragma once

#include <weft/ops/call/on_axes.hpp>
#include <weft/ops/trace/neighbours.hpp>

namespace weft {

/// `roll(u, 1, axis)` has `u[i - 1]` at place i. What leaves at one end comes back at the other.
template <class... A>
requires detail::TakesAxis<2, A...>
constexpr auto roll(const A&... arguments) { return detail::on_axes<detail::Shift<true>>("weft::roll", arguments...); }

/// `shift(u, 1, axis, fill)` is the same, but has `fill` beyond the ends. That broadcasts and promotes as in `where`.
template <class... A>
requires detail::TakesAxis<3, A...>
constexpr auto shift(const A&... arguments) {
  return detail::on_axes<detail::ShiftAndFill>("weft::shift", arguments...);
}

/// `shift(u, 1, axis, weft::edge)` has the nearest element there.
template <class... A>
requires detail::TakesAxisAnd<detail::NearestElement, 2, A...>
constexpr auto shift(const A&... arguments) {
  return detail::on_axes<detail::Shift<false>>("weft::shift", arguments...);
}

/// `diff(u, axis)` has `u[i + 1] - u[i]`, and so one place less. Of bools it tells whether they differ.
template <class... A>
requires detail::TakesAxis<1, A...>
constexpr auto diff(const A&... arguments) { return detail::on_axes<detail::Diff>("weft::diff", arguments...); }

/// `flip(u, axis)` has the elements in the other order.
template <class... A>
requires detail::TakesAxis<1, A...>
constexpr auto flip(const A&... arguments) { return detail::on_axes<detail::Flip>("weft::flip", arguments...); }

}  // namespace weft
