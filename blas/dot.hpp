// The inner product of two vectors.
#pragma once

#include <weft/backends/stream.hpp>
#include <weft/blas/detail/operands.hpp>
#include <weft/core/into.hpp>

namespace weft::detail::level1 {

template <class T>
T dot(const Stream& stream, const Array& x, const Array& y);

template <class T>
void dot(const Stream& stream, const Array& result, const Array& x, const Array& y);

template <class Exec, class X, class... Others>
constexpr void check_dot() {
  static_assert((Holds<Others, ElementOf<X>> && ...), "weft::blas::dot: the operands must have one element type");
  static_assert(ReachableFrom<X, Exec> && (ReachableFrom<Others, Exec> && ...),
                "weft::blas::dot: the execution space cannot reach an operand's memory");
}

}  // namespace weft::detail::level1

namespace weft::blas {

/// The sum of x[i] * y[i], accumulated in double; 0 for empty vectors. It waits for `exec`.
template <detail::ExecutionSpace Exec, detail::level1::Vector X, detail::level1::Vector Y>
detail::level1::ElementOf<X> dot(const Exec& exec, const X& x, const Y& y) {
  using namespace detail::level1;
  check_dot<Exec, X, Y>();
  return detail::level1::dot<ElementOf<X>>(exec, detail::describe(x), detail::describe(y));
}

template <detail::level1::Vector X, detail::level1::Vector Y>
detail::level1::ElementOf<X> dot(const X& x, const Y& y) {
  return blas::dot(detail::level1::default_instance<X>(), x, y);
}

/// The same sum into a rank-0 tensor, without waiting: `dot(exec, weft::into(s), x, y)`.
template <detail::ExecutionSpace Exec, detail::level1::DeviceScalar S, detail::level1::Vector X,
          detail::level1::Vector Y>
void dot(const Exec& exec, const detail::Into<S>& result, const X& x, const Y& y) {
  using namespace detail::level1;
  check_dot<Exec, X, Y, S>();
  detail::level1::dot<ElementOf<X>>(exec, detail::describe(std::get<0>(result.targets)), detail::describe(x),
                                    detail::describe(y));
}

template <detail::level1::DeviceScalar S, detail::level1::Vector X, detail::level1::Vector Y>
void dot(const detail::Into<S>& result, const X& x, const Y& y) {
  blas::dot(detail::level1::default_instance<X>(), result, x, y);
}

}  // namespace weft::blas
