// Rewrites, at compile time, a graph with sparse arguments into one that says how each use reads them.
//
// A reduction or product of a value with a fill visits only the stored entries, and ordinary operations on its result
// then take in the others: row_min(X) becomes the least stored entry, or 0 if that is less and the row has gaps. Every
// other use expands the row to all its columns. So the planner and the schedules know nothing of zeros.
//
// What is not stored, times anything, is 0. For that, each sparse value that goes into a product gets a mask of what it
// stores, which is made by the same steps as the value.
#pragma once

#include <weft/ops/functions/sparse.hpp>
#include <weft/ops/graph/graph.hpp>
#include <weft/ops/rewrites/sparse_fills.hpp>

namespace weft::detail {

class Lowering {
 public:
  /// With `by_columns`, sums across sparse rows are taken along the rows of the transpose, and need no partial results.
  constexpr Lowering(const Graph& traced, bool by_columns, bool distributed)
      : old_(traced),
        fills_(traced),
        by_columns_(by_columns),
        distributed_(distributed),
        dense_(traced.nodes.size),
        entries_(traced.nodes.size),
        column_entries_(traced.nodes.size),
        fill_(traced.nodes.size),
        is_stored_(traced.nodes.size) {
    for (int n = 0; n < old_.nodes.size; ++n) {
      if (old_.nodes[n].sparse) entries_[n] = graph.copy(old_.nodes[n], {});
      dense_[n] = lower(old_.own(n));
    }
    for (Check check : old_.checks) {
      for (Term* term : {&check.a, &check.b}) term->edge = shown(term->edge);
      if (check.end.exists()) check.end = dense(check.end);
      graph.checks.push(check);
    }
    for (Guard guard : old_.guards) {
      for (Edge* e : {&guard.of.edge, &guard.least, &guard.greatest, &guard.positions_of})
        *e = e->exists() ? shown(*e) : *e;
      graph.guards.push(guard);
    }
    for (const Term result : old_.results) graph.results.push({dense(result.edge), result.rank});
    for (const Write write : old_.writes) graph.writes.push({dense(write.edge), write.result, write.is_part});
  }

  Graph graph;

 private:
  // Each of these takes an edge of the old graph, and gives one of the new.

  constexpr Edge dense(Edge e) const { return dense_[e.node].seen(e.map); }

  constexpr bool has_fill(Edge e) const { return fills_[old_.own(e.node)].exists(); }

  /// For messages, which name an argument as such.
  constexpr Edge shown(Edge e) const { return old_.nodes[e.node].sparse ? entries_[e.node].seen(e.map) : dense(e); }

  // Clang 14 can evaluate a member template only if it stands before its callers.
  template <class Operand>
  constexpr Edge copy(const Node& node, Operand operand) {
    Operands in;
    for (int i = 0; i < node.arity; ++i) in.push(operand(node.in[i]));
    return graph.copy(node, in);
  }

  /// copy(), but in a product, a factor that is not `stored` stays as it is even beside an infinity or a NaN.
  template <class Operand, class Where>
  constexpr Edge with_zeros_kept(const Node& node, Operand operand, Where stored) {
    Edge result = copy(node, operand);
    if (!Fills::multiplies(node) || kind_of(node.type) < reals || node.in[0] == node.in[1]) return result;
    int ruling = fills_.ruling_factor(node);
    if (ruling < 0) ruling = fills_.gaps(node.in[1]) > fills_.gaps(node.in[0]) ? 1 : 0;
    for (const Edge factor : {node.in[1 - ruling], node.in[ruling]}) {
      if (!fills_.is_sparse(factor)) continue;
      const Edge otherwise = fills_.gaps(factor) == Fill::zero ? zero(node.type) : operand(factor);
      result = graph.map(facts_of<IfStored>, node.type, {{stored(factor), result, otherwise}, 3});
    }
    return result;
  }

  /// The value, computed from the entries of sparse arguments and not from expanded rows.
  constexpr Edge entries(Edge e, bool for_columns = false) {
    const Node& node = old_.nodes[e.node];
    if (!has_fill(e)) {
      // A column would otherwise compute it again, or gather all that goes into it, for each entry.
      const bool worth_storing =
          for_columns && std::has_single_bit(node.axes) && node.op != Op::array && !node.is_view();
      const bool shared_row_operation =
          node.needs_whole_rows && !old_.own(e.node).has_rows();  // which each row would repeat
      return worth_storing || shared_row_operation ? graph.in_memory(dense(e)) : dense(e);
    }
    Edge& known = for_columns && !node.sparse ? column_entries_[e.node] : entries_[e.node];
    if (!known.exists()) {
      known = with_zeros_kept(
          node, [&](Edge in) { return entries(in, for_columns); }, [&](Edge in) { return is_stored(in); });
    }
    return known.seen(e.map);
  }

  constexpr Edge zero(Type type) { return graph.convert(graph.convert(graph.integer(0), held(type)), type); }

  /// The mask of a sparse value. In a sweep over the entries of an argument, that argument's is known at compile time.
  constexpr Edge is_stored(Edge e) {
    const Node& node = old_.nodes[e.node];
    Edge& known = is_stored_[e.node];
    if (known.exists()) return known.seen(e.map);
    if (node.sparse) {
      known = graph.map(facts_of<IsStored>, Type::boolean, {{entries(old_.own(e.node))}, 1});
    } else if (node.op != Op::map && node.op != Op::convert) {
      known = moved_mask(node);
    } else {
      const FunctionFacts join = Fills::multiplies(node) ? facts_of<Stored<true>> : facts_of<Stored<false>>;
      for (int i = 0; i < node.arity; ++i) {
        if (!fills_.takes_gaps_from(node, i)) continue;
        const Edge more = has_fill(e) ? is_stored(node.in[i]) : dense_mask(node.in[i]);
        known = !known.exists() || known == more ? more : graph.map(join, Type::boolean, {{known, more}, 2});
      }
      if (!known.exists()) known = is_stored(fills_[old_.own(e.node)].pattern);  // as in 0 / X
    }
    return known.seen(e.map);
  }

  /// The same, for a sweep over all columns.
  constexpr Edge dense_mask(Edge e) { return has_fill(e) ? expanded(is_stored(e), e) : is_stored(e); }

  /// The mask of any value, in its whole shape. A dense one stores everything.
  constexpr Edge whole_mask(Edge e, bool by_entries) {
    const Edge mask = !fills_.is_sparse(e) ? graph.convert(graph.integer(1), Type::boolean)
                      : by_entries         ? is_stored(e)
                                           : dense_mask(e);
    return graph.map(facts_of<InShapeOf>, Type::boolean, {{mask, by_entries ? entries(e) : dense(e)}, 2});
  }

  /// What moves elements moves their mask alike.
  constexpr Edge moved_mask(Node node) {
    node.type = Type::boolean;
    node.needs_whole_rows = !node.is_view();
    Operands in{{whole_mask(node.in[0], picks(node) && node.in[0].has_cols())}, 1};
    for (int i = 1; i < node.arity; ++i)
      in.push(node.op == Op::join ? whole_mask(node.in[i], false) : entries(node.in[i]));
    return graph.copy(node, in);
  }

  /// A few columns are looked up sooner than a row is expanded.
  static constexpr bool picks(const Node& node) { return node.op == Op::slice || node.op == Op::take; }

  /// The new `value` at the entries of the old `rows`, and zeros between them.
  constexpr Edge expanded(Edge value, Edge rows) {
    const Edge own = old_.own(rows.node), stored = where_stored(value.seen(rows.map.inverse()), own, entries(own));
    const Node node{.op = Op::expand, .type = graph.type(value), .axes = matrix_axes};
    return graph.copy(node, {{stored}, 1}).seen(rows.map);
  }

  constexpr Edge fill(Edge e) {
    const Node& node = old_.nodes[e.node];
    const Fill facts = fills_[old_.own(e.node)];
    if (!facts.exists()) return dense(e);
    Edge& known = fill_[e.node];
    if (known.exists()) return known.seen(e.map);
    if (node.sparse || (facts.known == Fill::zero && (facts.loses_sign || facts.same_as >= 0))) {
      known = zero(node.type);
    } else if (facts.same_as >= 0) {
      known = fill(node.in[facts.same_as]);
    } else {
      Operands in;
      for (int i = 0; i < node.arity; ++i) in.push(fill(node.in[i]));
      known = node.op == Op::convert ? graph.convert(in[0], node.type) : graph.map(node.function, node.type, in);
    }
    return known.seen(e.map);
  }

  constexpr Edge lower(Edge e) {
    Node node = old_.nodes[e.node];
    if (node.sparse) return graph.copy({.op = Op::expand, .type = node.type, .axes = matrix_axes}, {{entries(e)}, 1});
    if (node.op == Op::product || node.op == Op::outer) return lower_product(node);
    for (const bool transposes : {false, true}) {
      const Edge rows = node.in[0].transposed(transposes);
      if (node.op != Op::reduce || !can_reduce(node, rows)) continue;
      if ((node.over & rows.axes()) == matrix_axes)
        return graph.reduce(node.function, reduce_rows(node.function, rows), every_axis);
      if (contains(node.over, transposes ? rows_axis : last_axis))
        return reduce_rows(node.function, rows).transposed(transposes);
    }
    if (fills_[e].same_as >= 0 && fills_[e].known == Fill::zero) return expanded(entries(e), e);
    return with_zeros_kept(
        node, [&](Edge in) { return picks(node) && in.has_cols() ? entries(in) : dense(in); },
        [&](Edge in) { return dense_mask(in); });
  }

  static constexpr bool adds(const FunctionFacts& reduction) { return reduction.purpose == Purpose::sum; }

  /// No function, for a reduction that has none.
  static constexpr FunctionFacts with_unstored_for(const FunctionFacts& reduction) {
    return adds(reduction)               ? facts_of<WithUnstored<Sum>>
           : reduction == facts_of<Prod> ? facts_of<WithUnstored<Prod>>
           : reduction == facts_of<Min>  ? facts_of<WithUnstored<Min>>
           : reduction == facts_of<Max>  ? facts_of<WithUnstored<Max>>
                                         : FunctionFacts();
  }

  constexpr bool can_reduce(const Node& node, Edge rows) const {
    return fills_[rows].exists() && with_unstored_for(node.function).key != 0 &&
           (!fills_[rows].cols || (adds(node.function) && fills_.vanishes(rows)));
  }

  constexpr Edge length(Edge of_new) { return graph.length(of_new, the_columns); }

  constexpr bool goes_by_columns(Edge rows) const { return by_columns_ && rows.is_transposed(); }

  /// The new `value` at the entries of the old `rows`.
  constexpr Edge where_stored(Edge value, Edge rows, Edge like) {
    const Node node{.op = Op::map, .type = graph.type(value), .axes = matrix_axes, .function = facts_of<WhereStored>};
    const bool flip = rows.is_transposed();
    return graph
        .copy(node,
              {{value.transposed(flip), entries(fills_[rows].pattern).transposed(flip), like.transposed(flip)}, 3})
        .transposed(flip);
  }

  /// A sum across rows that is taken along those of the transpose. Ranks combine theirs in memory, after its pass.
  constexpr Edge over_columns(Edge sum) { return distributed_ ? graph.in_memory(sum) : sum; }

  constexpr Edge reduce_stored(const FunctionFacts& reduction, Edge value, Edge rows) {
    const Edge stored = where_stored(value, rows, entries(rows, goes_by_columns(rows)));
    return goes_by_columns(rows) ? over_columns(graph.row_operation(
                                       {.op = Op::reduce, .over = the_columns, .function = reduction}, {stored}))
                                 : graph.reduce(reduction, stored, the_columns);
  }

  /// Takes into `result`, which covers the entries of each of the `rows`, the places that have none.
  constexpr Edge with_unstored(const FunctionFacts& reduction, Edge result, Edge rows) {
    if (adds(reduction) && fills_[rows].known == Fill::zero) return result;
    // A fill that varies along the row is zero or NaN, and only the NaNs count.
    const bool varies = fills_[rows].cols;
    Edge marks = varies ? graph.convert(graph.convert(fill(rows), Type::boolean), Type::int64) : graph.integer(1);
    if (varies && goes_by_columns(rows)) marks = graph.in_memory(marks);
    const Operands counts{{graph.reduce(facts_of<Sum>, marks, the_columns), length(marks), length(dense(rows)),
                           reduce_stored(facts_of<Sum>, marks, rows)},
                          4};
    const Type type = graph.type(result);
    Operands parts{{result, graph.convert(graph.reduce(facts_of<Sum>, fill(rows), the_columns), type),
                    graph.map(facts_of<CountUnstored>, Type::int64, counts)},
                   3};
    if (reduction == facts_of<Prod>) {
      const Edge values = graph.convert(entries(rows, goes_by_columns(rows)), type);
      parts.push(reduce_stored(facts_of<Sum>, graph.map(facts_of<TimesZero>, type, {{values}, 1}), rows));
    }
    return graph.map(with_unstored_for(reduction), type, parts);
  }

  /// Where more follows the reduction of the entries, that is not yet rounded.
  constexpr Edge reduce_rows(const FunctionFacts& reduction, Edge rows) {
    const bool is_whole = reduction == facts_of<Sum> && fills_[rows].known == Fill::zero;
    const Type type = old_.type(rows), wide = is_whole ? type : long_type(type);
    const Edge values = graph.convert(entries(rows, goes_by_columns(rows)), wide);
    Edge all = with_unstored(reduction, reduce_stored(adds(reduction) ? facts_of<Sum> : reduction, values, rows), rows);
    if (reduction == facts_of<Mean>) all = graph.map(facts_of<Average>, wide, {{all, length(dense(rows))}, 2});
    return graph.convert(all, type);
  }

  /// The sparse argument that `e` is, but for the conversion to a product's type; or none.
  constexpr Edge as_argument(Edge e) const {
    const Node& node = old_.nodes[e.node];
    if (node.op == Op::convert) e = node.in[0].seen(e.map);
    return old_.nodes[e.node].sparse && e.is_matrix() && holds(node.type, old_.type(e)) ? e : Edge();
  }

  constexpr Edge lower_product(Node node) {
    const bool is_outer = node.op == Op::outer;
    const bool swaps = is_outer && !fills_.vanishes(node.in[0]) && fills_.vanishes(node.in[1]);
    const Edge rows = node.in[swaps ? 1 : 0].transposed(is_outer), other = node.in[swaps ? 0 : 1];
    const bool by_entries = fills_.vanishes(rows);
    // A factor needs its mask unless the product visits just the places that it stores.
    const bool is_inexact = kind_of(node.type) >= reals;
    const bool masks_left = is_inexact && fills_.is_sparse(rows) &&
                            !(by_entries && graph.nodes[is_stored(rows).node].function.purpose == Purpose::is_stored);
    const Edge sparse_side = (is_outer && !by_entries) || masks_left ? Edge() : as_argument(other);
    const bool masks_right = is_inexact && fills_.is_sparse(other) && !sparse_side.exists();
    const Type type = node.type;
    if (by_entries && (by_columns_ || sparse_side.exists())) node.op = Op::product;
    const bool goes_over_columns = is_outer && node.op == Op::product;
    // A sparse side matrix adds to the result's row one term at a time, so that must be of double precision.
    if (sparse_side.exists()) node.type = long_type(type);

    const auto multiply = [&](Edge a, Edge b) {
      Node product = node;
      product.type = graph.type(a);
      if (by_entries) a = where_stored(a, rows, a);
      const Edge sum = graph.copy(product, {{a.transposed(node.op == Op::outer), b}, 2});
      return goes_over_columns ? over_columns(sum) : sum;
    };
    const Edge left = graph.convert(by_entries ? entries(rows, goes_over_columns) : dense(rows), node.type);
    const Edge right = sparse_side.exists() ? entries(sparse_side) : dense(other);
    const auto apply = [&](const FunctionFacts& function, Edge x, Type to = Type::float64) {
      return graph.map(function, to, {{x}, 1});
    };
    Edge result = multiply(masks_right ? apply(facts_of<MadeFinite>, left, type) : left,
                           masks_left ? apply(facts_of<MadeFinite>, right, type) : right);
    for (const bool on_left : {true, false}) {
      if (!(on_left ? masks_left : masks_right)) continue;
      const auto in_order = [&](Edge own, Edge facing) {
        return on_left ? multiply(own, facing) : multiply(facing, own);
      };
      const Edge own = on_left ? left : right, facing = on_left ? right : left;
      const Edge mask = graph.convert(on_left ? whole_mask(rows, by_entries) : whole_mask(other, false), Type::float64);
      const Edge count = in_order(mask, apply(facts_of<NotFinite>, facing));
      const Edge terms = kind_of(type) == complexes
                             ? multiply(left, right)
                             : in_order(apply(facts_of<RealSign<false>>, own), apply(facts_of<RealSign<true>>, facing));
      result = graph.map(facts_of<WithInfinities>, type, {{result, count, terms}, 3});
    }
    result = graph.convert(result, type);
    return (by_entries ? with_unstored(facts_of<Sum>, result, rows) : result).transposed(swaps);
  }

  const Graph& old_;
  Fills fills_;
  bool by_columns_, distributed_;
  PerItem<Edge> dense_, entries_, column_entries_, fill_, is_stored_;
};

/// A Source, as Trace is, with the rewritten graph.
template <class Source, bool ByColumns>
struct Lowered {
  static constexpr Graph graph = Lowering(Source::graph, ByColumns, Source::has_distributed_sparse).graph;
  // The front end has checked the other form.
  static_assert(
      !ByColumns || !graph.nodes.overflowed,
      "weft::fuse: a program has at most 2048 distinct operations, among them those that sparse arguments add "
      "on a GPU; split it in two");
};

}  // namespace weft::detail
