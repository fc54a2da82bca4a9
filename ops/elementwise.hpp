// Element-wise functions, with NumPy's meaning and broadcasting. Inside a program they take its values and literals.
// Outside one they take arrays and run at once, after an optional execution space instance and an optional `into`.
#pragma once

#include <weft/backends/complex_math.hpp>
#include <weft/backends/simd_math/functions.hpp>
#include <weft/backends/simd_math/rounding.hpp>
#include <weft/backends/special.hpp>
#include <weft/ops/call/at_once.hpp>
#include <weft/ops/functions/polygamma.hpp>
#include <weft/ops/operators.hpp>

#include <cmath>
#include <numbers>

/// Defines the public function `name` of `arity` operands. The rest is as for WEFT_FUNCTION.
#define WEFT_ELEMENTWISE(name, Functor, arity, ...)                \
  namespace detail {                                               \
  WEFT_FUNCTION(Functor, #name, __VA_ARGS__);                      \
  }                                                                \
  namespace detail::formulas {                                     \
  template <class... A>                                            \
  constexpr Formula name(const Formula& first, const A&... rest) { \
    return Formula::of<Functor>(first, rest...);                   \
  }                                                                \
  }                                                                \
  template <class... A>                                            \
  requires detail::Takes<arity, A...>                              \
  constexpr auto name(const A&... operands) { return detail::elementwise<detail::Functor>(operands...); }

/// The same, for a function whose reals a CPU gives to the record of that name in backends/simd_math/.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_MATHS(name, Functor, ...)         \
  WEFT_ELEMENTWISE(name, Functor, __VA_ARGS__) \
  namespace detail::simd_math {                \
  struct Functor;                              \
  }                                            \
  template <>                                  \
  struct detail::SimdForm<detail::Functor> {   \
    using Type = simd_math::Functor;           \
  };
// NOLINTEND(bugprone-macro-parentheses)

namespace weft {

/// The lesser of two operands, or NaN if either is NaN.
WEFT_ELEMENTWISE(minimum, Minimum, 2, ordered, common, simd, 2, keeps_zero | zero_beside_positive, (V a, V b),
                 math::minimum(a, b))
/// The greater of two operands, or NaN if either is NaN.
WEFT_ELEMENTWISE(maximum, Maximum, 2, ordered, common, simd, 2, keeps_zero | zero_beside_negative, (V a, V b),
                 math::maximum(a, b))
/// clamp(x, low, high), as NumPy's clip: `high` wins where the bounds cross.
WEFT_ELEMENTWISE(clamp, Clamp, 3, ordered, common, simd, 4, loses_zero, (V x, V low, V high),
                 math::minimum(math::maximum(x, low), high))
/// Operands of one type would otherwise go to std::clamp or Kokkos::clamp, where those are in sight.
template <class X>
requires detail::TakesBeyondStd<3, X, X, X>
constexpr auto clamp(const X& x, const X& low, const X& high) {
  return detail::elementwise<detail::Clamp>(x, low, high);
}
/// where(condition, a, b). Both a and b are computed.
WEFT_ELEMENTWISE(where, Where, 3, numbers, choice, simd, 1, zero_of_choices, (auto condition, V a, V b),
                 math::select(condition, a, b))
/// Whether the element is NaN.
WEFT_ELEMENTWISE(isnan, IsNan, 1, numbers, comparison, simd, 1, keeps_zero, (V x), math::is_nan(x))
/// Whether the element is neither infinite nor NaN. Of a complex number, both parts must be finite.
WEFT_ELEMENTWISE(isfinite, IsFinite, 1, numbers, comparison, simd, 1, loses_zero, (V x), math::has_finite_parts(x))
/// Whether the element is infinite. Of a complex number, either part may be.
WEFT_ELEMENTWISE(isinf, IsInfinite, 1, numbers, comparison, simd, 1, keeps_zero, (V x), math::has_infinite_part(x))
/// Whether just one of the two is true.
WEFT_ELEMENTWISE(logical_xor, LogicalXor, 2, numbers, logic, simd, 1, keeps_zero, (V a, V b), a != b)
/// The absolute value, or the modulus of a complex number.
WEFT_ELEMENTWISE(abs, Abs, 1, numbers, part, simd, 1, keeps_zero, (V x), math::abs(x))
/// The real part.
WEFT_ELEMENTWISE(real, RealPart, 1, numbers, part, simd, 0, keeps_zero, (V x), math::real(x))
/// The imaginary part, which is 0 for a real number.
WEFT_ELEMENTWISE(imag, ImaginaryPart, 1, numbers, part, simd, 0, keeps_zero, (V x), math::imag(x))
/// The complex conjugate.
WEFT_ELEMENTWISE(conj, Conjugate, 1, numbers, number, simd, 1, keeps_zero, (V x), math::conj(x))
/// -1, 0, 1 or NaN; of a complex number, x / abs(x).
WEFT_ELEMENTWISE(sign, Sign, 1, no_bools, common, simd, 2, keeps_zero, (V x), math::sign(x))
/// copysign(magnitude, sign).
WEFT_ELEMENTWISE(copysign, CopySign, 2, ordered, floating, simd, 1, loses_zero, (V a, V b), math::copysign(a, b))

/// The nearest whole number. Halves go to the even neighbour, and integers stay as they are.
WEFT_ELEMENTWISE(round, Round, 1, numbers, rounded, simd, 2, keeps_zero, (V x), math::round(x))
/// Rounds down. Integers stay as they are.
WEFT_ELEMENTWISE(floor, Floor, 1, ordered, rounded, simd, 2, keeps_zero, (V x), math::floor(x))
/// Rounds up. Integers stay as they are.
WEFT_ELEMENTWISE(ceil, Ceil, 1, ordered, rounded, simd, 2, keeps_zero, (V x), math::ceil(x))
/// Rounds towards zero. Integers stay as they are.
WEFT_ELEMENTWISE(trunc, Truncate, 1, ordered, rounded, simd, 2, keeps_zero, (V x), math::trunc(x))
/// The quotient, rounded down: NumPy's `//`. An integer over 0 is 0.
template <class... A>
requires detail::Takes<2, A...>
constexpr auto floor_divide(const A&... operands) { return detail::elementwise<detail::FloorDivide>(operands...); }

/// pow(base, exponent). An integer to a negative integer power, which NumPy refuses, is cut towards zero.
WEFT_MATHS(pow, Pow, 2, numbers, number, scalar, 16, zero_beside_positive, (V base, V exponent),
           math::power(base, exponent))
/// The square root.
WEFT_ELEMENTWISE(sqrt, Sqrt, 1, numbers, floating, simd, 4, keeps_zero, (V x), math::sqrt(x))
/// 1 / sqrt(x).
WEFT_ELEMENTWISE(rsqrt, Rsqrt, 1, numbers, floating, simd, 8, loses_zero, (V x), math::quotient(1 - V{}, math::sqrt(x)))
/// The cube root.
WEFT_MATHS(cbrt, CubeRoot, 1, ordered, floating, scalar, 16, keeps_zero, (V x), std::cbrt(x))
/// sqrt(a * a + b * b), without overflow or underflow.
WEFT_MATHS(hypot, Hypotenuse, 2, ordered, floating, scalar, 16, keeps_zero, (V a, V b), std::hypot(a, b))
/// e to the power x.
WEFT_ELEMENTWISE(exp, Exp, 1, numbers, floating, simd, 8, loses_zero, (V x), math::exp(x))
/// 2 to the power x.
WEFT_MATHS(exp2, Exp2, 1, numbers, floating, scalar, 16, loses_zero, (V x), math::exp2(x))
/// exp(x) - 1, accurate also near 0.
WEFT_MATHS(expm1, Expm1, 1, numbers, floating, scalar, 16, keeps_zero, (V x), math::expm1(x))
/// The natural logarithm.
WEFT_MATHS(log, Log, 1, numbers, floating, scalar, 16, loses_zero, (V x), math::log(x))
/// The logarithm to base 2.
WEFT_MATHS(log2, Log2, 1, numbers, floating, scalar, 16, loses_zero, (V x), math::log2(x))
/// The logarithm to base 10.
WEFT_MATHS(log10, Log10, 1, numbers, floating, scalar, 16, loses_zero, (V x), math::log10(x))
/// log(1 + x), accurate also near 0.
WEFT_MATHS(log1p, Log1p, 1, numbers, floating, scalar, 16, keeps_zero, (V x), math::log1p(x))
/// log(exp(a) + exp(b)), without overflow.
WEFT_MATHS(logaddexp, LogAddExp, 2, ordered, floating, scalar, 32, loses_zero, (V a, V b), math::logaddexp(a, b))
/// 1 / (1 + exp(-x)).
WEFT_ELEMENTWISE(sigmoid, Sigmoid, 1, numbers, floating, simd, 12, loses_zero, (V x), math::sigmoid(x))
/// The error function.
WEFT_MATHS(erf, Erf, 1, ordered, floating, scalar, 16, keeps_zero, (V x), std::erf(x))
/// 1 - erf(x), accurate also for large x.
WEFT_MATHS(erfc, Erfc, 1, ordered, floating, scalar, 16, loses_zero, (V x), std::erfc(x))
/// The logarithm of the magnitude of the gamma function.
WEFT_MATHS(lgamma, LogGamma, 1, ordered, floating, scalar, 32, loses_zero, (V x), math::lgamma(x))

/// The sine of an angle in radians.
WEFT_MATHS(sin, Sin, 1, numbers, floating, scalar, 16, keeps_zero, (V x), math::sin(x))
/// The cosine of an angle in radians.
WEFT_MATHS(cos, Cos, 1, numbers, floating, scalar, 16, loses_zero, (V x), math::cos(x))
/// The tangent of an angle in radians.
WEFT_MATHS(tan, Tan, 1, numbers, floating, scalar, 16, keeps_zero, (V x), math::tan(x))
/// The inverse sine.
WEFT_MATHS(asin, Asin, 1, numbers, floating, scalar, 16, keeps_zero, (V x), math::asin(x))
/// The inverse cosine.
WEFT_MATHS(acos, Acos, 1, numbers, floating, scalar, 16, loses_zero, (V x), math::acos(x))
/// The inverse tangent.
WEFT_MATHS(atan, Atan, 1, numbers, floating, scalar, 16, keeps_zero, (V x), math::atan(x))
/// `atan2(y, x)` is the angle of the point (x, y), from -pi to pi.
WEFT_MATHS(atan2, Atan2, 2, ordered, floating, scalar, 16, loses_zero, (V y, V x), std::atan2(y, x))
/// The hyperbolic sine.
WEFT_MATHS(sinh, Sinh, 1, numbers, floating, scalar, 16, keeps_zero, (V x), math::sinh(x))
/// The hyperbolic cosine.
WEFT_MATHS(cosh, Cosh, 1, numbers, floating, scalar, 16, loses_zero, (V x), math::cosh(x))
/// The hyperbolic tangent.
WEFT_MATHS(tanh, Tanh, 1, numbers, floating, scalar, 16, keeps_zero, (V x), math::tanh(x))
/// The inverse hyperbolic sine.
WEFT_MATHS(asinh, Asinh, 1, numbers, floating, scalar, 16, keeps_zero, (V x), math::asinh(x))
/// The inverse hyperbolic cosine.
WEFT_MATHS(acosh, Acosh, 1, numbers, floating, scalar, 16, loses_zero, (V x), math::acosh(x))
/// The inverse hyperbolic tangent.
WEFT_MATHS(atanh, Atanh, 1, numbers, floating, scalar, 16, keeps_zero, (V x), math::atanh(x))

namespace detail {

// At a kink or a tie, each is what JAX gives.
WEFT_DERIVATIVE(Minimum, share_of_greater(y, x), share_of_greater(x, y));
WEFT_DERIVATIVE(Maximum, share_of_greater(x, y), share_of_greater(y, x));
WEFT_DERIVATIVE(Clamp, where(x >= y && z >= x, where(x == y, 0.5, 1) * where(x == z, 0.5, 1), 0),
                where(y >= x && z >= y, where(x == y, 0.5, 1) * where(y == z, 0.5, 1), 0),
                share_of_greater(maximum(x, y), z));
WEFT_DERIVATIVE(Abs, where(x >= 0, 1, -1));
WEFT_DERIVATIVE(RealPart, 1);
WEFT_DERIVATIVE(ImaginaryPart, 0);
WEFT_DERIVATIVE(Conjugate, 1);
WEFT_DERIVATIVE(Sign, 0);
WEFT_DERIVATIVE(CopySign, copysign(f.like(1), y) * where(x >= 0, 1, -1), 0);
WEFT_DERIVATIVE(Round, 0);
WEFT_DERIVATIVE(Floor, 0);
WEFT_DERIVATIVE(Ceil, 0);
WEFT_DERIVATIVE(Truncate, 0);

WEFT_DERIVATIVE(Pow, y.is(2) ? 2 * x : where(!(x == 0 && y == 0), y* pow(x, y - 1), 0),
                where(!(x == 0), f* log(where(x == 0, 1, x)), 0));
WEFT_DERIVATIVE(Sqrt, 0.5 / f);
WEFT_DERIVATIVE(Rsqrt, -0.5 * f / x);
WEFT_DERIVATIVE(CubeRoot, 1 / (3 * f * f));
WEFT_DERIVATIVE(Hypotenuse, where(f == 0, 0.5, x) / where(f == 0, 1, f), where(f == 0, 0.5, y) / where(f == 0, 1, f));
WEFT_DERIVATIVE(Exp, f);
WEFT_DERIVATIVE(Exp2, std::numbers::ln2* f);
WEFT_DERIVATIVE(Expm1, exp(x));
WEFT_DERIVATIVE(Log, 1 / x);
WEFT_DERIVATIVE(Log2, std::numbers::log2e / x);
WEFT_DERIVATIVE(Log10, std::numbers::log10e / x);
WEFT_DERIVATIVE(Log1p, 1 / (1 + x));
WEFT_DERIVATIVE(LogAddExp, sigmoid(x - y), sigmoid(y - x));
WEFT_DERIVATIVE(Sigmoid, sigmoid(-x) * f);  // 1 - f would be 0 long before this is.
WEFT_DERIVATIVE(Erf, 2 * std::numbers::inv_sqrtpi * exp(-x * x));
WEFT_DERIVATIVE(Erfc, -2 * std::numbers::inv_sqrtpi * exp(-x * x));
WEFT_DERIVATIVE(LogGamma, V::template of<Polygamma<0>>(x));

WEFT_DERIVATIVE(Sin, cos(x));
WEFT_DERIVATIVE(Cos, -sin(x));
WEFT_DERIVATIVE(Tan, 1 + f * f);
WEFT_DERIVATIVE(Asin, rsqrt((1 - x) * (1 + x)));
WEFT_DERIVATIVE(Acos, -rsqrt((1 - x) * (1 + x)));
WEFT_DERIVATIVE(Atan, 1 / (1 + x * x));
WEFT_DERIVATIVE(Atan2, y / hypot(x, y) / hypot(x, y), -x / hypot(x, y) / hypot(x, y));
WEFT_DERIVATIVE(Sinh, cosh(x));
WEFT_DERIVATIVE(Cosh, sinh(x));
WEFT_DERIVATIVE(Tanh, (1 - f) * (1 + f));
WEFT_DERIVATIVE(Asinh, 1 / hypot(x, 1));
WEFT_DERIVATIVE(Acosh, rsqrt(x - 1) * rsqrt(x + 1));
WEFT_DERIVATIVE(Atanh, 1 / ((1 - x) * (1 + x)));

}  // namespace detail

template <>
struct detail::Together<detail::Exp> {
  template <class V, int Count>
  WEFT_INLINE static void each(V (&x)[Count]) {
    math::exp_each(x);
  }
};

// Each of these costs a second copy of its code, so only the functions in most use have one.
template <>
struct detail::Together<detail::Tanh> : detail::simd_math::InStep<detail::simd_math::Tanh> {};
template <>
struct detail::Together<detail::Log> : detail::simd_math::InStep<detail::simd_math::Log> {};
template <>
struct detail::Together<detail::Log1p> : detail::simd_math::InStep<detail::simd_math::Log1p> {};
template <>
struct detail::Together<detail::Expm1> : detail::simd_math::InStep<detail::simd_math::Expm1> {};
template <>
struct detail::Together<detail::Erf> : detail::simd_math::InStep<detail::simd_math::Erf> {};
template <>
struct detail::Together<detail::Sin> : detail::simd_math::InStep<detail::simd_math::Sin> {};
template <>
struct detail::Together<detail::Cos> : detail::simd_math::InStep<detail::simd_math::Cos> {};

/// Converts each element, as NumPy's astype. A floating value is cut towards zero; beyond the range of an integer
/// type it gives the nearest end, and NaN gives 0. An imaginary part is never dropped.
template <detail::NumericElement T, class... A>
requires detail::Takes<1, A...>
constexpr auto cast(const A&... x) { return detail::Fused<detail::Cast<detail::type_of<T>>>{}(x...); }

}  // namespace weft

#undef WEFT_MATHS
#undef WEFT_ELEMENTWISE
