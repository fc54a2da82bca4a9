// Applies a plane rotation.
#pragma once

#include <weft/blas/detail/arguments.hpp>

namespace weft::detail::level1 {

void rot(const Stream& stream, const TypedArray& x, const TypedArray& y, const ScalarArgument& c,
         const ScalarArgument& s);

}  // namespace weft::detail::level1

namespace weft::blas {

/// (x, y) = (c * x + s * y, c * y - conj(s) * x). `c` is real, and `s` may be complex if the vectors are.
template <detail::ExecutionSpace Exec, detail::BlasVector X, detail::BlasVector Y, detail::BlasScalar C,
          detail::BlasScalar S>
void rot(const Exec& exec, X&& x, Y&& y, const C& c, const S& s) {
  detail::level1::require_alike<Exec, X, Y>();
  detail::level1::require_writable("weft::blas::rot", std::forward<X>(x), std::forward<Y>(y));
  detail::level1::require_scalar<Exec, detail::MagnitudeOf<X>, C>();
  detail::level1::require_scalar<Exec, detail::ElementOf<X>, S>();
  detail::level1::rot(exec, detail::typed(x), detail::typed(y), c, s);
}

template <detail::BlasVector X, detail::BlasVector Y, detail::BlasScalar C, detail::BlasScalar S>
void rot(X&& x, Y&& y, const C& c, const S& s) {
  blas::rot(detail::level1::default_instance<X, Y, C, S>(), std::forward<X>(x), std::forward<Y>(y), c, s);
}

}  // namespace weft::blas
