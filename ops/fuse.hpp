// weft::fuse: row programs written as in NumPy that run as one pass over memory.
#pragma once

#include <weft/ops/detail/call.hpp>
#include <weft/ops/detail/expr.hpp>
#include <weft/ops/detail/program_name.hpp>

#include <string>
#include <string_view>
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

/// The same for names that std has too, as the operators are. On its own arrays and numbers alone they stay std's.
template <int N, class... A>
concept TakesBeyondStd = Takes<N, A...> && !((StdArray<A> || HostScalar<A>)&&...);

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

/// What fuse() returns for a name and a lambda.
template <class F>
class Named {
 public:
  constexpr Named(std::string_view name, Fused<F>) : name_(name) {}

  /// As for any program. Inside another one, the name of that counts.
  template <class... A>
  constexpr auto operator()(const A&... arguments) const {
    if constexpr ((Traced<A> || ...)) {
      return Fused<F>{}(arguments...);
    } else {
      return call<Run>(arguments...);
    }
  }

  template <class... A>
  std::string explain(const A&... arguments) const {
    return call<Explain>(arguments...);
  }

 private:
  template <class Verb, class... A>
  auto call(const A&... arguments) const {
    const NamedCall scope(name_);
    try {
      return Dispatch<F, Verb>::call(arguments...);
    } catch (Error& error) {
      name_.sign(error);
      throw;
    }
  }

  ProgramName name_;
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

/// The same with a name of up to 127 characters, which labels the program's kernels in Kokkos Tools and starts the
/// messages of its errors: `weft::fuse("shoc::tke", [](auto u, auto v) { return u * u + v * v; })`.
template <class F>
requires std::is_class_v<F>
constexpr auto fuse(std::string_view name, const F& lambda) { return detail::Named(name, weft::fuse(lambda)); }

}  // namespace weft
