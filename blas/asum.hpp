// The sum of absolute values.
#pragma once

#include <weft/blas/detail/arguments.hpp>

namespace weft::detail::level1 {

void asum(const Stream& stream, const TypedArray& x, const Destination& to);

}  // namespace weft::detail::level1

namespace weft::blas {

/// The sum of |re x[i]| + |im x[i]|; 0 for an empty vector.
template <detail::ExecutionSpace Exec, detail::BlasVector X>
detail::MagnitudeOf<X> asum(const Exec& exec, const X& x) {
  detail::level1::require_reachable<Exec, X>();
  detail::MagnitudeOf<X> result;
  detail::level1::asum(exec, detail::typed(x), result);
  return result;
}

template <detail::ExecutionSpace Exec, class S, detail::BlasVector X>
void asum(const Exec& exec, const detail::Into<S>& result, const X& x) {
  detail::level1::require_reachable<Exec, X>();
  detail::level1::require_result<Exec, detail::MagnitudeOf<X>, S>();
  detail::level1::asum(exec, detail::typed(x), result);
}

template <detail::BlasVector X>
detail::MagnitudeOf<X> asum(const X& x) {
  return blas::asum(detail::level1::default_instance<X>(), x);
}

template <class S, detail::BlasVector X>
void asum(const detail::Into<S>& result, const X& x) {
  blas::asum(detail::level1::default_instance<X, S>(), result, x);
}

}  // namespace weft::blas
