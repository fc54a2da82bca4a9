// From a lambda and the types of its arguments to a graph.
#pragma once

#include <weft/ops/graph/writes.hpp>
#include <weft/ops/trace/expr.hpp>

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

namespace weft::detail {

template <class... X>
constexpr std::tuple<X...> as_tuple(const std::tuple<X...>& results) {
  return results;
}

template <class X>
constexpr std::tuple<X> as_tuple(const X& result) {
  return {result};
}

template <class... X>
constexpr List<Edge, sizeof...(X)> edges_of(const std::tuple<X...>& values) {
  return std::apply([](const X&... x) { return List<Edge, sizeof...(X)>{{x.edge...}, sizeof...(X)}; }, values);
}

/// A parameter of a program: an array, or a host scalar.
template <Op Kind, Type T, int Rank, Type Real>
struct Parameter {
  using Placeholder = Expr<T, Rank, (Rank >= 2 ? a_matrix : Rank == 1 ? a_row : a_cell), Real>;
  static constexpr bool is_distributed_sparse = false;

  static constexpr Placeholder add_to(Graph& graph, int position) {
    if (Kind == Op::array) return {&graph, graph.argument(T, position, Rank)};
    return {&graph, number_leaf(graph, Kind, T, std::uint64_t{2} * position, std::uint64_t{2} * position + 1)};
  }
};

template <Type T, Type Real, bool Transposed, bool Distributed = false>
struct SparseParameter {
  using Placeholder = Expr<T, 2, a_matrix, Real>;
  static constexpr bool is_distributed_sparse = Distributed;

  static constexpr Placeholder add_to(Graph& graph, int position) {
    return {&graph, graph.argument(T, position, 2, true).transposed(Transposed)};
  }
};

template <class F>
struct FunctorParameter {
  using Placeholder = TracedFunctor<F>;
  static constexpr bool is_distributed_sparse = false;

  static constexpr Placeholder add_to(Graph&, int position) { return {position}; }
};

template <class Returned>
inline constexpr bool is_result = Traced<Returned>;
template <class... X>
inline constexpr bool is_result<std::tuple<X...>> = sizeof...(X) > 0 && (Traced<X> && ...);

template <class F, class... Parameters>
struct Trace {
  using Returned = std::remove_cvref_t<decltype(F{}(std::declval<typename Parameters::Placeholder>()...))>;
  using Results = decltype(as_tuple(std::declval<std::conditional_t<std::is_void_v<Returned>, int, Returned>>()));
  static constexpr bool has_distributed_sparse = (Parameters::is_distributed_sparse || ...);

  template <int... Position>
  static constexpr Graph record(std::integer_sequence<int, Position...>, bool folds) {
    Graph graph;
    graph.folds = folds;
    const std::tuple<typename Parameters::Placeholder...> arguments{Parameters::add_to(graph, Position)...};
    const auto add_results = [&]<class... X>(const X&... results) {
      (graph.results.push(term_of(graph, results, stored(Facts<X>::type))), ...);
    };
    std::apply(add_results, as_tuple(std::apply(F{}, arguments)));
    find_writes(graph);
    return graph;
  }

  static constexpr auto every_position = std::make_integer_sequence<int, sizeof...(Parameters)>{};
  static constexpr Graph graph = record(every_position, false);
};

/// The same program, for the calls in which its derivatives meet an extent of 1 that was broadcast.
template <class Source>
struct WithFolds {
  static constexpr bool has_distributed_sparse = Source::has_distributed_sparse;
  static constexpr Graph graph = Source::record(Source::every_position, true);
};

constexpr bool may_need_folds(const Graph& graph) {
  return graph.has_gradients && !graph.folds &&
         std::any_of(graph.checks.begin(), graph.checks.end(),
                     [](const Check& check) { return check.asks_for_folds(); });
}

}  // namespace weft::detail
