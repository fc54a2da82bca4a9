// The rules of recurrences. Once all carries are known, so is the derivative of each step, element by element. Tangents
// then follow a linear recurrence, and cotangents its transpose, from the other end.
#pragma once

#include <weft/ops/rewrites/derivatives/linear_recurrence.hpp>
#include <weft/ops/rewrites/derivatives/weights.hpp>

#include <algorithm>
#include <cstddef>
#include <span>

namespace weft::detail {

constexpr void sweep_forward(Algebra& algebra, Edges variables, Deltas tangents, Edges results, Deltas of_results);

/// Those of `scan`, and the running products and extremes, which are recurrences without a start.
class Recurrences {
 public:
  static constexpr void forward(Algebra& algebra, const Entry& entry, Deltas operands, Deltas results) {
    Recurrences(algebra, entry, operands).push(operands, results);
  }

  static constexpr void backward(Algebra& algebra, const Entry& entry, Deltas operands, Deltas results) {
    Recurrences(algebra, entry, operands).pull(operands, results);
  }

 private:
  static constexpr int most = most_derived_carries;

  constexpr Recurrences(Algebra& algebra, const Entry& entry, Deltas operands)
      : algebra_(algebra), graph_(algebra.graph), entry_(entry), whole_(entry.results[0]) {
    starts_ = entry.rule == Rule::scan ? 0 : static_cast<int>(entry.results.size());
    for (int k = 0; k < std::ssize(entry.results); ++k) {
      if (kind_of(graph_.type(entry.results[k])) == reals)
        reals_.push(k), type_ = std::max(type_, graph_.type(entry.results[k]));
    }
    step_ = graph_.integer(entry.value == backwards ? -1 : 1);
    if (reals_.overflowed) {
      graph_.underivable = Underivable::carries;
    } else if (entry.rule == Rule::scan) {
      derive_merge();
    } else {
      derive_step(operands);
    }
  }

  constexpr Formula formula(Edge e) const { return {graph_, e, type_}; }
  constexpr Delta in_type(Delta change) const {
    return change.exists() ? change.with(graph_.convert(change.edge, type_)) : change;
  }

  constexpr Delta times(Delta change, Delta factor) {
    change.is_masked |= factor.is_masked;
    return algebra_.times(change, factor.edge);
  }

  /// Where the step has a carry before it.
  constexpr Formula is_later() const { return formula(stays_inside(graph_, whole_, entry_.axis, step_)); }

  constexpr void derive_merge() {
    const Edge before = shifted(graph_, whole_, entry_.axis, step_);
    const Operands both = partials(graph_, entry_.function, whole_, {before, entry_.operands[0]});
    if (both.size == 0) return;
    const bool chooses = entry_.function.purpose == Purpose::extreme;
    by_carry_[0][0] = {both[0], chooses};
    by_operand_[0][0] = {where(is_later(), both[1], 1).edge, chooses};
  }

  /// Replays the step on all places at once, and sweeps that with a tangent of 1 for each of its inputs.
  constexpr void derive_step(Deltas operands) {
    LinearOperands in;
    Operands next;
    for (int i = 0; i < std::ssize(operands); ++i) {
      const Edge given = entry_.operands[i];
      Edge input = i < starts_ ? shifted_in(graph_, entry_.results[i], entry_.axis, step_, given) : given;
      // A gradient within the step must sum nothing.
      if (kind_of(graph_.type(input)) == reals) input = variable(graph_, algebra_.widened(input, whole_));
      in.push(input);
    }
    next.size = starts_;
    graph_.tape->places = whole_;
    entry_.replay(graph_, in.span(), std::span<Edge>(next.items).first(starts_));
    graph_.tape->places = {};
    const auto derive_by = [&](int i, Delta(&column)[most]) {
      Delta one[] = {{algebra_.number(1, in[i])}}, changes[max_arity];
      sweep_forward(algebra_, {in[i]}, one, next.span(), changes);
      for (int k = 0; k < reals_.size; ++k) column[k] = in_type(changes[reals_[k]]);
    };
    for (int j = 0; j < reals_.size; ++j) derive_by(reals_[j], by_carry_[j]);
    for (int i = starts_; i < in.size; ++i) {
      if (operands[i].exists() || operands[i].is_wanted) derive_by(i, by_operand_[i]);
    }
  }

  constexpr void push(Deltas operands, Deltas results) {
    Delta starts[most], terms[most];
    for (int k = 0; k < reals_.size; ++k) {
      if (starts_ > 0) starts[k] = in_type(operands[reals_[k]]);
      for (int i = starts_; i < std::ssize(operands); ++i)
        terms[k] = algebra_.plus(terms[k], times(in_type(operands[i]), by_operand_[i][k]));
    }
    solve(starts, terms, false);
    for (int k = 0; k < reals_.size; ++k) results[reals_[k]] = terms[k];
  }

  constexpr void pull(Deltas operands, Deltas results) {
    Delta none[most], terms[most];
    for (int k = 0; k < reals_.size; ++k) {
      const Delta given = in_type(results[reals_[k]]);
      // The carries mix, so one cannot be longer than another.
      if (given.exists())
        terms[k] = given.with(algebra_.exact(given.edge, whole_, reals_.size > 1 ? every_axis : only(entry_.axis)));
    }
    solve(none, terms, true);
    const auto through = [&](const Delta(&column)[most]) {
      Delta sum;
      for (int k = 0; k < reals_.size; ++k) sum = algebra_.plus(sum, times(terms[k], column[k]));
      return sum;
    };
    for (int i = starts_; i < std::ssize(operands); ++i) {
      if (operands[i].is_wanted) operands[i] = through(by_operand_[i]);
    }
    for (int j = 0; j < reals_.size && starts_ > 0; ++j) {
      Delta& start = operands[reals_[j]];
      if (start.is_wanted) start = through(by_carry_[j]);
      if (start.exists()) start = {where(is_later(), 0, start.edge).edge, true};
    }
  }

  /// Replaces the terms by the carries of their linear recurrence. Transposed, each place takes the factors of the
  /// next.
  constexpr void solve(const Delta (&starts)[most], Delta (&terms)[most], bool transposed) {
    const int count = reals_.size, axis = entry_.axis;
    const Edge zero = formula(whole_).like(0).edge;
    LinearOperands in;
    bool is_masked = false;
    for (int k = 0; k < count; ++k) in.push(starts[k].exists() ? starts[k].edge : zero);
    for (int k = 0; k < count; ++k) {
      in.push(algebra_.widened(terms[k].exists() ? terms[k].edge : zero, whole_));
      is_masked |= terms[k].is_masked;
    }
    for (int k = 0; k < count * count; ++k) {
      const Delta by = transposed ? by_carry_[k / count][k % count] : by_carry_[k % count][k / count];
      const Edge factor = by.edge;
      is_masked |= by.is_masked;
      in.push(!factor.exists() ? zero : transposed ? shifted(graph_, factor, axis, opposite(graph_, step_)) : factor);
    }
    Edge carries[most];
    add_linear_recurrence(graph_, axis, transposed ? entry_.value ^ backwards : entry_.value, in.span(), whole_,
                          std::span<Edge>(carries).first(count));
    for (int k = 0; k < count; ++k) terms[k] = {carries[k], is_masked};
  }

  Algebra& algebra_;
  Graph& graph_;
  const Entry& entry_;
  Edge whole_, step_;  // a value of the carries' shape, and the distance from one place to the next
  int starts_ = 0;
  Type type_ = Type::float32;
  LimitedList<int, most> reals_;  // the numbers of the real carries
  // The derivatives of the step's real carries, by each of those before it, and by each operand.
  Delta by_carry_[most][most]{}, by_operand_[most_linear_operands][most]{};
};

/// If A x = r, then A dx = dr - dA x. So neither direction needs the steps of the elimination.
class Solves {
 public:
  static constexpr void forward(Algebra& algebra, const Entry& entry, Deltas operands, Deltas results) {
    Delta right = operands[3];
    for (int i = 0; i < 3; ++i) right = algebra.plus(right, times_unknown(algebra, entry, operands[i], i));
    const std::span<const Edge> in = entry.operands;
    results[0] =
        right.with(solved(algebra.graph, entry, {in[0], in[1], in[2], algebra.widened(right.edge, entry.results[0])}));
  }

  static constexpr void backward(Algebra& algebra, const Entry& entry, Deltas operands, Deltas results) {
    Graph& graph = algebra.graph;
    const std::span<const Edge> in = entry.operands;
    const Edge cotangent = algebra.exact(results[0].edge, entry.results[0], the_columns);
    const Edge lower = shifted(graph, in[2], last_axis, graph.integer(1)),
               upper = shifted(graph, in[0], last_axis, graph.integer(-1));
    Delta right = results[0].with(solved(graph, entry, {lower, in[1], upper, cotangent}));
    // A system that a choice has dropped may be singular.
    if (const Formula y = algebra.formula(right.edge); right.is_masked)
      right.edge = where(y.like(cotangent) == 0 && isnan(y), 0, y).edge;
    for (int i = 0; i < 4; ++i) {
      if (operands[i].is_wanted) operands[i] = i == 3 ? right : times_unknown(algebra, entry, right, i);
    }
  }

 private:
  static constexpr Edge solved(Graph& graph, const Entry& entry, Edges system) {
    Edge x;
    entry.replay(graph, system, {&x, 1});
    return x;
  }

  /// Times the negative of the unknown that the diagonal with that number multiplies.
  static constexpr Delta times_unknown(Algebra& algebra, const Entry& entry, Delta change, int diagonal) {
    if (!change.exists()) return change;
    Graph& graph = algebra.graph;
    Edge x = entry.results[0];
    if (diagonal != 1) x = shifted_in(graph, x, last_axis, graph.integer(1 - diagonal), algebra.number(0, x));
    return algebra.times(algebra.times(change, x), algebra.number(-1, x));
  }
};

}  // namespace weft::detail
