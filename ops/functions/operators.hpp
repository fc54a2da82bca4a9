// The functions behind the operators.
#pragma once

#include <weft/backends/math.hpp>
#include <weft/ops/functions/function.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace weft::detail {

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

/// The quotient that goes with that remainder.
struct FloorDivide : Function<Accepts::ordered, Gives::number, Evaluation::scalar, 12> {
  static constexpr const char* name = "floor_divide";
  template <class T>
  WEFT_INLINE T operator()(T a, T b) const {
    if constexpr (std::is_unsigned_v<T>) {
      return b == 0 ? 0 : a / b;
    } else if constexpr (std::is_integral_v<T>) {
      if (b == 0 || b == -1) return math::times(a, b);
      return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
    } else {
      if (math::equal(b, T{0})) return math::quotient(a, b);
      // The rounded a / b may be a whole number when the true one is just below it.
      const T rest = std::fmod(a, b), towards_zero = std::rint(math::quotient(math::minus(a, rest), b));
      const bool is_below = math::unequal(rest, T{0}) && math::less(rest, T{0}) != math::less(b, T{0});
      const T whole = is_below ? math::minus(towards_zero, T{1}) : towards_zero;
      return math::equal(whole, T{0}) ? math::times(std::copysign(T{0}, a), std::copysign(T{1}, b)) : whole;
    }
  }
};

struct Divide : Function<Accepts::numbers, Gives::quotient, Evaluation::simd, 4, zero_of_first> {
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

WEFT_FUNCTION(Add, "add", numbers, common, simd, 1, keeps_zero, (V a, V b), math::plus(a, b));
WEFT_FUNCTION(Subtract, "subtract", no_bools, common, simd, 1, keeps_zero, (V a, V b), math::minus(a, b));
WEFT_FUNCTION(Multiply, "multiply", numbers, common, simd, 1, zero_of_either, (V a, V b), math::rounded_product(a, b));
WEFT_FUNCTION(Positive, "positive", no_bools, common, simd, 0, keeps_zero, (V x), x);
WEFT_FUNCTION(Negate, "negate", no_bools, common, simd, 1, keeps_zero, (V x), math::negative(x));
WEFT_DERIVATIVE(Choose, 0, where(x, 1, 0), where(!x, 1, 0));
WEFT_DERIVATIVE(InShapeOf, 1);
WEFT_DERIVATIVE(Modulo, 1, -V::template of<FloorDivide>(x, y));
WEFT_DERIVATIVE(FloorDivide, 0, 0);
WEFT_DERIVATIVE(Divide, 1 / y, -f / y);
WEFT_DERIVATIVE(Add, 1, 1);
WEFT_DERIVATIVE(Subtract, 1, -1);
WEFT_DERIVATIVE(Multiply, y, x);
WEFT_DERIVATIVE(Positive, 1);
WEFT_DERIVATIVE(Negate, -1);

WEFT_FUNCTION(Less, "less", ordered, comparison, simd, 1, keeps_zero | zero_beside_negative, (V a, V b),
              math::less(a, b));
WEFT_FUNCTION(LessEqual, "less_equal", ordered, comparison, simd, 1, zero_beside_negative, (V a, V b),
              math::less_equal(a, b));
WEFT_FUNCTION(Greater, "greater", ordered, comparison, simd, 1, keeps_zero | zero_beside_positive, (V a, V b),
              math::less(b, a));
WEFT_FUNCTION(GreaterEqual, "greater_equal", ordered, comparison, simd, 1, zero_beside_positive, (V a, V b),
              math::less_equal(b, a));
WEFT_FUNCTION(Equal, "equal", numbers, comparison, simd, 1, zero_beside_positive | zero_beside_negative, (V a, V b),
              math::equal(a, b));
WEFT_FUNCTION(NotEqual, "not_equal", numbers, comparison, simd, 1, keeps_zero, (V a, V b), math::unequal(a, b));
WEFT_FUNCTION(LogicalAnd, "logical_and", numbers, logic, simd, 1, keeps_zero, (V a, V b), (a & b));
WEFT_FUNCTION(LogicalOr, "logical_or", numbers, logic, simd, 1, keeps_zero, (V a, V b), a | b);
WEFT_FUNCTION(LogicalNot, "logical_not", numbers, logic, simd, 1, loses_zero, (V x), x == V{});
WEFT_FUNCTION(BitwiseAnd, "bitwise_and", whole, common, simd, 1, keeps_zero, (V a, V b), (a & b));
WEFT_FUNCTION(BitwiseOr, "bitwise_or", whole, common, simd, 1, keeps_zero, (V a, V b), a | b);
WEFT_FUNCTION(BitwiseXor, "bitwise_xor", whole, common, simd, 1, keeps_zero, (V a, V b), a ^ b);
WEFT_FUNCTION(Invert, "invert", whole, common, simd, 1, loses_zero, (V x), ~x);
// A shift by a negative count, or by 64 or more, shifts everything out.
WEFT_FUNCTION(ShiftLeft, "left_shift", whole, number, scalar, 2, loses_zero, (V a, V b),
              static_cast<std::uint64_t>(b) < 64 ? a << b : V{0});
WEFT_FUNCTION(ShiftRight, "right_shift", whole, number, scalar, 2, loses_zero, (V a, V b),
              static_cast<std::uint64_t>(b) < 64 ? a >> b : a >> 63 >> 1);

}  // namespace weft::detail
