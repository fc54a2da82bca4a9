// Constructs a modified plane rotation, which needs no square root.
#pragma once

#include <weft/blas/detail/arguments.hpp>

#include <span>
#include <type_traits>

namespace weft::detail::level1 {

void rotmg(float& d1, float& d2, float& x1, float y1, std::span<float, 5> param);
void rotmg(double& d1, double& d2, double& x1, double y1, std::span<double, 5> param);

void rotmg(const Stream& stream, const TypedArray& d1, const Array& d2, const Array& x1, const Array& y1,
           const Array& param);

}  // namespace weft::detail::level1

namespace weft::blas {

/// Sets `param` so that rotm takes (x1, y1) to (x1', 0), and replaces d1, d2 and x1 so that d1 x^2 + d2 y^2 keeps its
/// value for every (x, y). Entries of `param` that its flag implies are not written. If there is no such rotation, as
/// for d1 < 0, the flag is -1 and all else is zero.
template <detail::BlasReal T>
void rotmg(T& d1, T& d2, T& x1, std::type_identity_t<T> y1, std::span<std::type_identity_t<T>, 5> param) {
  detail::level1::rotmg(d1, d2, x1, y1, param);
}

/// The same in four tensors of rank 0 and a vector of five, without waiting.
template <detail::ExecutionSpace Exec, detail::BlasOperand<0> D1, detail::BlasOperand<0> D2, detail::BlasOperand<0> X1,
          detail::BlasOperand<0> Y1, detail::BlasVector Param>
void rotmg(const Exec& exec, D1&& d1, D2&& d2, X1&& x1, const Y1& y1, Param&& param) {
  static_assert(detail::BlasReal<detail::ElementOf<D1>>, "weft::blas::rotmg: the operands must be real");
  detail::level1::require_alike<Exec, D1, D2, X1, Y1, Param>();
  detail::level1::require_writable("weft::blas::rotmg", std::forward<D1>(d1), std::forward<D2>(d2),
                                   std::forward<X1>(x1), std::forward<Param>(param));
  detail::level1::rotmg(exec, detail::typed(d1), detail::describe(d2), detail::describe(x1), detail::describe(y1),
                        detail::describe(param));
}

template <detail::BlasOperand<0> D1, detail::BlasOperand<0> D2, detail::BlasOperand<0> X1, detail::BlasOperand<0> Y1,
          detail::BlasVector Param>
void rotmg(D1&& d1, D2&& d2, X1&& x1, const Y1& y1, Param&& param) {
  blas::rotmg(detail::level1::default_instance<D1, D2, X1, Y1, Param>(), std::forward<D1>(d1), std::forward<D2>(d2),
              std::forward<X1>(x1), y1, std::forward<Param>(param));
}

}  // namespace weft::blas
