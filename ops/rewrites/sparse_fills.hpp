// Works out, at compile time, what a value is where a sparse argument has no entry. That is its fill: 1 in exp(X), and
// 0 / s in X / s. A fill is of use if it is the same all along a row or all along a column. A user's function has none,
// as it may not take a zero.
//
// A value is sparse if it is zero, or else NaN, wherever it is not made of entries. That needs no fill: hstack(X, 1)
// and X + Y are sparse, although no one argument has their pattern.
#pragma once

#include <weft/ops/graph/graph.hpp>

#include <algorithm>
#include <bit>
#include <optional>

namespace weft::detail {

struct Fill {
  enum Known : std::uint8_t { anything, zero_or_nan, zero };

  Edge pattern;  // the argument; none if the value has no fill of use
  Known known = anything;
  bool rows = false, cols = false;  // whether it may vary so
  bool loses_sign = false;          // a zero in it may have either sign, so it serves only where that cannot show
  int same_as = -1;                 // in a product, the factor whose fill it is

  constexpr bool exists() const { return pattern.exists(); }

  /// The same for the value as `e` sees it. Beyond the axes of a matrix it is of no use.
  constexpr Fill seen_by(Edge e) const {
    if (!e.is_matrix()) return {};
    return e.is_transposed() ? Fill{pattern.transposed(), known, cols, rows, loses_sign, same_as} : *this;
  }
};

class Fills {
 public:
  explicit constexpr Fills(const Graph& graph) : graph_(graph), fills_(graph.nodes.size), gaps_(graph.nodes.size) {
    for (int n = 0; n < graph.nodes.size; ++n) {
      const Node& node = graph.nodes[n];
      const Edge e = graph.own(n);
      if (node.sparse) fills_[n] = {e, Fill::zero};
      if (is_function(node) && e.is_matrix()) fills_[n] = of_function(node);
      gaps_[n] = vanishes(e) ? fills_[n].known : gaps_of(node);
      if (is_sparse(e) && !vanishes(e)) fills_[n] = {};
    }
  }

  constexpr Fill operator[](Edge e) const { return fills_[e.node].seen_by(e); }

  /// Whether `e` is zero, or else NaN, wherever some sparse argument has no entry.
  constexpr bool vanishes(Edge e) const { return (*this)[e].exists() && (*this)[e].known != Fill::anything; }

  /// What `e` is where it is not made of entries.
  constexpr Fill::Known gaps(Edge e) const { return gaps_[e.node]; }
  constexpr bool is_sparse(Edge e) const { return gaps(e) != Fill::anything; }

  /// Whether the places that operand `i` stores decide those of a sparse node.
  constexpr bool takes_gaps_from(const Node& node, int i) const {
    const bool is_first_only = has(node, zero_of_first) || (!is_function(node) && node.op != Op::join);
    return is_sparse(node.in[i]) && (is_first_only ? i == 0 : i > 0 || !has(node, zero_of_choices));
  }

  static constexpr bool multiplies(const Node& node) { return has(node, zero_of_either); }

  /// What is not stored, times anything, is 0. This is the operand for which that holds, or -1.
  constexpr int ruling_factor(const Node& node) const {
    if (!multiplies(node)) return -1;
    const auto rank = [&](int i) { return vanishes(node.in[i]) ? known(node.in[i]) : Fill::anything; };
    return rank(1) > rank(0) ? 1 : vanishes(node.in[0]) ? 0 : -1;
  }

 private:
  static constexpr bool is_function(const Node& node) { return node.is_elementwise() && !node.function.guarded; }

  static constexpr bool has(const Node& node, Zeros zeros) { return (node.function.zeros & zeros) != 0; }

  /// The literal that `e` is, if any. One that a float would round to zero counts as none, and so does one that is not
  /// finite, since nvcc cannot compare a NaN at compile time.
  constexpr std::optional<double> literal(Edge e) const {
    const Node& node = graph_.nodes[e.node];
    if (node.op == Op::convert && size_of(node.type) >= 4 && kind_of(node.type) >= reals) return literal(node.in[0]);
    if (node.op != Op::literal) return std::nullopt;
    if (kind_of(node.type) != reals) return static_cast<double>(static_cast<Index>(node.value));
    const std::uint64_t exponent = node.value >> 52 & 0x7ff;
    if (exponent == 0x7ff || (exponent < 900 && node.value << 1 != 0)) return std::nullopt;
    return std::bit_cast<double>(node.value);
  }

  /// By its fill, or with `by_gaps` by whatever makes it sparse.
  constexpr Fill::Known known(Edge e, bool by_gaps = false) const {
    if (by_gaps && is_sparse(e)) return gaps(e);
    return (*this)[e].exists() ? (*this)[e].known : literal(e) == 0.0 ? Fill::zero : Fill::anything;
  }

  /// Whether the node is such as `X > 1` or `minimum(X, 5)`, where a literal leaves a zero as it is.
  constexpr bool has_harmless_literal(const Node& node) const {
    const double number = node.arity == 2 ? literal(node.in[1]).value_or(0) : 0;
    return (number > 0 && has(node, zero_beside_positive)) || (number < 0 && has(node, zero_beside_negative));
  }

  constexpr Fill::Known known_of_function(const Node& node, bool by_gaps = false) const {
    const Fill::Known first = known(node.in[0], by_gaps);
    Fill::Known least = Fill::zero;
    for (int i = has(node, zero_of_choices) ? 1 : 0; i < node.arity; ++i)
      least = std::min(least, known(node.in[i], by_gaps));
    const Fill::Known result = has_harmless_literal(node)                            ? first
                               : has(node, keeps_zero) || has(node, zero_of_choices) ? least
                               : has(node, zero_of_first) ? std::min(first, Fill::zero_or_nan)
                                                          : Fill::anything;
    return result == Fill::zero_or_nan && kind_of(node.type) < reals ? Fill::anything : result;
  }

  constexpr Fill::Known gaps_of(const Node& node) const {
    const bool moves = node.op == Op::slice || node.op == Op::join || node.op == Op::take || node.is_view();
    if (!moves && !is_function(node)) return Fill::anything;
    Fill::Known least = Fill::anything;
    for (int i = 0; i < node.arity; ++i) {
      if (takes_gaps_from(node, i) && least != Fill::zero_or_nan) least = gaps(node.in[i]);
    }
    return least == Fill::anything || moves || multiplies(node) ? least : known_of_function(node, true);
  }

  constexpr Fill of_function(const Node& node) const {
    if (const int i = ruling_factor(node); i >= 0) {
      Fill fill = (*this)[node.in[i]];
      fill.loses_sign &= fill.known != Fill::zero;
      fill.same_as = i;
      return fill;
    }
    Fill fill;
    for (int i = 0; i < node.arity; ++i) {
      const Fill in = (*this)[node.in[i]];
      if (in.exists() && fill.exists() && in.pattern != fill.pattern) return {};
      if (in.exists()) fill.pattern = in.pattern;
      fill.rows |= in.exists() ? in.rows : node.in[i].has_rows();
      fill.cols |= in.exists() ? in.cols : node.in[i].has_cols();
      fill.loses_sign |= in.loses_sign;
    }
    if (!fill.exists()) return {};
    fill.known = known_of_function(node);
    if (fill.known == Fill::zero)
      return {fill.pattern, Fill::zero, false, false, fill.loses_sign || fill.rows || fill.cols};
    return (fill.rows && fill.cols) || (fill.loses_sign && fill.known == Fill::anything) ? Fill() : fill;
  }

  const Graph& graph_;
  PerItem<Fill> fills_;
  PerItem<Fill::Known> gaps_;
};

}  // namespace weft::detail
