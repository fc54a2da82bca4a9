// The rules of the operations that move, pick or add up elements. They are linear: forwards each is applied to the
// tangent, and backwards its transpose is, which is another of them.
#pragma once

#include <weft/ops/rewrites/derivatives/algebra.hpp>
#include <weft/ops/trace/neighbours.hpp>
#include <weft/ops/trace/scatter.hpp>

#include <cstddef>

namespace weft::detail {

constexpr Edge opposite(Graph& graph, Edge distance) {
  const Node& node = graph.nodes[distance.node];
  return node.op == Op::literal ? graph.integer(-static_cast<Index>(node.value))
                                : host_integer<Negate>(graph, distance);
}

/// With `fill`, of the same type, beyond the ends.
constexpr Edge shifted_in(Graph& graph, Edge x, int axis, Edge distance, Edge fill) {
  const Type type = graph.type(x), chosen = computed(type);
  const Operands choice{{stays_inside(graph, x, axis, distance),
                         graph.convert(shifted(graph, x, axis, distance), chosen), graph.convert(fill, chosen)},
                        3};
  return noted(graph, {Rule::shift_in, axis}, graph.convert(graph.map(facts_of<Choose>, chosen, choice), type),
               {x, fill}, {distance});
}

/// `x` where the int64 `place` is from `begin` up to `end`, and else 0.
constexpr Edge only_within(Graph& graph, Edge x, Edge place, Edge begin, Edge end) {
  const Formula at(graph, place), is_inside = at >= at.like(begin) && at.like(end) > at;
  return where(Formula(graph, x).like(is_inside), x, 0).edge;
}

/// Zeros in the shape of `like`, but for `x` from `begin` up to `end` on that axis.
constexpr Edge padded(Graph& graph, Edge x, int axis, Edge begin, Edge end, Edge like) {
  const Edge position = graph.index(like, only(axis)), start = graph.on_host(begin);
  Edge placed = Mover::place(graph, x, axis, start, graph.length(like, only(axis)));
  if (!placed.exists()) {
    const Edge place = graph.map(facts_of<Subtract>, Type::int64, {{position, start}, 2});
    placed = fetch(graph, x, axis, clipped(graph, place, graph.length(x, only(axis))));
  }
  const Edge result = alias(graph, only_within(graph, placed, position, start, graph.on_host(end)));
  return noted(graph, {Rule::pad, axis}, result, {x}, {begin, end, like});
}

/// The transpose of `fetch`: it adds each of the terms to the place of `x` that its index names.
constexpr Edge scattered(Graph& graph, Edge terms, Edge x, int axis, Edge indices, AxisMap view) {
  const AxisMap others = AxisMap::keeping(x.axes() & ~only(axis)).then(view);
  const AxisSet spread = terms.axes() & ~others.axes();
  if (!x.has(axis)) return graph.reduce(facts_of<Sum>, terms, spread).seen(others.inverse());
  if (spread == 0) {
    const Formula position(graph, graph.index(x, only(axis)));
    const Formula is_named = position == position.like(indices.seen(others.inverse()));
    return where(Formula(graph, terms).like(is_named), terms.seen(others.inverse()), 0).edge;
  }
  const Edge sums = Bins(graph, terms, spread, indices, graph.length(x, only(axis))).sum(terms);
  return sums.seen(others.inverse().with(axis, highest_of(spread)));
}

/// Those of one operand.
class Moves {
 public:
  static constexpr void forward(Algebra& algebra, const Entry& entry, Deltas operands, Deltas results) {
    results[0] = operands[0].with(apply(algebra, entry, algebra.widened(operands[0].edge, entry.operands[0])));
    results[0].is_masked |= entry.rule == Rule::pad || entry.rule == Rule::scatter;
  }

  /// Places that nothing was taken from get zeros, as from a choice.
  static constexpr void backward(Algebra& algebra, const Entry& entry, Deltas operands, Deltas results) {
    const bool keeps_all = entry.rule == Rule::roll || entry.rule == Rule::flip || entry.rule == Rule::scan;
    operands[0] = {transposed(algebra, entry, results[0].edge), results[0].is_masked || !keeps_all};
  }

 private:
  static constexpr Edge apply(Algebra& algebra, const Entry& entry, Edge x) {
    Graph& graph = algebra.graph;
    const int axis = entry.axis;
    const std::span<const Edge> further = entry.further;
    switch (entry.rule) {
      case Rule::scan:
        return scanned(graph, facts_of<Sum>, x, axis);
      case Rule::take:
        return graph.row_operation({.op = Op::take, .axes = entry.operands[1].axes() & the_columns},
                                   {x, entry.operands[1]});
      case Rule::roll:
        return rolled(graph, x, axis, further[0]);
      case Rule::shift:
        return shifted(graph, x, axis, further[0]);
      case Rule::flip:
        return flipped(graph, x, axis);
      case Rule::slice:
        return sliced(graph, x, axis, further[0], further[1], entry.value);
      case Rule::pad:
        return padded(graph, x, axis, further[0], further[1], further[2]);
      case Rule::gather:
        return fetch(graph, x, axis, further[0], entry.view);
      case Rule::scatter:
        return Bins(graph, further[0], static_cast<AxisSet>(entry.value), further[1], further[2]).sum(x);
      default:
        return algebra.gradient(x, further[0], graph.type(entry.results[0]));
    }
  }

  static constexpr Edge transposed(Algebra& algebra, const Entry& entry, Edge cotangent) {
    Graph& graph = algebra.graph;
    const int axis = entry.axis;
    const std::span<const Edge> further = entry.further;
    const Edge x = entry.operands[0], result = entry.results[0];
    // The others keep the sum along their axis, so a longer cotangent is as good.
    const bool counts_places =
        entry.rule == Rule::scan || entry.rule == Rule::slice || entry.rule == Rule::pad || entry.rule == Rule::scatter;
    const Edge c = algebra.exact(cotangent, result,
                                 entry.rule == Rule::gradient ? every_axis
                                 : counts_places              ? only(axis)
                                                              : 0);
    switch (entry.rule) {
      case Rule::scan:
        return flipped(graph, scanned(graph, facts_of<Sum>, flipped(graph, c, axis), axis), axis);
      case Rule::take:
        return scattered(graph, c, x, axis, wrapped(graph, entry.operands[1], graph.length(x, the_columns)),
                         entry.view);
      case Rule::roll:
        return rolled(graph, c, axis, opposite(graph, further[0]));
      case Rule::shift:
        return shifted_back(algebra, c, axis, further[0]);
      case Rule::flip:
        return flipped(graph, c, axis);
      case Rule::slice:
        return x.has(axis) ? padded(graph, c, axis, further[0], further[1], shape_of(graph, x)) : c;
      case Rule::pad:
        return sliced(graph, c, axis, further[0], further[1]);
      case Rule::gather:
        return scattered(graph, c, x, axis, further[0], entry.view);
      case Rule::scatter: {
        const Edge ids = further[1], count = further[2];
        const Edge terms = fetch(graph, c, axis, clipped(graph, ids, count));
        return algebra.widened(only_within(graph, terms, ids, graph.integer(0), count), further[0]);
      }
      default:
        return algebra.widened(c, x);
    }
  }

  /// The element at the end also gets all that was beyond it.
  static constexpr Edge shifted_back(Algebra& algebra, Edge cotangent, int axis, Edge distance) {
    Graph& graph = algebra.graph;
    const Formula c = algebra.formula(cotangent);
    const auto only_beyond = [&](Edge places, Edge value) {
      return where(c.like(stays_inside(graph, cotangent, axis, places)), 0, value).edge;
    };
    Edge beyond = only_beyond(distance, cotangent);
    if (const Node& node = graph.nodes[distance.node]; node.op != Op::literal || node.value + 1 > 2) {
      const Edge step = host_integer<Shortened<false>>(graph, distance, graph.integer(1));
      beyond = only_beyond(step, algebra.summed(beyond, only(axis)));
    }
    return (c.like(shifted_in(graph, cotangent, axis, opposite(graph, distance), c.like(0).edge)) + beyond).edge;
  }
};

struct ShiftsIn {
  static constexpr void forward(Algebra& algebra, const Entry& entry, Deltas operands, Deltas results) {
    const Edge result = entry.results[0], x = algebra.widened(algebra.or_zero(operands[0], result), entry.operands[0]);
    results[0] = {shifted_in(algebra.graph, x, entry.axis, entry.further[0], algebra.or_zero(operands[1], result)),
                  operands[0].has_dropped() || operands[1].has_dropped()};
  }

  static constexpr void backward(Algebra& algebra, const Entry& entry, Deltas operands, Deltas results) {
    Graph& graph = algebra.graph;
    const Edge x = entry.operands[0], distance = entry.further[0];
    const Formula c = algebra.formula(algebra.widened(results[0].edge, entry.results[0]));
    if (operands[0].is_wanted) {
      const Edge exact = algebra.exact(c.edge, x, only(entry.axis));
      operands[0] = {shifted_in(graph, exact, entry.axis, opposite(graph, distance), c.like(0).edge), true};
    }
    if (operands[1].is_wanted)
      operands[1] = {where(c.like(stays_inside(graph, x, entry.axis, distance)), 0, c).edge, true};
  }
};

struct Joins {
  static constexpr void forward(Algebra& algebra, const Entry& entry, Deltas operands, Deltas results) {
    const int count = static_cast<int>(operands.size());
    List<Edge, Tape::most_operands> parts;
    for (int i = 0; i < count; ++i) {
      parts.push(algebra.widened(algebra.or_zero(operands[i], entry.results[0]), entry.operands[i]));
      results[0].is_masked |= operands[i].has_dropped();
    }
    results[0].edge = concatenated(algebra.graph, parts.span(), entry.axis, entry.further[0]);
  }

  static constexpr void backward(Algebra& algebra, const Entry& entry, Deltas operands, Deltas results) {
    Graph& graph = algebra.graph;
    const int axis = entry.axis;
    const Edge cotangent = algebra.exact(results[0].edge, entry.results[0], only(axis));
    Edge begin = graph.integer(0);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const Edge part = entry.operands[i];
      const Edge end = host_integer<Add>(graph, begin, graph.length(shape_of(graph, part), only(axis)));
      if (operands[i].is_wanted) {
        operands[i] = results[0].with(sliced(graph, cotangent, axis, begin, end));
        algebra.sources.equate(operands[i].edge, part, axis);
      }
      begin = end;
    }
  }
};

}  // namespace weft::detail
