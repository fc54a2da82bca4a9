// Adds a multiple of one vector to another.
#pragma once

#include <weft/blas/detail/arguments.hpp>

namespace weft::detail::level1 {

void axpy(const Stream& stream, const ScalarArgument& alpha, const TypedArray& x, const TypedArray& y);

}  // namespace weft::detail::level1

namespace weft::blas {

/// y += alpha * x. `alpha` is a number or a rank-0 tensor; if it is 0, y stays as it is whatever x holds. The operands
/// may share memory: `alpha` and x are read first.
template <detail::ExecutionSpace Exec, detail::BlasScalar A, detail::BlasVector X, detail::BlasVector Y>
void axpy(const Exec& exec, const A& alpha, const X& x, Y&& y) {
  detail::level1::require_alike<Exec, X, Y>();
  detail::level1::require_writable("weft::blas::axpy", std::forward<Y>(y));
  detail::level1::require_scalar<Exec, detail::ElementOf<X>, A>();
  detail::level1::axpy(exec, alpha, detail::typed(x), detail::typed(y));
}

template <detail::BlasScalar A, detail::BlasVector X, detail::BlasVector Y>
void axpy(const A& alpha, const X& x, Y&& y) {
  blas::axpy(detail::level1::default_instance<X, Y, A>(), alpha, x, std::forward<Y>(y));
}

}  // namespace weft::blas
