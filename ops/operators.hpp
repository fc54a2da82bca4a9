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
