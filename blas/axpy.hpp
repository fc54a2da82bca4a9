// Adds a multiple of one vector to another.
#pragma once

#include <weft/backends/stream.hpp>
#include <weft/blas/detail/operands.hpp>

namespace weft::detail::level1 {

template <class T>
void axpy(const Stream& stream, const ScalarArgument<T>& alpha, const Array& x, const Array& y);

}  // namespace weft::detail::level1

namespace weft::blas {

/// y += alpha * x, without waiting. `alpha` is a number or a rank-0 tensor; if it is 0, y stays as it is whatever x
/// holds. The operands may share memory: `alpha` and x are read first.
template <detail::ExecutionSpace Exec, detail::level1::Scalar A, detail::level1::Vector X, detail::level1::Vector Y>
void axpy(const Exec& exec, const A& alpha, const X& x, const Y& y) {
  using namespace detail::level1;
  using T = ElementOf<Y>;
  static_assert(Holds<A, T> && Holds<X, T>, "weft::blas::axpy: the operands must have one element type");
  static_assert(writable<Y>, "weft::blas::axpy: the elements of y must not be const");
  static_assert(ReachableFrom<A, Exec> && ReachableFrom<X, Exec> && ReachableFrom<Y, Exec>,
                "weft::blas::axpy: the execution space cannot reach an operand's memory");
  detail::level1::axpy<T>(exec, describe_scalar<T>(alpha), detail::describe(x), detail::describe(y));
}

template <detail::level1::Scalar A, detail::level1::Vector X, detail::level1::Vector Y>
void axpy(const A& alpha, const X& x, const Y& y) {
  blas::axpy(detail::level1::default_instance<Y>(), alpha, x, y);
}

}  // namespace weft::blas
