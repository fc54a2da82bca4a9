// Copies one vector to another.
#pragma once

#include <weft/blas/detail/arguments.hpp>

namespace weft::detail::level1 {

void copy(const Stream& stream, const TypedArray& x, const TypedArray& y);

}  // namespace weft::detail::level1

namespace weft::blas {

/// y = x. If the two share memory, x is read first.
template <detail::ExecutionSpace Exec, detail::BlasVector X, detail::BlasVector Y>
void copy(const Exec& exec, const X& x, Y&& y) {
  detail::level1::require_alike<Exec, X, Y>();
  detail::level1::require_writable("weft::blas::copy", std::forward<Y>(y));
  detail::level1::copy(exec, detail::typed(x), detail::typed(y));
}

template <detail::BlasVector X, detail::BlasVector Y>
void copy(const X& x, Y&& y) {
  blas::copy(detail::level1::default_instance<X, Y>(), x, std::forward<Y>(y));
}

}  // namespace weft::blas
