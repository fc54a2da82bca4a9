// A linear combination of two vectors.
#pragma once

#include <weft/blas/detail/arguments.hpp>

namespace weft::detail::level1 {

void axpby(const Stream& stream, const ScalarArgument& alpha, const TypedArray& x, const ScalarArgument& beta,
           const TypedArray& y);

}  // namespace weft::detail::level1

namespace weft::blas {

/// y = alpha * x + beta * y. A term whose scalar is 0 is left out, whatever its vector holds.
template <detail::ExecutionSpace Exec, detail::BlasScalar A, detail::BlasVector X, detail::BlasScalar B,
          detail::BlasVector Y>
void axpby(const Exec& exec, const A& alpha, const X& x, const B& beta, Y&& y) {
  detail::level1::require_alike<Exec, X, Y>();
  detail::level1::require_writable("weft::blas::axpby", std::forward<Y>(y));
  detail::level1::require_scalar<Exec, detail::ElementOf<X>, A>();
  detail::level1::require_scalar<Exec, detail::ElementOf<X>, B>();
  detail::level1::axpby(exec, alpha, detail::typed(x), beta, detail::typed(y));
}

template <detail::BlasScalar A, detail::BlasVector X, detail::BlasScalar B, detail::BlasVector Y>
void axpby(const A& alpha, const X& x, const B& beta, Y&& y) {
  blas::axpby(detail::level1::default_instance<X, Y, A, B>(), alpha, x, beta, std::forward<Y>(y));
}

}  // namespace weft::blas
