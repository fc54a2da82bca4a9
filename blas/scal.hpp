// Scales a vector in place.
#pragma once

#include <weft/blas/detail/arguments.hpp>

namespace weft::detail::level1 {

void scal(const Stream& stream, const ScalarArgument& alpha, const TypedArray& x);

}  // namespace weft::detail::level1

namespace weft::blas {

/// x *= alpha. `alpha` is a number or a rank-0 tensor, and may be real for a complex x. It always multiplies, so 0
/// times NaN or infinity is NaN.
template <detail::ExecutionSpace Exec, detail::BlasScalar A, detail::BlasVector X>
void scal(const Exec& exec, const A& alpha, X&& x) {
  detail::level1::require_reachable<Exec, X>();
  detail::level1::require_writable("weft::blas::scal", std::forward<X>(x));
  detail::level1::require_scalar<Exec, detail::ElementOf<X>, A>();
  detail::level1::scal(exec, alpha, detail::typed(x));
}

template <detail::BlasScalar A, detail::BlasVector X>
void scal(const A& alpha, X&& x) {
  blas::scal(detail::level1::default_instance<X, A>(), alpha, std::forward<X>(x));
}

}  // namespace weft::blas
