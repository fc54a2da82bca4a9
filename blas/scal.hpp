// Scales a vector in place.
#pragma once

#include <weft/backends/stream.hpp>
#include <weft/blas/detail/operands.hpp>

namespace weft::detail::level1 {

template <class T>
void scal(const Stream& stream, const ScalarArgument<T>& alpha, const Array& x);

}  // namespace weft::detail::level1

namespace weft::blas {

/// x *= alpha, without waiting. `alpha` is a number or a rank-0 tensor, which may be an element of x. It always
/// multiplies, so 0 times NaN or infinity is NaN.
template <detail::ExecutionSpace Exec, detail::level1::Scalar A, detail::level1::Vector X>
void scal(const Exec& exec, const A& alpha, const X& x) {
  using namespace detail::level1;
  using T = ElementOf<X>;
  static_assert(Holds<A, T>, "weft::blas::scal: the operands must have one element type");
  static_assert(writable<X>, "weft::blas::scal: the elements of x must not be const");
  static_assert(ReachableFrom<A, Exec> && ReachableFrom<X, Exec>,
                "weft::blas::scal: the execution space cannot reach an operand's memory");
  detail::level1::scal<T>(exec, describe_scalar<T>(alpha), detail::describe(x));
}

template <detail::level1::Scalar A, detail::level1::Vector X>
void scal(const A& alpha, const X& x) {
  blas::scal(detail::level1::default_instance<X>(), alpha, x);
}

}  // namespace weft::blas
