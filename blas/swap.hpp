// Exchanges the elements of two vectors.
#pragma once

#include <weft/blas/detail/arguments.hpp>

namespace weft::detail::level1 {

void swap(const Stream& stream, const TypedArray& x, const TypedArray& y);

}  // namespace weft::detail::level1

namespace weft::blas {

/// Exchanges x[i] and y[i]. The two may be the same vector, but may not otherwise share memory.
template <detail::ExecutionSpace Exec, detail::BlasVector X, detail::BlasVector Y>
void swap(const Exec& exec, X&& x, Y&& y) {
  detail::level1::require_alike<Exec, X, Y>();
  detail::level1::require_writable("weft::blas::swap", std::forward<X>(x), std::forward<Y>(y));
  detail::level1::swap(exec, detail::typed(x), detail::typed(y));
}

template <detail::BlasVector X, detail::BlasVector Y>
void swap(X&& x, Y&& y) {
  blas::swap(detail::level1::default_instance<X, Y>(), std::forward<X>(x), std::forward<Y>(y));
}

}  // namespace weft::blas
