// Applies a modified plane rotation.
#pragma once

#include <weft/blas/detail/arguments.hpp>

#include <initializer_list>
#include <type_traits>

namespace weft::detail::level1 {

void rotm(const Stream& stream, const TypedArray& x, const TypedArray& y, const TypedArray& param);

/// Host values go to a kernel as numbers, so it need not reach them.
template <class Param>
using RotmParam = std::conditional_t<HostValues<Param>, std::initializer_list<ElementOf<Param>>, Param>;

}  // namespace weft::detail::level1

namespace weft::blas {

/// (x, y) = (h11 * x + h12 * y, h21 * x + h22 * y) for real vectors. `param` is {flag, h11, h21, h12, h22}, as a vector
/// or as host values such as a std::array. Flag -1 uses all four entries, 0 implies h11 = h22 = 1, 1 implies h12 = 1
/// and h21 = -1, and -2 does nothing. Any other is a RangeError, so the call waits for a flag that only a GPU has.
template <detail::ExecutionSpace Exec, detail::BlasVector X, detail::BlasVector Y, detail::ArraySource Param>
void rotm(const Exec& exec, X&& x, Y&& y, const Param& param) {
  static_assert(detail::BlasReal<detail::ElementOf<X>>, "weft::blas::rotm: the vectors must be real");
  static_assert(detail::SourceTraits<Param>::rank == 1, "weft::blas::rotm: param must have rank 1");
  detail::level1::require_alike<Exec, X, Y, detail::level1::RotmParam<Param>>();
  detail::level1::require_writable("weft::blas::rotm", std::forward<X>(x), std::forward<Y>(y));
  detail::level1::rotm(exec, detail::typed(x), detail::typed(y), detail::typed(param));
}

template <detail::BlasVector X, detail::BlasVector Y, detail::ArraySource Param>
void rotm(X&& x, Y&& y, const Param& param) {
  blas::rotm(detail::level1::default_instance<X, Y, Param>(), std::forward<X>(x), std::forward<Y>(y), param);
}

}  // namespace weft::blas
