// Element-wise functions, with NumPy's meaning and broadcasting. Inside a program they take its values and literals.
// Outside one they take arrays and run at once, after an optional execution space instance and an optional `into`.
#pragma once

#include <weft/backends/math.hpp>
#include <weft/ops/detail/elementwise.hpp>
#include <weft/ops/operators.hpp>

#include <cmath>

/// Defines the public function `name` of `arity` operands. The rest is as for WEFT_FUNCTION.
#define WEFT_ELEMENTWISE(name, Functor, arity, ...) \
  namespace detail {                                \
  WEFT_FUNCTION(Functor, #name, __VA_ARGS__);       \
  }                                                 \
  template <class... A>                             \
  requires detail::Takes<arity, A...>               \
  constexpr auto name(const A&... operands) { return detail::elementwise<detail::Functor>(operands...); }

namespace weft {

/// NaN if either is NaN.
WEFT_ELEMENTWISE(minimum, Minimum, 2, numbers, simd, 2, (V a, V b), math::minimum(a, b))
WEFT_ELEMENTWISE(maximum, Maximum, 2, numbers, simd, 2, (V a, V b), math::maximum(a, b))
/// clamp(x, low, high), as NumPy's clip: `high` wins where the bounds cross.
WEFT_ELEMENTWISE(clamp, Clamp, 3, numbers, simd, 4, (V x, V low, V high), math::minimum(math::maximum(x, low), high))
/// Operands of one type would otherwise go to std::clamp or Kokkos::clamp, where those are in sight.
template <class X>
requires detail::Takes<3, X, X, X>
constexpr auto clamp(const X& x, const X& low, const X& high) {
  return detail::elementwise<detail::Clamp>(x, low, high);
}
/// where(condition, a, b). Both a and b are computed.
WEFT_ELEMENTWISE(where, Where, 3, choice, simd, 1, (auto condition, V a, V b), condition ? a : b)
WEFT_ELEMENTWISE(isnan, IsNan, 1, comparison, simd, 1, (V x), x != x)
WEFT_ELEMENTWISE(abs, Abs, 1, numbers, simd, 1, (V x), x <= 0 ? 0 - x : x)
/// -1, 0, 1 or NaN.
WEFT_ELEMENTWISE(sign, Sign, 1, no_bools, scalar, 2, (V x), x > 0 ? V{1} : x < 0 ? V{-1} : x == 0 ? V{0} : x)

/// Halves go to the even neighbour. Integers stay as they are, here and in floor and ceil.
WEFT_ELEMENTWISE(round, Round, 1, rounding, scalar, 2, (V x), std::rint(x))
WEFT_ELEMENTWISE(floor, Floor, 1, rounding, scalar, 2, (V x), std::floor(x))
WEFT_ELEMENTWISE(ceil, Ceil, 1, rounding, scalar, 2, (V x), std::ceil(x))

/// pow(base, exponent), of which at least one is floating.
WEFT_ELEMENTWISE(pow, Pow, 2, floats, scalar, 16, (V base, V exponent), std::pow(base, exponent))
WEFT_ELEMENTWISE(sqrt, Sqrt, 1, reals, scalar, 4, (V x), std::sqrt(x))
/// 1 / sqrt(x).
WEFT_ELEMENTWISE(rsqrt, Rsqrt, 1, reals, scalar, 8, (V x), 1 / std::sqrt(x))
WEFT_ELEMENTWISE(exp, Exp, 1, reals, simd, 8, (V x), math::exp(x))
WEFT_ELEMENTWISE(expm1, Expm1, 1, reals, scalar, 16, (V x), std::expm1(x))
WEFT_ELEMENTWISE(log, Log, 1, reals, scalar, 16, (V x), std::log(x))
WEFT_ELEMENTWISE(log1p, Log1p, 1, reals, scalar, 16, (V x), std::log1p(x))
/// 1 / (1 + exp(-x)).
WEFT_ELEMENTWISE(sigmoid, Sigmoid, 1, reals, simd, 12, (V x), 1 / (1 + math::exp(-x)))
WEFT_ELEMENTWISE(erf, Erf, 1, reals, scalar, 16, (V x), std::erf(x))

WEFT_ELEMENTWISE(sin, Sin, 1, reals, scalar, 16, (V x), std::sin(x))
WEFT_ELEMENTWISE(cos, Cos, 1, reals, scalar, 16, (V x), std::cos(x))
WEFT_ELEMENTWISE(tan, Tan, 1, reals, scalar, 16, (V x), std::tan(x))
WEFT_ELEMENTWISE(asin, Asin, 1, reals, scalar, 16, (V x), std::asin(x))
WEFT_ELEMENTWISE(acos, Acos, 1, reals, scalar, 16, (V x), std::acos(x))
WEFT_ELEMENTWISE(atan, Atan, 1, reals, scalar, 16, (V x), std::atan(x))
WEFT_ELEMENTWISE(atan2, Atan2, 2, reals, scalar, 16, (V y, V x), std::atan2(y, x))
WEFT_ELEMENTWISE(sinh, Sinh, 1, reals, scalar, 16, (V x), std::sinh(x))
WEFT_ELEMENTWISE(cosh, Cosh, 1, reals, scalar, 16, (V x), std::cosh(x))
WEFT_ELEMENTWISE(tanh, Tanh, 1, reals, scalar, 16, (V x), std::tanh(x))
WEFT_ELEMENTWISE(asinh, Asinh, 1, reals, scalar, 16, (V x), std::asinh(x))
WEFT_ELEMENTWISE(acosh, Acosh, 1, reals, scalar, 16, (V x), std::acosh(x))
WEFT_ELEMENTWISE(atanh, Atanh, 1, reals, scalar, 16, (V x), std::atanh(x))

/// Converts each element, as NumPy's astype. A floating value is cut towards zero, and must fit an integer type.
template <detail::ProgramElement T, class... A>
requires detail::Takes<1, A...>
constexpr auto cast(const A&... x) { return detail::Fused<detail::Cast<detail::type_of<T>>>{}(x...); }

}  // namespace weft

#undef WEFT_ELEMENTWISE
