// The Euclidean norm of a vector.
#pragma once

#include <weft/backends/stream.hpp>
#include <weft/blas/detail/operands.hpp>

namespace weft::detail::level1 {

template <class T>
T nrm2(const Stream& stream, const Array& x);

}  // namespace weft::detail::level1

namespace weft::blas {

/// The square root of the sum of squares, right even where the squares would overflow or underflow; 0 for an empty
/// vector. It is NaN if any element is, and otherwise infinite if any is. It waits for `exec`.
template <detail::ExecutionSpace Exec, detail::level1::Vector X>
detail::level1::ElementOf<X> nrm2(const Exec& exec, const X& x) {
  using namespace detail::level1;
  static_assert(ReachableFrom<X, Exec>, "weft::blas::nrm2: the execution space cannot reach the memory of x");
  return detail::level1::nrm2<ElementOf<X>>(exec, detail::describe(x));
}

template <detail::level1::Vector X>
detail::level1::ElementOf<X> nrm2(const X& x) {
  return blas::nrm2(detail::level1::default_instance<X>(), x);
}

}  // namespace weft::blas
