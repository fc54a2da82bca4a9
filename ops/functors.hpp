// Operations of the user's own. A functor is a stateless struct at namespace scope with a const KOKKOS_FUNCTION call
// operator. It sees 16-bit floats as float, and complex numbers as Kokkos::complex.
#pragma once

#include <weft/ops/fuse.hpp>
#include <weft/ops/trace/map.hpp>
#include <weft/ops/trace/reduce.hpp>

#include <tuple>
#include <type_traits>

namespace weft {
namespace detail {

template <class A>
concept Functor = std::is_class_v<A> && !CallPrefix<A> && !Traced<A> && !AnyArray<A> && !HostScalar<A>;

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

/// `F` on operands of types `In...`, with its result in type `Out`.
template <class F, Type Out, Type... In>
struct UserFunction : InnerFunction<8>, Foreign {
  static constexpr const char* name = "map";

  template <class... V>
  WEFT_INLINE auto operator()(V... x) const {
    return handed_over<ValueOf<Out>>(F{}(handed_over<PublicValueOf<In>>(x)...));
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
    constexpr UserFunction<F, T, T, T> f;
    if constexpr (std::is_same_v<V, Number>) {
      return f(a, b);
    } else {
      for (unsigned i = 0; i < sizeof a / sizeof a[0]; ++i) a[i] = f(a[i], b[i]);
      return a;
    }
  }
};

template <class F, Type... In>
constexpr bool accepts_functor() {
  constexpr bool stateless = std::is_empty_v<F> && std::is_default_constructible_v<F>;
  constexpr bool callable = requires(const F f, PublicValueOf<In>... x) {
    { f(x...) } -> NumericElement;
  };
  static_assert(stateless, "weft: a functor must be a stateless struct; pass run-time values as operands");
  static_assert(
      !stateless || callable,
      "weft: a functor needs a const call operator that takes an element of each operand and returns a number");
  return stateless && callable;
}

template <class F>
struct UserMap {
  /// An array keeps its type, and a number takes the common one.
  template <class One, class... All>
  static constexpr Type taken = held(is_weak(Facts<One>::type) ? promote({Facts<All>::type...}, real_of<All...>)
                                                               : Facts<One>::type);

  template <class... X>
  constexpr auto operator()(const X&... x) const {
    using Shape = Broadcast<X...>;
    static_assert(sizeof...(X) <= max_arity, "weft::map takes at most six operands");
    Graph& graph = graph_of(x...);
    if constexpr (accepts_functor<F, taken<X, X...>...>() && sizeof...(X) <= max_arity) {
      constexpr Type given = type_of<std::invoke_result_t<const F, PublicValueOf<taken<X, X...>>...>>;
      (require_fit(graph, "map", x, taken<X, X...>), ...);
      using Applied = UserFunction<F, given, taken<X, X...>...>;
      return typename Shape::template Result<given>{
          &graph,
          Shape::record(graph, Applied::name, facts_of<Applied>, given, {term_of(graph, x, taken<X, X...>)...})};
    } else {
      return refused<typename Shape::template Result<Type::float64>>(graph);
    }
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
    if constexpr (fits && accepts_functor<F, held(T), held(T)>()) {
      require_fit(graph, "row_reduce", identity, T);
      const Edge rows = term_of(graph, x, computed(T)).edge, start = term_of(graph, identity, computed(T)).edge;
      const Node node{.op = Op::reduce, .over = the_columns, .function = facts_of<UserReduction<F, held(T)>>};
      const Edge edge = rows.has_cols() ? graph.row_operation(node, {rows, start}, frame_along(rows, last_axis))
                                        : graph.map(facts_of<UserFunction<F, held(T), held(T), held(T)>>, computed(T),
                                                    {{start, rows}, 2});
      return Result{&graph, graph.convert(edge, held(T))};
    } else {
      return refused<Result>(graph);
    }
  }
};

/// Runs or records `Program<F>`, where F is the one functor among the arguments, on the others.
template <template <class> class Program, class... A>
constexpr auto with_functor(const A&... arguments) {
  using F = std::remove_cvref_t<std::tuple_element_t<0, decltype(std::tuple_cat(only_if<Functor<A>>(arguments)...))>>;
  return std::apply(Fused<Program<F>>{}, std::tuple_cat(only_if<!Functor<A>>(arguments)...));
}

template <class... A>
concept TakesFunctor = (0 + ... + (Functor<A> ? 1 : 0)) == 1 && ((Traced<A> || AnyArray<A>) || ...);

}  // namespace detail

/// `weft::map(f, x...)` is `f` of the elements of up to six operands, which broadcast. Write the `weft::`, or
/// `using namespace std` would make it std::map.
template <class... A>
requires detail::TakesFunctor<A...>
constexpr auto map(const A&... arguments) { return detail::with_functor<detail::UserMap>(arguments...); }

/// `row_reduce(f, x, identity)` combines the elements of each row in any order, and `identity` once or more. So `f(a,
/// b)` must be associative and commutative, and further identities must change nothing. The result has the type of `x`.
template <class... A>
requires detail::TakesFunctor<A...>
constexpr auto row_reduce(const A&... arguments) { return detail::with_functor<detail::UserRowReduce>(arguments...); }

}  // namespace weft
