// How recurrences are recorded. The step has a graph of its own, which becomes the function of their nodes.
#pragma once

#include <weft/ops/functions/loop_body.hpp>
#include <weft/ops/functions/operators.hpp>
#include <weft/ops/trace/program.hpp>
#include <weft/ops/trace/reduce.hpp>

#include <algorithm>
#include <bit>
#include <tuple>
#include <type_traits>
#include <utility>

namespace weft::detail {

template <Type... T>
struct Types {};

/// The `Step` of a recurrence on carries and operands of those types. `AsTuple` is how it takes and gives the carries.
template <class Step, bool AsTuple, Type Real, class Carries, class Given>
struct StepTrace;

template <class Step, bool AsTuple, Type Real, Type... Carry, Type... Given>
struct StepTrace<Step, AsTuple, Real, Types<Carry...>, Types<Given...>> {
  template <Type T>
  using Element = Expr<T, 0, a_cell, Real>;

  static constexpr auto call(const std::tuple<Element<Carry>...>& carries, const Element<Given>&... operands) {
    if constexpr (AsTuple) {
      return as_tuple(Step{}(carries, operands...));
    } else {
      return as_tuple(Step{}(std::get<0>(carries), operands...));
    }
  }

  using Returned = decltype(call({}, Element<Given>{}...));
  static constexpr bool gives_carries = std::tuple_size_v<Returned> == sizeof...(Carry);

  template <bool Widens, class... X>
  static Types<(Widens ? promote({Carry, Facts<X>::type}, Real) : Facts<X>::type)...> types_in(std::tuple<X...>);
  /// The same for carries of the types that this one gives, or with `Widens` of those that hold both.
  template <bool Widens>
  using Next = StepTrace<Step, AsTuple, Real, decltype(types_in<Widens>(Returned{})), Types<Given...>>;
  using Strong = StepTrace<Step, AsTuple, Real, Types<(is_weak(Carry) ? stored(Carry) : Carry)...>, Types<Given...>>;

  static constexpr Type carries[sizeof...(Carry)] = {Carry...};

  static constexpr Graph record() {
    Graph graph;
    graph.is_step = true;
    int position = 0;
    const auto parameter = [&](Type type) { return graph.argument(held(type), position++, 0); };
    const std::tuple<Element<Carry>...> before{Element<Carry>{&graph, parameter(Carry)}...};
    const std::tuple<Element<Given>...> operands{Element<Given>{&graph, parameter(Given)}...};
    std::apply([&](const auto&... next) { (graph.results.push(term_of(graph, next, held(Carry))), ...); },
               std::apply([&](const auto&... x) { return call(before, x...); }, operands));
    return graph;
  }

  /// The step on whole arrays, in the program's own graph.
  static constexpr void replay(Graph& graph, std::span<const Edge> in, std::span<Edge> out) {
    std::size_t taken = 0, given = 0;
    const auto operand = [&] { return in[taken++]; };
    const std::tuple<Element<Carry>...> before{Element<Carry>{&graph, operand()}...};
    const std::tuple<Element<Given>...> operands{Element<Given>{&graph, operand()}...};
    std::apply([&](const auto&... next) { ((out[given++] = term_of(graph, next, held(Carry)).edge), ...); },
               std::apply([&](const auto&... x) { return call(before, x...); }, operands));
  }
};

/// The trace whose carries have the types that they keep. A type may take a turn for each carry to reach another, and
/// those that go on changing places are widened.
template <class Traced, int Turns>
constexpr auto settled() {
  using Next = typename Traced::template Next<(Turns <= 0)>;
  if constexpr (!std::is_same_v<Next, Traced>) {
    return settled<Next, Turns - 1>();
  } else if constexpr (!std::is_same_v<typename Traced::Strong, Traced>) {
    return settled<typename Traced::Strong, 0>();
  } else {
    return Traced{};
  }
}

template <class Traced>
class BodyOf {
 public:
  static constexpr Graph graph = Traced::record();
  static constexpr bool is_elementwise = std::all_of(graph.nodes.begin(), graph.nodes.end(), [](const Node& node) {
    return node.axes == 0 && (node.op == Op::array || node.op == Op::literal || node.is_elementwise());
  });

 private:
  template <int N>
  struct At {
    static constexpr Node node = graph.nodes[N];
    static constexpr BodyAction action = node.op == Op::array     ? BodyAction::parameter
                                         : node.op == Op::literal ? BodyAction::literal
                                                                  : BodyAction::compute;
    template <int... I>
    static BodyStep<N, action, node.type, typename FunctionWith<node.function.key>::Type, node.value,
                    node.in[I].node...>
        step(Ids<I...>);
    using Step = decltype(step(std::make_integer_sequence<int, node.arity>{}));
  };

  template <int... R, int... N>
  static LoopBody<Ids<graph.results[R].edge.node...>, typename At<N>::Step...> body(Ids<R...>, Ids<N...>);

 public:
  using Function = decltype(body(std::make_integer_sequence<int, graph.results.size>{},
                                 std::make_integer_sequence<int, graph.nodes.size>{}));
};

/// Adds a node for each of the `carries`, whose starts are the first operands. The note has the step's function and its
/// replay, the axis, and `backwards` or 0. The replay takes the values that `in` was `made_of`.
constexpr void add_recurrence(Graph& graph, const Note& note, const Operands& in, Edges made_of, Edge model,
                              std::span<Edge> carries) {
  for (int k = 0; k < std::ssize(carries); ++k) {
    const Node node{.op = Op::recurrence,
                    .type = graph.type(in[k]),
                    .axes = the_columns,
                    .value = static_cast<std::uint64_t>(k) | note.value,
                    .function = note.function};
    carries[k] = graph.along_rows(node, in.span(), frame_along(model, note.axis));
  }
  if (graph.tape != nullptr) graph.tape->note(note, std::span<const Edge>(carries), made_of, {});
}

/// It takes the starts of its `Carries`, and then the operands.
template <class Step, int Carries, bool AsTuple, bool Backwards = false>
struct Recurrence {
  template <class... X>
  constexpr auto operator()(AxisSet along, const X&... x) const {
    return record(along, std::make_integer_sequence<int, Carries>{},
                  std::make_integer_sequence<int, static_cast<int>(sizeof...(X)) - Carries>{}, x...);
  }

 private:
  template <int... K, int... J, class... X>
  static constexpr auto record(AxisSet along, Ids<K...>, Ids<J...>, const X&... x) {
    using All = std::tuple<Facts<X>...>;
    constexpr int rank = std::max({0, std::tuple_element_t<Carries + J, All>::rank...});
    constexpr Type real = real_of<X...>;
    constexpr bool has_axis = ((std::tuple_element_t<K, All>::rank < rank) && ...);
    static_assert(has_axis, "weft::scan: some operand must be an array, and the start must have fewer axes than that");
    static_assert(sizeof...(X) <= max_arity, "weft::scan takes at most 16 carries and operands together");
    using First = StepTrace<Step, AsTuple, real, Types<std::tuple_element_t<K, All>::type...>,
                            Types<std::tuple_element_t<Carries + J, All>::type...>>;
    static_assert(First::gives_carries, "weft::scan: the step must return as many values as the start has");
    Graph& graph = graph_of(x...);
    constexpr unsigned outline = rank > 1 ? a_matrix : a_row;
    if constexpr (!has_axis || sizeof...(X) > max_arity || !First::gives_carries) {
      return returned(refused<Expr<stored(First::carries[K]), rank, outline, real>>(graph)...);
    } else {
      using Settled = decltype(settled<First, Carries + 1>());
      using Body = BodyOf<Settled>;
      static_assert(Body::is_elementwise, "weft::scan: the step must be element-wise");
      constexpr Type types[] = {Settled::carries[K]..., std::tuple_element_t<Carries + J, All>::type...};
      Term terms[sizeof...(X)];
      int count = 0;
      const auto add = [&](const auto& operand) {
        require_fit(graph, "scan", operand, types[count]);
        terms[count] = term_of(graph, operand, held(types[count]));
        ++count;
      };
      (add(x), ...);
      Edge carries[Carries];
      const Note note{.rule = Rule::recurrence,
                      .axis = highest_of(along),
                      .function = facts_of<typename Body::Function>,
                      .value = Backwards ? backwards : 0,
                      .replay = &Settled::replay};
      add_nodes(graph, Body::graph, note, terms, carries);
      return returned(Expr<Settled::carries[K], rank, outline, real>{&graph, carries[K]}...);
    }
  }

  static constexpr void add_nodes(Graph& graph, const Graph& body, const Note& note, std::span<Term> terms,
                                  std::span<Edge> carries) {
    Operands in;
    Edge largest = terms[Carries].edge;
    for (Term& term : terms) {
      if (in.size < Carries && term.rank > 0) term = {term.edge.seen(AxisMap::moving(0, note.axis)), term.rank + 1};
      if (std::popcount(term.edge.axes()) > std::popcount(largest.axes())) largest = term.edge;
      for (const Term& earlier : terms.first(in.size)) {
        if (term.rank > 0 && earlier.rank > 0) graph.checks.push({Check::broadcast, "scan", earlier, term});
      }
      in.push(term.edge);
    }
    graph.is_reproducible |= body.is_reproducible;
    // The step's own literals and host integers must fit the types beside them.
    for (Check check : body.checks) {
      if (check.kind != Check::fits) continue;
      const Node& number = body.nodes[check.a.edge.node];
      if (number.is_elementwise()) continue;
      check.a.edge = check.b.edge = number.op == Op::array ? terms[number.value].edge : graph.copy(number, {});
      graph.checks.push(check);
    }
    add_recurrence(graph, note, in, in.span(), largest, carries);
  }

  template <class... X>
  static constexpr auto returned(const X&... carries) {
    if constexpr (AsTuple) {
      return std::tuple{carries...};
    } else {
      return std::get<0>(std::tuple{carries...});
    }
  }
};

/// Thomas's algorithm.
class Tridiagonal {
 public:
  template <class L, class D, class U, class R>
  constexpr auto operator()(const L& lower, const D& diagonal, const U& upper, const R& rhs) const {
    using Shape = Broadcast<L, D, U, R>;
    RequireRows<Shape::rank>();
    constexpr Type real = real_of<L, D, U, R>;
    constexpr Type type =
        as_quotient(promote({Facts<L>::type, Facts<D>::type, Facts<U>::type, Facts<R>::type}, real), real);
    Graph& graph = graph_of(lower, diagonal, upper, rhs);
    const Term l = term_of(graph, lower, held(type)), d = term_of(graph, diagonal, held(type)),
               u = term_of(graph, upper, held(type)), r = term_of(graph, rhs, held(type));
    using Whole = typename Shape::template Result<type>;
    Edge x[] = {Shape::record(graph, "solve_tridiagonal", facts_of<InShapeOf>, held(type), {l, d, u, r})};
    if constexpr (Shape::rank > 0) solve<Whole>(graph, Operands{{l.edge, d.edge, u.edge, r.edge}, 4}.span(), x);
    return Whole{&graph, x[0]};
  }

 private:
  /// From the three diagonals and the right side.
  template <class Whole>
  static constexpr void solve(Graph& graph, std::span<const Edge> in, std::span<Edge> out) {
    const Whole whole{&graph, graph.map(facts_of<InShapeOf>, graph.type(in[0]), {{in[0], in[1], in[2], in[3]}, 4})};
    const auto level = Position{}(the_columns, whole);
    const auto but_at = [&](const auto& end, Edge x) {
      return Map<Choose>{}(Map<Equal>{}(level, end), 0, Whole{&graph, x});
    };
    const auto last = Map<Subtract>{}(length_of(whole, the_columns), 1);
    const auto [factors, partial] = Recurrence<Eliminate, 2, true>{}(
        the_columns, 0, 0, but_at(0, in[0]), Whole{&graph, in[1]}, but_at(last, in[2]), Whole{&graph, in[3]});
    out[0] = Recurrence<Substitute, 1, false, true>{}(the_columns, 0, factors, partial).edge;
    if (graph.tape != nullptr)
      out[0] = noted(graph, {.rule = Rule::solve, .replay = &solve<Whole>}, alias(graph, out[0]), in);
  }

  static constexpr auto less_product(auto x, auto a, auto b) { return Map<Subtract>{}(x, Map<Multiply>{}(a, b)); }

  struct Eliminate {
    constexpr auto operator()(auto above, auto lower, auto diagonal, auto upper, auto rhs) const {
      const auto scale = Map<Divide>{}(1, less_product(diagonal, lower, std::get<0>(above)));
      return std::tuple{Map<Multiply>{}(upper, scale),
                        Map<Multiply>{}(less_product(rhs, lower, std::get<1>(above)), scale)};
    }
  };

  struct Substitute {
    constexpr auto operator()(auto below, auto factor, auto partial) const {
      return less_product(partial, factor, below);
    }
  };
};

}  // namespace weft::detail
