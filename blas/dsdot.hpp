// Inner products of float vectors that keep the precision of double.
#pragma once

#include <weft/blas/detail/arguments.hpp>

namespace weft::detail::level1 {

void dsdot(const Stream& stream, const TypedArray& x, const TypedArray& y, const Destination& to);
void sdsdot(const Stream& stream, const ScalarArgument& b, const TypedArray& x, const TypedArray& y,
            const Destination& to);

template <class Exec, class X, class Y, class B = float>
constexpr void require_floats() {
  static_assert(holds<X, float> && holds<Y, float>, "weft::blas: dsdot and sdsdot take vectors of float");
  require_reachable<Exec, X, Y>();
  require_scalar<Exec, float, B>();
}

}  // namespace weft::detail::level1

namespace weft::blas {

/// The sum of x[i] * y[i] for float vectors, with products, sum and result in double.
template <detail::ExecutionSpace Exec, detail::BlasVector X, detail::BlasVector Y>
double dsdot(const Exec& exec, const X& x, const Y& y) {
  detail::level1::require_floats<Exec, X, Y>();
  double result;
  detail::level1::dsdot(exec, detail::typed(x), detail::typed(y), result);
  return result;
}

template <detail::ExecutionSpace Exec, class S, detail::BlasVector X, detail::BlasVector Y>
void dsdot(const Exec& exec, const detail::Into<S>& result, const X& x, const Y& y) {
  detail::level1::require_floats<Exec, X, Y>();
  detail::level1::require_result<Exec, double, S>();
  detail::level1::dsdot(exec, detail::typed(x), detail::typed(y), result);
}

template <detail::BlasVector X, detail::BlasVector Y>
double dsdot(const X& x, const Y& y) {
  return blas::dsdot(detail::level1::default_instance<X, Y>(), x, y);
}

template <class S, detail::BlasVector X, detail::BlasVector Y>
void dsdot(const detail::Into<S>& result, const X& x, const Y& y) {
  blas::dsdot(detail::level1::default_instance<X, Y, S>(), result, x, y);
}

/// b + dsdot(x, y), rounded to float only at the end.
template <detail::ExecutionSpace Exec, detail::BlasScalar B, detail::BlasVector X, detail::BlasVector Y>
float sdsdot(const Exec& exec, const B& b, const X& x, const Y& y) {
  detail::level1::require_floats<Exec, X, Y, B>();
  float result;
  detail::level1::sdsdot(exec, b, detail::typed(x), detail::typed(y), result);
  return result;
}

template <detail::ExecutionSpace Exec, class S, detail::BlasScalar B, detail::BlasVector X, detail::BlasVector Y>
void sdsdot(const Exec& exec, const detail::Into<S>& result, const B& b, const X& x, const Y& y) {
  detail::level1::require_floats<Exec, X, Y, B>();
  detail::level1::require_result<Exec, float, S>();
  detail::level1::sdsdot(exec, b, detail::typed(x), detail::typed(y), result);
}

template <detail::BlasScalar B, detail::BlasVector X, detail::BlasVector Y>
float sdsdot(const B& b, const X& x, const Y& y) {
  return blas::sdsdot(detail::level1::default_instance<X, Y, B>(), b, x, y);
}

template <class S, detail::BlasScalar B, detail::BlasVector X, detail::BlasVector Y>
void sdsdot(const detail::Into<S>& result, const B& b, const X& x, const Y& y) {
  blas::sdsdot(detail::level1::default_instance<X, Y, B, S>(), result, b, x, y);
}

}  // namespace weft::blas
