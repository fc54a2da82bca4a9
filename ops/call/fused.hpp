// A program as an object that runs on arrays, and that becomes part of another when it is called on placeholders.
#pragma once

#include <weft/ops/bind/program_name.hpp>
#include <weft/ops/call/call.hpp>
#include <weft/ops/trace/expr.hpp>

#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace weft::detail {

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

/// Whether a program can use all these. If not, it does not compile.
template <class... A>
constexpr bool are_of_the_program() {
  constexpr bool own = ((Traced<A> || HostScalar<A> || Option<A> || is_traced_functor<A> ||
                         (FunctorArgument<A> && std::is_empty_v<A>)) &&
                        ...);
  static_assert(own, "weft::fuse: a program can use only its arguments and literals; pass arrays to it as arguments");
  return own;
}

/// What fuse() returns.
template <class F>
struct Fused {
  /// Runs the program: `program([exec,] [into(outputs...),] arguments...)`. Without `into`, it returns new tensors.
  /// Called inside another program, it becomes part of that one.
  template <class... A>
  constexpr auto operator()(const A&... arguments) const {
    if constexpr ((Traced<A> || ...)) {
      if constexpr (are_of_the_program<A...>()) {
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
  constexpr explicit Named(const ProgramName& name) : name_(name) {}

  constexpr const ProgramName& name() const { return name_; }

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

}  // namespace weft::detail
