// The Euclidean norm of a vector.
#pragma once

#include <weft/blas/detail/arguments.hpp>

namespace weft::detail::level1 {

void nrm2(const Stream& stream, const TypedArray& x, const Destination& to);

}  // namespace weft::detail::level1

namespace weft::blas {

/// The square root of the sum of |x[i]|^2, right even where the squares would overflow or underflow; 0 for an empty
/// vector. It is NaN if any element is, and otherwise infinite if any is.
template <detail::ExecutionSpace Exec, detail::BlasVector X>
detail::MagnitudeOf<X> nrm2(const Exec& exec, const X& x) {
  detail::level1::require_reachable<Exec, X>();
  detail::MagnitudeOf<X> result;
  detail::level1::nrm2(exec, detail::typed(x), result);
  return result;
}

template <detail::ExecutionSpace Exec, class S, detail::BlasVector X>
void nrm2(const Exec& exec, const detail::Into<S>& result, const X& x) {
  detail::level1::require_reachable<Exec, X>();
  detail::level1::require_result<Exec, detail::MagnitudeOf<X>, S>();
  detail::level1::nrm2(exec, detail::typed(x), result);
}

template <detail::BlasVector X>
detail::MagnitudeOf<X> nrm2(const X& x) {
  return blas::nrm2(detail::level1::default_instance<X>(), x);
}

template <class S, detail::BlasVector X>
void nrm2(const detail::Into<S>& result, const X& x) {
  blas::nrm2(detail::level1::default_instance<X, S>(), result, x);
}

}  // namespace weft::blas
