// The compile errors for a lambda that is no program, or exceeds a limit. Each test is made only if those before it
// have passed, so that a mistake gives one error.
#pragma once

#include <weft/ops/run/compiled.hpp>
#include <weft/ops/trace/program.hpp>

#include <tuple>
#include <type_traits>
#include <utility>

namespace weft::detail {

struct Anything {
  template <class A>
  Anything(const A&);
};

/// A call of this is ambiguous just if `F` has parameters for the arguments. Unlike a call of `F`, it does not compile
/// the body, so a mistake there is not taken for one in the parameters.
template <class F, class... A>
struct Rival : F {
  using F::operator();
  void operator()(std::conditional_t<true, Anything, A>...);
};

template <class F, class... A>
constexpr bool has_parameters_for() {
  if constexpr (!std::is_final_v<F>) return !std::is_invocable_v<Rival<F, A...>&, A...>;
  return false;
}

/// Whether the compiler could work out the graph. If not, it has said why.
template <class Source>
concept HasGraph = requires {
  typename std::integral_constant<int, Source::graph.nodes.size>;
};

/// Likewise for its passes.
template <class Plan>
concept HasSteps = requires {
  typename std::integral_constant<int, Plan::planner.steps.size>;
};

template <class Source>
constexpr bool is_within_limits() {
  constexpr const Graph& graph = Source::graph;
  constexpr bool operations = !graph.nodes.overflowed, checks = !graph.checks.overflowed,
                 guards = !graph.guards.overflowed;
  static_assert(operations,
                "weft::fuse: a program has at most 2048 distinct operations, among them those that sparse arguments "
                "add; split it in two");
  static_assert(
      checks || !operations,
      "weft::fuse: a program has at most 2048 checks of shapes, one for each operation on two arrays, also if "
      "repeated; keep repeated values in variables, or split it in two");
  static_assert(guards || !checks || !operations,
                "weft::fuse: a program has at most 16 uses of take_along_row, of labels, or of take without clip or "
                "wrap; split it in two");
  return operations && checks && guards;
}

template <Underivable What>
constexpr void refuse_derivative() {
  static_assert(
      What != Underivable::function,
      "weft: a derivative is needed of a function that has none. Give the functor of weft::map or row_reduce a const "
      "member `derivative` that takes the same operands and returns a number for each, or use stop_gradient. "
      "That member has none, and lgamma has three");
  static_assert(What != Underivable::complex,
                "weft: a derivative cannot pass through complex values; use their real and imaginary parts");
  static_assert(What != Underivable::sparse, "weft: a derivative is taken by a dense argument, not by a sparse matrix");
  static_assert(What != Underivable::carries, "weft::scan has a derivative only with at most 8 real carries");
}

template <class Source>
constexpr bool has_sound_graph() {
  static_assert(HasGraph<Source>,
                "weft::fuse: the lambda could not run at compile time, for the reason above. Each helper that it "
                "calls, and each outer variable that it reads, must be constexpr");
  if constexpr (HasGraph<Source>) {
    if constexpr (is_within_limits<Source>()) {
      constexpr const Graph& graph = Source::graph;
      static_assert(!graph.has_bad_axis, "weft::Axis: the value has no such axis; one of rank r has -r to r - 1");
      static_assert(!graph.has_repeated_axis || graph.has_bad_axis, "weft::Axes: an axis is named twice");
      if constexpr (graph.has_bad_axis || graph.has_repeated_axis) {
        return false;
      } else if constexpr (graph.underivable != Underivable::nothing) {
        refuse_derivative<graph.underivable>();
        return false;
      } else if constexpr (graph.has_sparse) {
        return is_within_limits<Lowered<Source, false>>();
      } else {
        return true;
      }
    }
  }
  return false;
}

/// Whether the lambda of a Trace takes its arguments and gives results. If not, it does not compile.
template <class F, class... Parameters>
constexpr bool is_program(std::type_identity<Trace<F, Parameters...>>) {
  using Source = Trace<F, Parameters...>;
  // Clang forgets a function whose body has failed, so the parameters are tried before the body, and the call after it.
  [[maybe_unused]] constexpr bool has_parameters = has_parameters_for<F, typename Parameters::Placeholder...>();
  constexpr bool compiles = std::is_invocable_v<F, typename Parameters::Placeholder...> && requires {
    F{}(std::declval<typename Parameters::Placeholder>()...);
  };
  if constexpr (!compiles) {
    static_assert(has_parameters, "weft::fuse: the lambda must have one auto parameter for each argument of the call");
    return false;
  } else if constexpr (!is_result<typename Source::Returned>) {
    static_assert(is_result<typename Source::Returned>,
                  "weft::fuse: the lambda must return a value computed from its arguments, or a std::tuple of them");
    return false;
  } else if constexpr (constexpr int results = std::tuple_size_v<typename Source::Results>;
                       results > Graph::max_results) {
    static_assert(results <= Graph::max_results,
                  "weft::fuse: a program has at most 64 results; split it in two, or join some with hstack");
    return false;
  } else {
    return has_sound_graph<Source>();
  }
}

}  // namespace weft::detail
