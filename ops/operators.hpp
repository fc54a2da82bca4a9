// Arithmetic, comparison and logical operators. They are element-wise, and broadcast as in NumPy. On tensors outside a
// program they run at once.
#pragma once

#include <weft/ops/call/at_once.hpp>
#include <weft/ops/functions/operators.hpp>

#include <type_traits>

namespace weft {
namespace detail {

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

/// The sum.
WEFT_OPERATOR(+, Add)
/// The difference.
WEFT_OPERATOR(-, Subtract)
/// The product of each pair of elements. For that of matrices, use `matmul`.
WEFT_OPERATOR(*, Multiply)
/// True division: integers give a floating result.
WEFT_OPERATOR(/, Divide)
/// The remainder has the divisor's sign. An integer modulo 0 is 0.
WEFT_OPERATOR(%, Modulo)
/// Whether a is less than b.
WEFT_OPERATOR(<, Less)
/// Whether a is at most b.
WEFT_OPERATOR(<=, LessEqual)
/// Whether a is greater than b.
WEFT_OPERATOR(>, Greater)
/// Whether a is at least b.
WEFT_OPERATOR(>=, GreaterEqual)
/// Whether each pair of elements is equal. For one answer, use `array_equal`.
WEFT_OPERATOR(==, Equal)
/// Whether each pair of elements differs.
WEFT_OPERATOR(!=, NotEqual)
/// NumPy's logical_and. It takes any type, and evaluates both sides.
WEFT_OPERATOR(&&, LogicalAnd)
/// NumPy's logical_or. It takes any type, and evaluates both sides.
WEFT_OPERATOR(||, LogicalOr)
/// Bitwise and, of bools or integers.
WEFT_OPERATOR(&, BitwiseAnd)
/// Bitwise or, of bools or integers.
WEFT_OPERATOR(|, BitwiseOr)
/// Bitwise exclusive or, of bools or integers.
WEFT_OPERATOR(^, BitwiseXor)
/// Shifts the bits of a to the left by b places.
WEFT_OPERATOR(<<, ShiftLeft)
/// Shifts the bits of a to the right by b places.
WEFT_OPERATOR(>>, ShiftRight)

#undef WEFT_OPERATOR

/// The same values.
template <class A>
requires detail::TakesBeyondStd<1, A>
constexpr auto operator+(const A& x) { return detail::elementwise<detail::Positive>(x); }

/// The negative.
template <class A>
requires detail::TakesBeyondStd<1, A>
constexpr auto operator-(const A& x) { return detail::elementwise<detail::Negate>(x); }

/// NumPy's logical_not: whether the element is zero.
template <class A>
requires detail::TakesBeyondStd<1, A>
constexpr auto operator!(const A& x) { return detail::elementwise<detail::LogicalNot>(x); }

/// Flips each bit of an integer, and negates a bool.
template <class A>
requires detail::TakesBeyondStd<1, A>
constexpr auto operator~(const A& x) { return detail::Fused<detail::Complement>{}(x); }

}  // namespace weft
