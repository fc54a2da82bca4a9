// What the public routines ask of their arguments, and the form in which compiled code receives them.
#pragma once

#include <weft/backends/spaces.hpp>
#include <weft/core/detail/operand.hpp>

#include <concepts>
#include <type_traits>
#include <variant>

namespace weft::detail::level1 {

template <class A>
using ElementOf = std::remove_const_t<typename OperandTraits<A>::value_type>;

/// The element types that the routines are compiled for.
template <class T>
concept BlasType = std::same_as<T, float> || std::same_as<T, double>;

template <class A>
concept Vector = Operand<A> &&(OperandTraits<A>::rank == 1) && BlasType<ElementOf<A>>;

template <class A>
concept DeviceScalar = Operand<A> &&(OperandTraits<A>::rank == 0) && BlasType<ElementOf<A>>;

template <class A>
concept Scalar = std::is_arithmetic_v<A> || DeviceScalar<A>;

template <class A>
inline constexpr bool writable = !std::is_const_v<typename OperandTraits<A>::value_type>;

/// Whether argument `A` holds `T`s. A number on the host does, because it is converted.
template <class A, class T>
concept Holds = std::is_arithmetic_v<A> || std::same_as<ElementOf<A>, T>;

template <class A, class Exec>
concept ReachableFrom = std::is_arithmetic_v<A> || can_access<Exec, typename OperandTraits<A>::memory_space>;

/// The instance for a call that names none.
template <class A>
auto default_instance() {
  return typename OperandTraits<A>::memory_space::execution_space();
}

/// A scalar argument: its value, or the rank-0 array that will hold it when the kernel runs.
template <class T>
using ScalarArgument = std::variant<T, Array>;

template <class T, Scalar A>
ScalarArgument<T> describe_scalar(const A& a) {
  if constexpr (std::is_arithmetic_v<A>) {
    return static_cast<T>(a);
  } else {
    return describe(a);
  }
}

}  // namespace weft::detail::level1
