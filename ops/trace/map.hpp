// How element-wise operations are recorded. Each struct in this folder is a stateless function of placeholders that
// works out a result's type and shape and adds its checks and nodes. So it is also a program that Fused can run.
#pragma once

#include <weft/ops/functions/function.hpp>
#include <weft/ops/trace/expr.hpp>
#include <weft/ops/trace/formula.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace weft::detail {

template <class F, std::size_t... I>
Index on_integers(const Index* operands) {
  return static_cast<Index>(F{}(operands[I]...));
}

/// The facts of F, which the host can also apply to the integers that it knows, as in `columns(x, 0, k - 1)`.
template <class F, std::size_t... I>
constexpr FunctionFacts facts_on_host(std::index_sequence<I...>) {
  FunctionFacts facts = facts_of<F>;
  facts.on_host = &on_integers<F, I...>;
  return facts;
}

/// F of some host integers, as the host works it out.
template <class F, class... E>
constexpr Edge host_integer(Graph& graph, E... operands) {
  const Operands in{{operands...}, sizeof...(E)};
  return graph.on_host(graph.map(facts_on_host<F>(std::index_sequence_for<E...>{}), Type::int64, in));
}

/// Records an element-wise node of placeholders and numbers `X...`, with NumPy's broadcasting.
template <class... X>
struct Broadcast {
  static constexpr int rank = std::max({Facts<X>::rank...});

  template <Type T>
  using Result = Expr<T, rank, (Facts<X>::outline | ...), real_of<X...>>;

  /// Every two arrays must broadcast.
  static constexpr Edge record(Graph& graph, const char* name, const FunctionFacts& function, Type type,
                               Term (&&terms)[sizeof...(X)], std::uint64_t value = 0) {
    static_assert(((Facts<X>::rank >= 2 ? Facts<X>::outline : 0U) | ...) != a_column ||
                      !((Facts<X>::rank == 1 && Facts<X>::outline == a_row) || ...),
                  "weft: a bare vector beside a result of row_* or per_row would broadcast to a square matrix; "
                  "say per_row(y) or per_col(y)");
    Operands edges;
    for (std::size_t i = 0; i < sizeof...(X); ++i) {
      edges.push(terms[i].edge);
      for (std::size_t j = 0; j < i; ++j) {
        if (terms[i].rank > 0 && terms[j].rank > 0) graph.checks.push({Check::broadcast, name, terms[j], terms[i]});
      }
    }
    return graph.map(function, type, edges, value);
  }
};

/// -1, 0 or 1 as the first is less than, equal to or greater than the second, where no type holds both.
struct CompareSigns : Function<Accepts::whole, Gives::common, Evaluation::scalar, 2> {
  static constexpr const char* name = "compare";
  WEFT_INLINE int operator()(std::int64_t a, std::uint64_t b) const {
    return a < 0 || static_cast<std::uint64_t>(a) < b ? -1 : static_cast<std::uint64_t>(a) > b ? 1 : 0;
  }
  WEFT_INLINE int operator()(std::uint64_t a, std::int64_t b) const { return -(*this)(b, a); }
};

/// Fails to compile, with the reason, unless a function that takes `T` takes that kind.
template <Accepts T, Kind K>
constexpr bool takes_kind() {
  constexpr bool value = (static_cast<unsigned>(T) & K) != 0;
  static_assert(value || T != Accepts::no_bools,
                "weft: bools cannot be subtracted or negated, as in NumPy; use ^, ! or cast<T>");
  static_assert(value || T != Accepts::whole, "weft: &, |, ^, ~, << and >> take bools or integers, as in NumPy");
  static_assert(value || T != Accepts::ordered, "weft: this function takes no complex numbers; use abs, real or imag");
  return value;
}

template <class F>
struct Map {
  template <class First, class... Rest>
  constexpr auto operator()(const First& first, const Rest&... rest) const {
    using Shape = Broadcast<First, Rest...>;
    constexpr Gives gives = F::gives;
    constexpr Type real = real_of<First, Rest...>;
    // A choice counts its condition as a bool, so that one between two literals has an array's type.
    constexpr Type common =
        promote({gives == Gives::choice ? Type::boolean : Facts<First>::type, Facts<Rest>::type...}, real);
    constexpr Type given = result_type(gives, common, real);
    using Result = typename Shape::template Result<given>;
    Graph& graph = graph_of(first, rest...);

    if constexpr (!takes_kind<F::accepts, kind_of(common)>()) {
      return refused<Result>(graph);
    } else if constexpr (gives == Gives::rounded && kind_of(common) <= integers) {
      return first;
    } else if constexpr (gives == Gives::comparison && differ_in_sign<First, Rest...>()) {
      const Edge order = Shape::record(
          graph, F::name, facts_of<CompareSigns>, Type::int64,
          {term_of(graph, first, computed(Facts<First>::type)), term_of(graph, rest, computed(Facts<Rest>::type))...});
      const Edge zero = graph.leaf(Op::literal, Type::int64, 0);
      return Result{&graph, graph.map(facts_of<F>, Type::boolean, {{order, zero}, 2})};
    } else {
      constexpr Type taken = gives == Gives::logic                                ? Type::boolean
                             : gives == Gives::comparison || gives == Gives::part ? computed(common)
                                                                                  : computed(given);
      constexpr Type made = gives == Gives::comparison ? Type::boolean : gives == Gives::part ? part_of(taken) : taken;
      if (gives != Gives::choice) require_fit(graph, F::name, first, given);
      (require_fit(graph, F::name, rest, given), ...);
      if constexpr (kind_of(made) == reals) learn_derivative<F>(graph);
      FunctionFacts function = facts_of<F>;
      if constexpr (taken == Type::int64 && made == Type::int64 && gives != Gives::choice)
        function = facts_on_host<F>(std::index_sequence_for<First, Rest...>{});
      const Edge edge = Shape::record(
          graph, F::name, function, made,
          {term_of(graph, first, gives == Gives::choice ? Type::boolean : taken), term_of(graph, rest, taken)...});
      return Result{&graph, graph.convert(edge, held(given))};
    }
  }

 private:
  template <class... X>
  static constexpr bool differ_in_sign() {
    return ((Facts<X>::type == Type::uint64) || ...) &&
           ((kind_of(Facts<X>::type) == integers && !is_unsigned(Facts<X>::type)) || ...);
  }
};

template <Type To>
struct Cast {
  template <Type T, int Rank, unsigned A, Type Real>
  constexpr auto operator()(const Expr<T, Rank, A, Real>& x) const {
    constexpr bool loses_part = kind_of(T) == complexes && (kind_of(To) == integers || kind_of(To) == reals);
    static_assert(!loses_part, "weft::cast would drop the imaginary part; use real, imag or abs");
    using Result = Expr<To, Rank, A, Real>;
    return loses_part ? refused<Result>(*x.graph) : Result{x.graph, x.graph->convert(x.edge, stored(To))};
  }
};

}  // namespace weft::detail
