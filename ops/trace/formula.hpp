// The values that derivatives are written in. Unlike an Expr, a Formula has one C++ type, so a derivative costs little
// to compile. It checks nothing, and works in one real type.
#pragma once

#include <weft/ops/functions/operators.hpp>
#include <weft/ops/trace/alias.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

namespace weft::detail {

template <class F>
constexpr void learn_derivative(Graph& graph);

/// Whether `e` is that literal. It compares bits, since nvcc cannot compare a NaN at compile time.
constexpr bool is_literal(const Graph& graph, Edge e, int number) {
  const Node* node = &graph.nodes[e.node];
  if (node->op == Op::convert && kind_of(node->type) == reals) node = &graph.nodes[node->in[0].node];
  return node->op == Op::literal &&
         node->value == (kind_of(node->type) == reals ? bits_of(static_cast<double>(number)) : bits_of(number));
}

// A namespace of its own, so that its functions hide no others.
namespace formulas {

struct Formula {
  using Partials = Operands;

  Graph* graph;
  Edge edge;
  Type real;

  constexpr Formula(Graph& in, Edge value) : Formula(in, value, held(in.type(value))) {}
  constexpr Formula(Graph& in, Edge value, Type type) : graph(&in), edge(value), real(type) {}

  /// Another value, for the same graph and type.
  constexpr Formula like(Edge other) const { return {*graph, other, real}; }
  constexpr Formula like(const Formula& other) const { return like(other.edge); }
  constexpr Formula like(double number) const {
    return like(graph->convert(graph->leaf(Op::literal, Type::float64, bits_of(number)), real));
  }

  constexpr bool is(int number) const { return is_literal(*graph, edge, number); }

  template <class... P>
  constexpr Partials partials(const P&... each) const {
    return {{like(each).edge...}, sizeof...(P)};
  }

  /// The function F of formulas and numbers.
  template <class F, class... A>
  static constexpr Formula of(const A&... operands) {
    const Formula model = first_among(operands...);
    Operands in{{model.like(operands).edge...}, sizeof...(A)};
    for (int i = F::gives == Gives::choice ? 1 : 0; i < in.size && F::gives != Gives::logic; ++i)
      in[i] = model.graph->convert(in[i], model.real);
    learn_derivative<F>(*model.graph);
    constexpr bool tests = F::gives == Gives::comparison || F::gives == Gives::logic;
    return model.like(model.graph->map(facts_of<F>, tests ? Type::boolean : model.real, in));
  }

 private:
  template <class First, class... Rest>
  static constexpr Formula first_among(const First& first, const Rest&... rest) {
    if constexpr (std::is_same_v<First, Formula>) {
      return first;
    } else {
      return first_among(rest...);
    }
  }
};

}  // namespace formulas

using formulas::Formula;

/// All choices have the derivative of Choose.
template <class F>
using DerivativeFor = Derivative < std::conditional_t < requires {
  requires F::gives == Gives::choice;
}
, Choose, F >> ;

template <class F>
constexpr Operands partials_of(Graph& graph, Edge result, std::span<const Edge> in) {
  const Formula f(graph, result);
  const auto operand = [&](std::size_t i) { return f.like(in[i < in.size() ? i : 0]); };
  return DerivativeFor<F>::of(f, operand(0), operand(1), operand(2));
}

/// A graph names a function by its key, so the tape keeps the way from there to its derivative.
template <class F>
constexpr void learn_derivative([[maybe_unused]] Graph& graph) {
  if constexpr (requires(Formula f) { DerivativeFor<F>::of(f, f, f, f); }) {
    if (graph.tape != nullptr) graph.tape->learn(facts_of<F>, &partials_of<F>);
  }
}

// Clang 14 can evaluate these only if they follow learn_derivative.
namespace formulas {

#define WEFT_OPERATOR(symbol, Functor)                          \
  template <class A, class B>                                   \
  requires std::same_as<A, Formula> || std::same_as<B, Formula> \
  constexpr Formula operator symbol(const A& a, const B& b) { return Formula::of<Functor>(a, b); }

WEFT_OPERATOR(+, Add)
WEFT_OPERATOR(-, Subtract)
WEFT_OPERATOR(*, Multiply)
WEFT_OPERATOR(/, Divide)
WEFT_OPERATOR(>, Greater)
WEFT_OPERATOR(>=, GreaterEqual)
WEFT_OPERATOR(==, Equal)
WEFT_OPERATOR(&&, LogicalAnd)
WEFT_OPERATOR(||, LogicalOr)

#undef WEFT_OPERATOR

constexpr Formula operator-(const Formula& x) { return Formula::of<Negate>(x); }
constexpr Formula operator!(const Formula& x) { return Formula::of<LogicalNot>(x); }
constexpr Formula isnan(const Formula& x) { return Formula::of<NotEqual>(x, x); }

template <class A, class B>
constexpr Formula where(const Formula& condition, const A& a, const B& b) {
  return Formula::of<Choose>(condition, a, b);
}

/// The derivative of the greater of two values by the first. Equal ones have half each.
constexpr Formula share_of_greater(const Formula& x, const Formula& y) {
  return where(x >= y, where(x == y, 0.5, 1), 0);
}

}  // namespace formulas
}  // namespace weft::detail
