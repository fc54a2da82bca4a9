// Inner products.
#pragma once

#include <weft/blas/detail/arguments.hpp>

namespace weft::detail::level1 {

void dot(const Stream& stream, const TypedArray& x, const TypedArray& y, const Destination& to);
void dotc(const Stream& stream, const TypedArray& x, const TypedArray& y, const Destination& to);

}  // namespace weft::detail::level1

namespace weft::blas {

/// The sum of x[i] * y[i], with no conjugate, accumulated in double; 0 for empty vectors.
/// Like every reduction it waits for `exec`, unless the result goes into a tensor: `dot(exec, weft::into(s), x, y)`.
template <detail::ExecutionSpace Exec, detail::BlasVector X, detail::BlasVector Y>
detail::ElementOf<X> dot(const Exec& exec, const X& x, const Y& y) {
  detail::level1::require_alike<Exec, X, Y>();
  detail::ElementOf<X> result;
  detail::level1::dot(exec, detail::typed(x), detail::typed(y), result);
  return result;
}

template <detail::ExecutionSpace Exec, class S, detail::BlasVector X, detail::BlasVector Y>
void dot(const Exec& exec, const detail::Into<S>& result, const X& x, const Y& y) {
  detail::level1::require_alike<Exec, X, Y>();
  detail::level1::require_result<Exec, detail::ElementOf<X>, S>();
  detail::level1::dot(exec, detail::typed(x), detail::typed(y), result);
}

template <detail::BlasVector X, detail::BlasVector Y>
detail::ElementOf<X> dot(const X& x, const Y& y) {
  return blas::dot(detail::level1::default_instance<X, Y>(), x, y);
}

template <class S, detail::BlasVector X, detail::BlasVector Y>
void dot(const detail::Into<S>& result, const X& x, const Y& y) {
  blas::dot(detail::level1::default_instance<X, Y, S>(), result, x, y);
}

/// The sum of conj(x[i]) * y[i]. For real vectors it is dot.
template <detail::ExecutionSpace Exec, detail::BlasVector X, detail::BlasVector Y>
detail::ElementOf<X> dotc(const Exec& exec, const X& x, const Y& y) {
  detail::level1::require_alike<Exec, X, Y>();
  detail::ElementOf<X> result;
  detail::level1::dotc(exec, detail::typed(x), detail::typed(y), result);
  return result;
}

template <detail::ExecutionSpace Exec, class S, detail::BlasVector X, detail::BlasVector Y>
void dotc(const Exec& exec, const detail::Into<S>& result, const X& x, const Y& y) {
  detail::level1::require_alike<Exec, X, Y>();
  detail::level1::require_result<Exec, detail::ElementOf<X>, S>();
  detail::level1::dotc(exec, detail::typed(x), detail::typed(y), result);
}

template <detail::BlasVector X, detail::BlasVector Y>
detail::ElementOf<X> dotc(const X& x, const Y& y) {
  return blas::dotc(detail::level1::default_instance<X, Y>(), x, y);
}

template <class S, detail::BlasVector X, detail::BlasVector Y>
void dotc(const detail::Into<S>& result, const X& x, const Y& y) {
  blas::dotc(detail::level1::default_instance<X, Y, S>(), result, x, y);
}

}  // namespace weft::blas
