// Derivatives, as rewrites of a graph. A sweep goes along the tape, forwards with tangents or backwards with
// cotangents, and each rule adds ordinary operations. Those enter the tape too, so another sweep can derive them again.
#pragma once

#include <weft/ops/rewrites/derivatives/products.hpp>
#include <weft/ops/rewrites/derivatives/recurrences.hpp>

#include <algorithm>
#include <cstddef>

namespace weft::detail {

/// Forwards a rule gives the results' tangents, and backwards the cotangents of the operands that are wanted.
struct Directions {
  using Direction = void (*)(Algebra&, const Entry&, Deltas operands, Deltas results);

  Direction forward, backward;
};

template <class Rules>
inline constexpr Directions directions{&Rules::forward, &Rules::backward};

constexpr Directions directions_of(const Entry& entry) {
  switch (entry.rule) {  // clang-format off
    case Rule::weighted: case Rule::map: case Rule::reduce: return directions<Weights>;
    case Rule::product: case Rule::outer: return directions<Products>;
    case Rule::shift_in: return directions<ShiftsIn>;
    case Rule::join: return directions<Joins>;
    case Rule::solve: return directions<Solves>;
    case Rule::recurrence: return directions<Recurrences>;
    case Rule::scan: return entry.function == facts_of<Sum> ? directions<Moves> : directions<Recurrences>;
    default: return directions<Moves>;
  }  // clang-format on
}

class Sweep {
  using Marks = bool[Graph::capacity];

 public:
  constexpr Sweep(Algebra& algebra, Edges variables, Edges results)
      : algebra_(algebra), graph_(algebra.graph), tape_(*graph_.tape) {
    for (const Edge result : results) tape_.enter(result);
    if (has_failed()) return;
    first_ = end_ = tape_.size();
    for (const Edge e : variables) first_ = std::min(first_, tape_.position_of(e));
    Marks varies{};
    for (const Edge e : variables) varies[e.node] = true;
    for (int i = first_; i < end_; ++i) pass_on(varies, tape_[i].operands, tape_[i].results);
    for (const Edge e : results) matters_[e.node] = true;
    for (int i = end_ - 1; i >= first_; --i) pass_on(matters_, tape_[i].results, tape_[i].operands);
    for (int n = 0; n < graph_.nodes.size; ++n) matters_[n] &= varies[n] && kind_of(graph_.nodes[n].type) >= reals;
  }

  constexpr Delta of(Edge value) const {
    const Delta change = value.exists() ? changes_[value.node] : Delta();
    return change.exists() ? change.with(change.edge.seen(value.map)) : Delta();
  }

  constexpr void set_tangent(Edge value, Delta tangent) {
    if (tangent.exists())
      changes_[value.node] = tangent.with(in_type_of(value, tangent.edge).seen(value.map.inverse()));
  }

  /// It sums the axes along which the value was broadcast, as far as the graph knows them.
  constexpr void add_cotangent(Edge value, Delta cotangent) {
    if (!cotangent.exists()) return;
    const AxisSet kept =
        algebra_.sources.long_axes(value) | (value.axes() & ~algebra_.sources.long_axes(cotangent.edge));
    const Edge sum = in_type_of(value, algebra_.summed(cotangent.edge, every_axis & ~kept));
    const Delta all = algebra_.joined(of(value), cotangent.with(sum), value);
    changes_[value.node] = all.with(all.edge.seen(value.map.inverse()));
  }

  constexpr void forward() {
    for (int i = first_; i < end_ && !has_failed(); ++i) visit(i, true);
  }

  constexpr void backward() {
    for (int i = end_ - 1; i >= first_ && !has_failed(); --i) visit(i, false);
  }

 private:
  static constexpr void pass_on(Marks& marks, Edges from, Edges to) {
    bool any = false;
    for (const Edge e : from) any |= e.exists() && marks[e.node];
    for (const Edge e : to) {
      if (any && e.exists()) marks[e.node] = true;
    }
  }

  constexpr bool has_failed() const { return graph_.nodes.overflowed || graph_.underivable != Underivable::nothing; }
  constexpr bool matters(Edge e) const { return e.exists() && matters_[e.node]; }
  constexpr Edge in_type_of(Edge value, Edge change) const { return graph_.convert(change, held(graph_.type(value))); }

  constexpr void visit(int position, bool forwards) {
    const Entry& entry = tape_[position];
    const int in = static_cast<int>(entry.operands.size()), out = static_cast<int>(entry.results.size());
    const Deltas operands = Deltas(operands_).first(in), results = Deltas(results_).first(out);
    bool has_operand = false, has_result = false, is_complex = false;
    for (int i = 0; i < in; ++i) {
      const Edge operand = entry.operands[i];
      operands[i] = forwards && matters(operand) ? of(operand) : Delta();
      operands[i].is_wanted = !forwards && matters(operand);
      has_operand |= operands[i].exists() || operands[i].is_wanted;
      is_complex |= matters(operand) && kind_of(graph_.type(operand)) == complexes;
    }
    for (int k = 0; k < out; ++k) {
      // One of several results may have an earlier entry, which then takes its cotangent.
      results[k] = forwards || tape_.position_of(entry.results[k]) != position ? Delta() : of(entry.results[k]);
      has_result |= forwards ? matters(entry.results[k]) : results[k].exists();
      is_complex |= kind_of(graph_.type(entry.results[k])) == complexes;
    }
    if (!has_operand || !has_result) return;
    if (is_complex) {
      graph_.underivable = Underivable::complex;
      return;
    }
    for (int i = 0; i < in && entry.rule != Rule::recurrence; ++i) {
      if (operands[i].exists()) operands[i].edge = in_type_of(entry.results[0], operands[i].edge);
    }
    (forwards ? directions_of(entry).forward : directions_of(entry).backward)(algebra_, entry, operands, results);
    for (int k = 0; k < out && forwards && !has_failed(); ++k) set_tangent(entry.results[k], results[k]);
    for (int i = 0; i < in && !forwards && !has_failed(); ++i) add_cotangent(entry.operands[i], operands[i]);
  }

  Algebra& algebra_;
  Graph& graph_;
  Tape& tape_;
  int first_ = 0, end_ = 0;
  Delta operands_[Tape::most_operands]{}, results_[max_arity]{};  // of the entry being visited
  Delta changes_[Graph::capacity]{};                              // of each node, with its axes in their own order
  Marks matters_{};  // whether a node varies with a variable, and a result with it
};

constexpr void sweep_forward(Algebra& algebra, Edges variables, Deltas tangents, Edges results, Deltas of_results) {
  Sweep sweep(algebra, variables, results);
  for (std::size_t i = 0; i < variables.size(); ++i) sweep.set_tangent(variables[i], tangents[i]);
  sweep.forward();
  for (std::size_t r = 0; r < results.size(); ++r) of_results[r] = sweep.of(results[r]);
}

/// What a program is derived by. Within the step of a recurrence, each place has its own.
constexpr Edge variable_for(Graph& graph, Edge given) {
  const Edge places = graph.tape->places;
  return variable(graph, places.exists() ? Algebra(graph).widened(given, places) : given);
}

/// A tangent or a cotangent that the user gave for a value, with no axis that this lacks.
constexpr Edge seed(Graph& graph, Term given, Edge value) {
  if (given.rank > 0)
    graph.checks.push({Check::same_shape, "weft::along", given, {shape_of(graph, value), given.rank}});
  Edge change = given.edge;
  for (int axis = 0; axis < max_rank; ++axis) {
    if (change.has(axis) && !value.has(axis)) change = sliced(graph, change, axis, graph.integer(0), graph.integer(1));
  }
  return change;
}

/// Replaces each result by its tangent.
constexpr void push_forward(Graph& graph, Edges variables, std::span<const Term> tangents, std::span<Edge> results) {
  Algebra algebra(graph);
  const int count = static_cast<int>(variables.size());
  Delta given[Graph::max_results], found[Graph::max_results];
  for (int i = 0; i < count; ++i) given[i].edge = seed(graph, tangents[i], variables[i]);
  sweep_forward(algebra, variables, given, std::span<const Edge>(results), found);
  for (int r = 0; r < std::ssize(results); ++r)
    results[r] = algebra.widened(algebra.or_zero(found[r], results[r]), results[r]);
}

/// Replaces each variable by its cotangent, in that type.
constexpr void pull_back(Graph& graph, Edges results, std::span<const Term> cotangents, std::span<Edge> variables,
                         std::span<const Type> types) {
  Algebra algebra(graph);
  Sweep sweep(algebra, std::span<const Edge>(variables), results);
  for (std::size_t r = 0; r < results.size(); ++r)
    sweep.add_cotangent(results[r], {seed(graph, cotangents[r], results[r])});
  sweep.backward();
  for (std::size_t i = 0; i < variables.size(); ++i)
    variables[i] = algebra.gradient(algebra.or_zero(sweep.of(variables[i]), variables[i]), variables[i], types[i]);
}

}  // namespace weft::detail
