// The programs that derivatives make of a program `F`. Each traces F on aliases of the arguments at some positions, and
// then sweeps the tape.
#pragma once

#include <weft/ops/call/fused.hpp>
#include <weft/ops/rewrites/derivatives/sweeps.hpp>
#include <weft/ops/rewrites/derivatives/tidy.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

namespace weft::detail {

/// What weft::along returns.
template <class... V>
struct Along {
  std::tuple<V...> values;
};

/// How many values an argument holds, or -1 if it is no Along.
template <class A>
inline constexpr int along_size = -1;
template <class... V>
inline constexpr int along_size<Along<V...>> = sizeof...(V);

/// Gives the edges that `body` does. Derivatives within it share its tape.
template <class Body>
constexpr auto on_tape(Graph& graph, Body body) {
  if (graph.tape != nullptr) return body();
  const int first = graph.nodes.size;
  Tape tape(graph);
  graph.tape = &tape;
  auto results = body();
  graph.tape = nullptr;
  Tidying::run(graph, first, {results.begin(), results.end()});
  return results;
}

template <class X>
inline constexpr bool is_real_value = false;
template <class X>
requires Traced<X> || HostScalar<X>
inline constexpr bool is_real_value<X> = kind_of(Facts<X>::type) == reals;

/// F on arguments of the types in the tuple `Arguments`, of which those at `Position...` are the variables.
template <class F, class Arguments, int... Position>
class Varied;

template <class F, class... A, int... Position>
class Varied<F, std::tuple<A...>, Position...> {
  template <int P>
  using At = std::tuple_element_t<P, std::tuple<A...>>;

  /// A number becomes a placeholder.
  template <class X>
  using Placeholder = std::conditional_t<Traced<X>, X, Expr<Type::any_float, 0, a_cell, Type::float32>>;

  template <int P>
  static constexpr int times_named = (0 + ... + int{P == Position});

  /// As in is_program(), a mistake in the body is not taken for one in the parameters.
  template <class... X>
  static constexpr bool is_called_with() {
    [[maybe_unused]] constexpr bool has_parameters = has_parameters_for<F, X...>();
    constexpr bool compiles = std::is_invocable_v<F, X...>;
    static_assert(compiles || has_parameters,
                  "weft: the program of a derivative must take each argument as an auto parameter");
    return compiles;
  }

  template <int... P>
  static constexpr bool is_called_with(Ids<P...>) {
    return is_called_with<std::conditional_t<(times_named<P> > 0), Placeholder<A>, A>...>();
  }

  template <int P>
  static constexpr auto argument(Graph& graph, const std::tuple<const A&...>& given) {
    if constexpr (times_named<P> == 0) {
      return std::get<P>(given);
    } else if constexpr (Traced<At<P>>) {
      return At<P>{&graph, variable_for(graph, std::get<P>(given).edge)};
    } else {
      return Placeholder<At<P>>{&graph, variable_for(graph, term_of(graph, std::get<P>(given), Type::float64).edge)};
    }
  }

  template <int... P>
  static constexpr auto arguments(Graph& graph, const std::tuple<const A&...>& given, Ids<P...>) {
    return std::tuple<decltype(argument<P>(graph, given))...>{argument<P>(graph, given)...};
  }

  static constexpr auto every_position = std::make_integer_sequence<int, sizeof...(A)>{};

 public:
  /// If not, it does not compile.
  static constexpr bool is_possible() {
    constexpr bool exist =
        ((Position >= 0 && Position < static_cast<int>(sizeof...(A)) && times_named<Position> == 1) && ...);
    static_assert(exist,
                  "weft: the positions of a derivative count the program's arguments from 0, and name each once");
    if constexpr (exist) {
      constexpr bool are_real = (is_real_value<At<Position>> && ...);
      static_assert(are_real,
                    "weft: a derivative is taken by a real array or number, not by integers, bools, complex numbers or "
                    "a functor");
      if constexpr (are_real) return is_called_with(every_position);
    }
    return false;
  }

  static constexpr auto arguments(Graph& graph, const std::tuple<const A&...>& given) {
    return arguments(graph, given, every_position);
  }

  static constexpr auto variables(const auto& arguments) { return std::tuple{std::get<Position>(arguments)...}; }
};

template <class Returned>
inline constexpr bool is_real_result = Traced<Returned>&& is_real_value<Returned>;
template <class... X>
inline constexpr bool is_real_result<std::tuple<X...>> = sizeof...(X) > 0 && ((Traced<X> && is_real_value<X>)&&...);

/// One derivative of F: the types of its call, and the steps that all kinds share.
template <class Call, class F, class... A>
struct Derivation {
  using Arguments = decltype(Call::arguments(std::declval<Graph&>(), std::declval<std::tuple<const A&...>>()));
  using Variables = decltype(Call::variables(std::declval<Arguments>()));
  using Returned = std::remove_cvref_t<decltype(std::apply(F{}, std::declval<Arguments>()))>;

  /// Calls `derive(variables, results)` with lists of edges. It gives those of the placeholders in the tuple `Made`.
  template <class Made, class Derive>
  static constexpr Made run(Graph& graph, const std::tuple<const A&...>& given, Derive derive) {
    static_assert(std::max(std::tuple_size_v<Made>, std::tuple_size_v<Variables>) <= Graph::max_results,
                  "weft: a derivative has at most 64 positions and 64 results");
    const auto edges = on_tape(graph, [&] {
      const Arguments arguments = Call::arguments(graph, given);
      const auto variables = edges_of(Call::variables(arguments));
      for (const Edge e : variables) {
        if (graph.nodes[graph.nodes[e.node].in[0].node].sparse) graph.underivable = Underivable::sparse;
      }
      return derive(variables, edges_of(as_tuple(std::apply(F{}, arguments))));
    });
    return placeholders<Made>(graph, edges.span(), std::make_index_sequence<std::tuple_size_v<Made>>{});
  }

  /// Replaces the variables by their cotangents.
  template <int Count>
  static constexpr void pull(Graph& graph, std::span<const Edge> results, std::span<const Term> cotangents,
                             List<Edge, Count>& variables) {
    pull_back(graph, results, cotangents, {variables.begin(), variables.end()}, types_of(Variables{}).span());
  }

 private:
  template <class Made, std::size_t... I>
  static constexpr Made placeholders(Graph& graph, std::span<const Edge> edges, std::index_sequence<I...>) {
    return {std::tuple_element_t<I, Made>{&graph, edges[I]}...};
  }

  template <class... X>
  static constexpr List<Type, sizeof...(X)> types_of(const std::tuple<X...>&) {
    return {{stored(Facts<X>::type)...}, sizeof...(X)};
  }
};

/// The tuple, or its element if it has only one.
template <class... X>
constexpr auto unless_single(const std::tuple<X...>& values) {
  if constexpr (sizeof...(X) == 1) {
    return std::get<0>(values);
  } else {
    return values;
  }
}

/// References to the values of an Along, or to any other argument.
template <class A>
constexpr auto values_in(const A& argument) {
  if constexpr (along_size<A> >= 0) {
    return std::apply([](const auto&... x) { return std::tie(x...); }, argument.values);
  } else {
    return std::tie(argument);
  }
}

template <class... A>
constexpr Graph& graph_among(const A&... arguments) {
  return std::apply([](const auto&... x) -> Graph& { return graph_of(x...); }, std::tuple_cat(values_in(arguments)...));
}

/// Stands for that many results of a derivative that a static_assert has refused.
template <std::size_t... I>
constexpr auto refused_results(Graph& graph, std::index_sequence<I...>) {
  return unless_single(std::tuple{(void(I), refused<Expr<Type::float64, 0, a_cell, Type::float64>>(graph))...});
}

template <class F, bool WithValue, int... Position>
struct Gradient {
  template <class... A>
  constexpr auto operator()(const A&... given) const {
    using Call = Varied<F, std::tuple<A...>, Position...>;
    Graph& graph = graph_among(given...);
    constexpr auto each_result = std::make_index_sequence<sizeof...(Position) + WithValue>{};
    if constexpr (!Call::is_possible()) {
      return refused_results(graph, each_result);
    } else if constexpr (!gives_one_number<typename Derivation<Call, F, A...>::Returned>()) {
      return refused_results(graph, each_result);
    } else {
      using Of = Derivation<Call, F, A...>;
      using Value = std::conditional_t<WithValue, std::tuple<typename Of::Returned>, std::tuple<>>;
      using Made = decltype(std::tuple_cat(Value{}, typename Of::Variables{}));
      return unless_single(Of::template run<Made>(graph, {given...}, [&](auto variables, const auto& results) {
        const Term one[] = {{Formula(graph, results[0]).like(1).edge}};
        Of::pull(graph, results.span(), one, variables);
        List<Edge, std::tuple_size_v<Made>> made;
        if (WithValue) made.push(results[0]);
        for (const Edge gradient : variables) made.push(gradient);
        return made;
      }));
    }
  }

 private:
  template <class Returned>
  static constexpr bool gives_one_number() {
    constexpr bool is_one = requires {
      requires Traced<Returned> && is_real_value<Returned> && Facts<Returned>::rank == 0;
    };
    static_assert(is_one,
                  "weft: the program of grad or value_and_grad must give one real number; reduce it with sum or mean, "
                  "or use weft::vjp");
    return is_one;
  }
};

/// A tangent or a cotangent for a value of type X.
template <class V, class X>
concept ChangeOf = (Traced<V> || HostScalar<V>)&&(kind_of(Facts<V>::type) <= reals) &&
                   (Facts<V>::rank == Facts<X>::rank);

/// jvp if it goes `Forward`, and else vjp. The last argument is an Along.
template <class F, bool Forward, int... Position>
struct Directional {
  template <class... A>
  constexpr auto operator()(const A&... given) const {
    constexpr int last = sizeof...(A) - 1;
    constexpr bool has_along = along_size<std::tuple_element_t<last, std::tuple<A...>>> >= 0;
    static_assert(has_along, "weft: the last argument of jvp and vjp is weft::along(...)");
    Graph& graph = graph_among(given...);
    if constexpr (has_along) {
      return split(graph, std::tie(given...), std::make_integer_sequence<int, last>{});
    } else {
      return refuse(graph);
    }
  }

 private:
  static constexpr auto refuse(Graph& graph) {
    return refused_results(graph, std::make_index_sequence < Forward ? 1 : sizeof...(Position) > {});
  }

  template <class... V, class... X>
  static constexpr bool suit(const std::tuple<X...>&) {
    if constexpr (sizeof...(X) == sizeof...(V)) return (ChangeOf<V, X> && ...);
    return false;
  }

  template <class... X, class... V>
  static constexpr List<Term, sizeof...(V)> terms_of(Graph& graph, const std::tuple<X...>&, const V&... changes) {
    return {{term_of(graph, changes, held(Facts<X>::type))...}, sizeof...(V)};
  }

  template <class Of, class... V>
  static constexpr bool takes() {
    constexpr bool is_real = is_real_result<typename Of::Returned>;
    static_assert(is_real,
                  "weft: the program of jvp or vjp must give real values that are computed from its arguments");
    if constexpr (is_real) {
      using Results = decltype(as_tuple(typename Of::Returned{}));
      constexpr bool fits = suit<V...>(std::conditional_t<Forward, typename Of::Variables, Results>{});
      static_assert(fits || !Forward,
                    "weft::jvp: weft::along takes a real tangent for each position, of that argument's rank");
      static_assert(fits || Forward,
                    "weft::vjp: weft::along takes a real cotangent for each result, of that result's rank");
      return fits;
    }
    return false;
  }

  template <class... V, class... A>
  static constexpr auto derive(Graph& graph, const Along<V...>& along, const A&... given) {
    using Call = Varied<F, std::tuple<A...>, Position...>;
    using Of = Derivation<Call, F, A...>;
    if constexpr (!Call::is_possible()) {
      return refuse(graph);
    } else if constexpr (!takes<Of, std::remove_cvref_t<V>...>()) {
      return refuse(graph);
    } else {
      using Results = decltype(as_tuple(typename Of::Returned{}));
      using Seeded = std::conditional_t<Forward, typename Of::Variables, Results>;
      using Made = std::conditional_t<Forward, Results, typename Of::Variables>;
      const auto seeds = std::apply([&](const auto&... v) { return terms_of(graph, Seeded{}, v...); }, along.values);
      const Made made = Of::template run<Made>(graph, {given...}, [&](auto variables, auto results) {
        if constexpr (Forward) {
          push_forward(graph, variables.span(), seeds.span(), {results.begin(), results.end()});
          return results;
        } else {
          Of::pull(graph, results.span(), seeds.span(), variables);
          return variables;
        }
      });
      if constexpr (Forward && std::is_same_v<typename Of::Returned, Results>) {
        return made;
      } else {
        return unless_single(made);
      }
    }
  }

  template <class All, int... I>
  static constexpr auto split(Graph& graph, const All& all, Ids<I...>) {
    return derive(graph, std::get<sizeof...(I)>(all), std::get<I>(all)...);
  }
};

}  // namespace weft::detail
