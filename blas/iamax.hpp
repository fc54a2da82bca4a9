// The position of the greatest or the least element.
#pragma once

#include <weft/blas/detail/arguments.hpp>

namespace weft::detail::level1 {

void iamax(const Stream& stream, const TypedArray& x, const Destination& to);
void iamin(const Stream& stream, const TypedArray& x, const Destination& to);

}  // namespace weft::detail::level1

namespace weft::blas {

/// The first i with the greatest |re x[i]| + |im x[i]|, or the first with a NaN if there is one; -1 for an empty
/// vector.
template <detail::ExecutionSpace Exec, detail::BlasVector X>
Index iamax(const Exec& exec, const X& x) {
  detail::level1::require_reachable<Exec, X>();
  Index result;
  detail::level1::iamax(exec, detail::typed(x), result);
  return result;
}

template <detail::ExecutionSpace Exec, class S, detail::BlasVector X>
void iamax(const Exec& exec, const detail::Into<S>& result, const X& x) {
  detail::level1::require_reachable<Exec, X>();
  detail::level1::require_result<Exec, Index, S>();
  detail::level1::iamax(exec, detail::typed(x), result);
}

template <detail::BlasVector X>
Index iamax(const X& x) {
  return blas::iamax(detail::level1::default_instance<X>(), x);
}

template <class S, detail::BlasVector X>
void iamax(const detail::Into<S>& result, const X& x) {
  blas::iamax(detail::level1::default_instance<X, S>(), result, x);
}

/// As iamax, but finds the least. Here too the first NaN wins.
template <detail::ExecutionSpace Exec, detail::BlasVector X>
Index iamin(const Exec& exec, const X& x) {
  detail::level1::require_reachable<Exec, X>();
  Index result;
  detail::level1::iamin(exec, detail::typed(x), result);
  return result;
}

template <detail::ExecutionSpace Exec, class S, detail::BlasVector X>
void iamin(const Exec& exec, const detail::Into<S>& result, const X& x) {
  detail::level1::require_reachable<Exec, X>();
  detail::level1::require_result<Exec, Index, S>();
  detail::level1::iamin(exec, detail::typed(x), result);
}

template <detail::BlasVector X>
Index iamin(const X& x) {
  return blas::iamin(detail::level1::default_instance<X>(), x);
}

template <class S, detail::BlasVector X>
void iamin(const detail::Into<S>& result, const X& x) {
  blas::iamin(detail::level1::default_instance<X, S>(), result, x);
}

}  // namespace weft::blas
