// How a user's functors are recorded.
#pragma once

#include <weft/ops/functions/operation.hpp>
#include <weft/ops/trace/neighbours.hpp>
#include <weft/ops/trace/program.hpp>
#include <weft/ops/trace/recurrence.hpp>
#include <weft/ops/trace/reduce.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <tuple>
#include <type_traits>

namespace weft::detail {

/// Converts between a kernel's numbers and a functor's.
template <class To, class From>
WEFT_INLINE To handed_over(From x) {
  if constexpr (is_complex<From>) {
    return To(x.re, x.im);
  } else if constexpr (is_complex<To> && !std::is_arithmetic_v<From>) {
    return To(x.real(), x.imag());
  } else {
    return static_cast<To>(x);
  }
}

/// What a functor returns: one number, or a Kokkos::Array of several.
template <class R>
struct Returns {
  using Number = R;
  static constexpr int several = 0;
};

template <class R>
requires requires { R::size(), std::declval<R&>()[0]; }
struct Returns<R> {
  using Number = typename R::value_type;
  static constexpr int several = static_cast<int>(R::size());
};

/// Reads one element of such an array.
template <int K>
struct Member : InnerFunction<0> {
  static constexpr char name[] = {'[', static_cast<char>('0' + K), ']', 0};
  template <class T, int Count>
  WEFT_INLINE T operator()(const Several<T, Count>& several) const {
    return several.at[K];
  }
};

/// `F` on operands of types `In...`, with its result in type `Out`, or that `Count` of them.
template <class F, int Count, Type Out, Type... In>
struct UserFunction : InnerFunction<8>, Foreign {
  static constexpr const char* name = "map";
  static constexpr Purpose purpose = Count > 0 ? Purpose::several : Purpose::none;
  static constexpr int functor_size = std::is_empty_v<F> && std::is_default_constructible_v<F> ? 0 : sizeof(F);
  using Result = std::conditional_t<(Count > 0), Several<ValueOf<Out>, Count + (Count == 0)>, ValueOf<Out>>;

  template <class... V>
  WEFT_INLINE static Result apply(const F& f, V... x) {
    const auto given = f(handed_over<PublicValueOf<In>>(x)...);
    if constexpr (Count > 0) {
      Result all;
      WEFT_UNROLL
      for (int k = 0; k < Count; ++k) all.at[k] = handed_over<ValueOf<Out>>(given[k]);
      return all;
    } else {
      return handed_over<ValueOf<Out>>(given);
    }
  }

  template <class... V>
  WEFT_INLINE Result operator()(V... x) const {
    return apply(F{}, x...);
  }

  /// As Kokkos does, a kernel takes the bytes of the functor, while the user's own keeps its Views alive.
  template <class... V>
  WEFT_INLINE static Result with_state(const std::byte* state, V... x) {
    return apply(*reinterpret_cast<const F*>(state), x...);
  }
};

template <class F, Type T>
struct UserReduction : Reduction<UserReduction<F, T>>, Foreign {
  static constexpr const char* name = "row_reduce";

  using Number = ValueOf<computed(T)>;

  template <class Element>
  using StateFor = Element;

  template <class V>
  WEFT_INLINE static V merge(V a, V b) {
    constexpr UserFunction<F, 0, T, T, T> f;
    if constexpr (std::is_same_v<V, Number>) {
      return f(a, b);
    } else {
      for (unsigned i = 0; i < sizeof a / sizeof a[0]; ++i) a[i] = f(a[i], b[i]);
      return a;
    }
  }
};

/// The member `derivative` of F as a functor, with the same state.
template <class F>
struct DerivativeOf {
  F functor;

  template <class... X>
  WEFT_INLINE auto operator()(X... x) const {
    return functor.derivative(x...);
  }
};

template <class F>
requires std::is_empty_v<F> && std::is_default_constructible_v<F>
struct DerivativeOf<F> {
  template <class... X>
  WEFT_INLINE auto operator()(X... x) const {
    return F{}.derivative(x...);
  }
};

/// Whether that member gives a number for each of that many results and each operand.
template <class F, int Results, class... X>
concept HasDerivative = requires(const F f, X... x) {
  requires std::max(Returns<std::remove_cvref_t<decltype(f.derivative(x...))>>::several, 1)
  == Results * sizeof...(X);
};

/// With `IsArgument`, the functor is one of the call's, and may have state.
template <class F, bool IsArgument, Type... In>
constexpr bool accepts_functor() {
  constexpr bool reaches_kernel = IsArgument || (std::is_empty_v<F> && std::is_default_constructible_v<F>);
  constexpr bool callable = requires(const F f, PublicValueOf<In>... x) {
    requires NumericElement<typename Returns<std::remove_cvref_t<decltype(f(x...))>>::Number>;
  };
  static_assert(reaches_kernel,
                "weft: a functor that the lambda makes, or that row_reduce takes, must be a stateless struct; pass one "
                "with state to the program as an argument, for weft::map");
  static_assert(!reaches_kernel || callable,
                "weft: a functor needs a const call operator that takes an element of each operand and returns a "
                "number, or a Kokkos::Array of them");
  return reaches_kernel && callable;
}

template <class F, bool IsArgument = false>
struct UserMap {
  int position = 0;

  /// An array keeps its type, and a number takes the common one.
  template <class One, class... All>
  static constexpr Type taken = held(is_weak(Facts<One>::type) ? promote({Facts<All>::type...}, real_of<All...>)
                                                               : Facts<One>::type);

  template <class... X>
  constexpr auto operator()(const X&... x) const {
    using Shape = Broadcast<X...>;
    static_assert(sizeof...(X) <= max_arity, "weft::map takes at most 16 operands");
    Graph& graph = graph_of(x...);
    if constexpr (accepts_functor<F, IsArgument, taken<X, X...>...>() && sizeof...(X) <= max_arity) {
      using Given = Returns<std::remove_cvref_t<std::invoke_result_t<const F, PublicValueOf<taken<X, X...>>...>>>;
      constexpr Type given = type_of<typename Given::Number>;
      (require_fit(graph, "map", x, taken<X, X...>), ...);
      using Applied = UserFunction<F, Given::several, given, taken<X, X...>...>;
      const typename Shape::template Result<given> result{
          &graph, Shape::record(graph, Applied::name, facts_of<Applied>, given, {term_of(graph, x, taken<X, X...>)...},
                                static_cast<std::uint64_t>(position))};
      const auto results = members(result, std::make_integer_sequence<int, Given::several>{});
      if constexpr (HasDerivative<F, std::max(Given::several, 1), PublicValueOf<taken<X, X...>>...>) {
        if (graph.tape != nullptr) note_partials(graph, as_tuple(results), x...);
      }
      return results;
    } else {
      return refused<typename Shape::template Result<Type::float64>>(graph);
    }
  }

 private:
  template <class X, int... K>
  static constexpr auto members(const X& x, Ids<K...>) {
    if constexpr (sizeof...(K) == 0) {
      return x;
    } else {
      return std::tuple{X{x.graph, x.graph->map(facts_of<Member<K>>, Facts<X>::type, {{x.edge}, 1})}...};
    }
  }

  template <class Results, class... X>
  constexpr void note_partials(Graph& graph, const Results& results, const X&... x) const {
    const auto partials = edges_of(as_tuple(UserMap<DerivativeOf<F>, IsArgument>{position}(x...)));
    std::span<const Edge> rest = partials.span();
    for (const Edge result : edges_of(results)) {
      noted(graph, {Rule::weighted}, result, {edge_if_traced(x)...}, rest.first(sizeof...(X)));
      rest = rest.subspan(sizeof...(X));
    }
  }
};

struct UserMapOfArgument {
  template <class F, class... X>
  constexpr auto operator()(const TracedFunctor<F>& f, const X&... x) const {
    return UserMap<F, true>{f.position}(x...);
  }
};

template <class F>
struct UserRowReduce {
  template <Type T, int Rank, unsigned A, Type Real, class Identity>
  constexpr auto operator()(const Expr<T, Rank, A, Real>& x, const Identity& identity) const {
    RequireRows<Rank>();
    constexpr bool fits =
        Facts<Identity>::rank == 0 && (kind_of(T) == complexes || kind_of(Facts<Identity>::type) != complexes);
    static_assert(fits, "weft::row_reduce: the identity must be a scalar that converts to the elements' type");
    using Result = Expr<T, Rank, A & a_column, Real>;
    Graph& graph = *x.graph;
    if constexpr (fits && accepts_functor<F, false, held(T), held(T)>()) {
      require_fit(graph, "row_reduce", identity, T);
      const Edge rows = term_of(graph, x, computed(T)).edge, start = term_of(graph, identity, computed(T)).edge;
      const Node node{.op = Op::reduce, .over = the_columns, .function = facts_of<UserReduction<F, held(T)>>};
      const Edge edge = rows.has_cols() ? graph.row_operation(node, {rows, start}, frame_along(rows, last_axis))
                                        : graph.map(facts_of<UserFunction<F, 0, held(T), held(T), held(T)>>,
                                                    computed(T), {{start, rows}, 2});
      if constexpr (kind_of(T) == reals && HasDerivative<F, 1, PublicValueOf<held(T)>, PublicValueOf<held(T)>>) {
        using Row = Expr<computed(T), Rank, A, Real>;
        if (graph.tape != nullptr)
          noted(graph, {Rule::weighted}, edge, {rows},
                {weight(Row{&graph, rows}, Expr<computed(T), 0, a_cell, Real>{&graph, start})});
      }
      return Result{&graph, graph.convert(edge, held(T))};
    } else {
      return refused<Result>(graph);
    }
  }

 private:
  struct Step {
    template <class X>
    constexpr X operator()(const X& a, const X& b) const {
      return {a.graph, a.graph->convert(UserMap<F>{}(a, b).edge, Facts<X>::type)};
    }
  };

  /// In any order the result is the same, so it is f(all the others, x) for each element x.
  template <class Row, class Start>
  static constexpr Edge weight(const Row& x, const Start& start) {
    const auto moved = [&](const auto& running, int distance) {
      return Row{x.graph, ShiftAndFill{}(the_columns, running, distance, start).edge};
    };
    const Row others = !x.edge.has_cols()
                           ? Row{x.graph, start.edge}
                           : Step{}(moved(Recurrence<Step, 1, false>{}(the_columns, start, x), 1),
                                    moved(Recurrence<Step, 1, false, true>{}(the_columns, start, x), -1));
    return std::get<1>(UserMap<DerivativeOf<F>>{}(others, x)).edge;
  }
};

}  // namespace weft::detail
