// Arithmetic, comparison and logical operators. They are element-wise, and broadcast as in NumPy. On tensors outside a
// program they run at once.
#pragma once

#include <weft/backends/math.hpp>
#include <weft/ops/call/at_once.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace weft {
namespace detail {

struct Modulo : Function<Accepts::ordered, Gives::number, Evaluation::scalar, 8> {
  static constexpr const char* name = "modulo";
  template <class T>
  WEFT_INLINE T operator()(T a, T b) const {
    if constexpr (std::is_unsigned_v<T>) {
      return b == 0 ? 0 : a % b;
    } else if constexpr (std::is_integral_v<T>) {
      const T rest = b == 0 || b == -1 ? 0 : a % b;
      return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
    } else {
      const T rest = std::fmod(a, b);
      if (math::equal(rest, T{0})) return std::copysign(T{0}, b);
      return math::plus(rest, math::less(rest, T{0}) != math::less(b, T{0}) ? b : T{0});
    }
  }
};

struct Divide : Function<Accepts::numbers, Gives::quotient, Evaluation::simd, 4> {
  static constexpr const char* name = "divide";
  template <class V>
  WEFT_INLINE V operator()(V a, V b) const {
    return math::quotient(a, b);
  }
  template <std::floating_point T, int Count>
  WEFT_INLINE static void each_with(T (&a)[Count], T b) {
    math::divide_each(a, b);
  }
};

WEFT_FUNCTION(Add, "add", numbers, common, simd, 1, (V a, V b), math::plus(a, b));
WEFT_FUNCTION(Subtract, "subtract", no_bools, common, simd, 1, (V a, V b), math::minus(a, b));
WEFT_FUNCTION(Multiply, "multiply", numbers, common, simd, 1, (V a, V b), math::rounded_product(a, b));
WEFT_FUNCTION(Positive, "positive", no_bools, common, simd, 0, (V x), x);
WEFT_FUNCTION(Negate, "negate", no_bools, common, simd, 1, (V x), math::negative(x));
WEFT_FUNCTION(Less, "less", ordered, comparison, simd, 1, (V a, V b), math::less(a, b));
WEFT_FUNCTION(LessEqual, "less_equal", ordered, comparison, simd, 1, (V a, V b), math::less_equal(a, b));
WEFT_FUNCTION(Greater, "greater", ordered, comparison, simd, 1, (V a, V b), math::less(b, a));
WEFT_FUNCTION(GreaterEqual, "greater_equal", ordered, comparison, simd, 1, (V a, V b), math::less_equal(b, a));
WEFT_FUNCTION(Equal, "equal", numbers, comparison, simd, 1, (V a, V b), math::equal(a, b));
WEFT_FUNCTION(NotEqual, "not_equal", numbers, comparison, simd, 1, (V a, V b), math::unequal(a, b));
WEFT_FUNCTION(LogicalAnd, "logical_and", numbers, logic, simd, 1, (V a, V b), (a & b));
WEFT_FUNCTION(LogicalOr, "logical_or", numbers, logic, simd, 1, (V a, V b), a | b);
WEFT_FUNCTION(LogicalNot, "logical_not", numbers, logic, simd, 1, (V x), x == V{});
WEFT_FUNCTION(BitwiseAnd, "bitwise_and", whole, common, simd, 1, (V a, V b), (a & b));
WEFT_FUNCTION(BitwiseOr, "bitwise_or", whole, common, simd, 1, (V a, V b), a | b);
WEFT_FUNCTION(BitwiseXor, "bitwise_xor", whole, common, simd, 1, (V a, V b), a ^ b);
WEFT_FUNCTION(Invert, "invert", whole, common, simd, 1, (V x), ~x);
// A shift by a negative count, or by 64 or more, shifts everything out.
WEFT_FUNCTION(ShiftLeft, "left_shift", whole, number, scalar, 2, (V a, V b),
              static_cast<std::uint64_t>(b) < 64 ? a << b : V{0});
WEFT_FUNCTION(ShiftRight, "right_shift", whole, number, scalar, 2, (V a, V b),
              static_cast<std::uint64_t>(b) < 64 ? a >> b : a >> 63 >> 1);

struct Complement {
  template <class X>
  constexpr auto operator()(const X& x) const {
    return Map<std::conditional_t<Facts<X>::type == Type::boolean, LogicalNot, Invert>>{}(x);
  }
};

}  // namespace detail

#define WEFT_OPERATOR(symbol, Functor)     \
  template <class A, class B>              \
  requires detail::TakesBeyondStd<2, A, B> \
  constexpr auto operator symbol(const A& a, const B& b) { return detail::elementwise<detail::Functor>(a, b); }

WEFT_OPERATOR(+, Add)
WEFT_OPERATOR(-, Subtract)
WEFT_OPERATOR(*, Multiply)
/// True division: integers give a floating result.
WEFT_OPERATOR(/, Divide)
/// The remainder has the divisor's sign. An integer modulo 0 is 0.
WEFT_OPERATOR(%, Modulo)
WEFT_OPERATOR(<, Less)
WEFT_OPERATOR(<=, LessEqual)
WEFT_OPERATOR(>, Greater)
WEFT_OPERATOR(>=, GreaterEqual)
WEFT_OPERATOR(==, Equal)
WEFT_OPERATOR(!=, NotEqual)
/// && and || take any type, as NumPy's logical_and and logical_or do, and evaluate both sides.
WEFT_OPERATOR(&&, LogicalAnd)
WEFT_OPERATOR(||, LogicalOr)
WEFT_OPERATOR(&, BitwiseAnd)
WEFT_OPERATOR(|, BitwiseOr)
WEFT_OPERATOR(^, BitwiseXor)
WEFT_OPERATOR(<<, ShiftLeft)
WEFT_OPERATOR(>>, ShiftRight)

#undef WEFT_OPERATOR

template <class A>
requires detail::TakesBeyondStd<1, A>
constexpr auto operator+(const A& x) { return detail::elementwise<detail::Positive>(x); }

template <class A>
requires detail::TakesBeyondStd<1, A>
constexpr auto operator-(const A& x) { return detail::elementwise<detail::Negate>(x); }

template <class A>
requires detail::TakesBeyondStd<1, A>
constexpr auto operator!(const A& x) { return detail::elementwise<detail::LogicalNot>(x); }

/// Flips each bit of an integer, and negates a bool.
template <class A>
requires detail::TakesBeyondStd<1, A>
constexpr auto operator~(const A& x) { return detail::Fused<detail::Complement>{}(x); }

}  // namespace weft
