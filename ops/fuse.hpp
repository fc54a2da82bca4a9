// weft::fuse: row programs written as in NumPy that run as one pass over memory.
#pragma once

#include <weft/ops/detail/call.hpp>
#include <weft/ops/detail/expr.hpp>

#include <string>
#include <tuple>
#include <type_traits>

namespace weft {
namespace detail {

template <class A>
concept CallPrefix = ExecutionSpace<A> || is_into<A>;

template <class... A>
inline constexpr int operand_count = (0 + ... + (CallPrefix<A> ? 0 : 1));

/// The arguments of one of weft's functions of N operands: placeholders in a program, or arrays outside one.
template <int N, class... A>
concept Takes = ((Traced<A> || AnyArray<A>) || ...) &&
                ((CallPrefix<A> || Traced<A> || AnyArray<A> || HostScalar<A>)&&...) && operand_count<A...> == N;

/// A tuple with a reference to `argument`, or an empty one. With std::tuple_cat it filters arguments.
template <bool Keep, class A>
constexpr auto only_if([[maybe_unused]] const A& argument) {
  if constexpr (Keep) {
    return std::tie(argument);
  } else {
    return std::tuple<>();
  }
}

/// What fuse() returns.
template <class F>
struct Fused {
  /// Runs the program: `program([exec,] [into(outputs...),] arguments...)`. Without `into`, it returns new tensors.
  /// Called inside another program, it becomes part of that one.
  template <class... A>
  constexpr auto operator()(const A&... arguments) const {
    if constexpr ((Traced<A> || ...)) {
      constexpr bool own = ((Traced<A> || HostScalar<A>)&&...);
      static_assert(own,
                    "weft::fuse: a program can use only its arguments and literals; pass arrays to it as arguments");
      if constexpr (own) {
        return F{}(arguments...);
      } else {
        return std::get<0>(std::tuple_cat(only_if<Traced<A>>(arguments)...));
      }
    } else {
      return Dispatch<F, Run>::call(arguments...);
    }
  }

  /// The passes, schedules and bytes moved of that call, in words. Nothing is run, copied or allocated on the device.
  template <class... A>
  std::string explain(const A&... arguments) const {
    return Dispatch<F, Explain>::call(arguments...);
  }
};

/// Stands for a lambda that fuse() has refused, so that no further errors follow.
struct FirstArgument {
  constexpr auto operator()(auto first, auto...) const { return first; }
};

}  // namespace detail

/// Makes a program of a generic lambda that captures nothing. The lambda runs once, at compile time, on placeholders,
/// and returns one value or a std::tuple of them.
///
///     inline constexpr auto softmax = weft::fuse([](auto x) {
///       auto e = exp(x - row_max(x));
///       return e / row_sum(e);
///     });
template <class F>
requires std::is_class_v<F>
constexpr auto fuse(const F&) {
  constexpr bool stateless = std::is_empty_v<F> && std::is_default_constructible_v<F>;
  static_assert(stateless, "weft::fuse: the lambda must capture nothing; pass run-time values as arguments");
  return detail::Fused<std::conditional_t<stateless, F, detail::FirstArgument>>();
}

}  // namespace weft
