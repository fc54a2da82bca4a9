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
      : old_(traced), fills_(traced), by_columns_(by_columns), distributed_(distributed) {
    for (int n = 0; n < old_.nodes.size; ++n) {
      if (old_.nodes[n].sparse) entries_[n] = graph.copy(old_.nodes[n], {});
      dense_[n] = lower(Edge{n});
    }
    for (Check check : old_.checks) {
      for (Term* term : {&check.a, &check.b}) term->edge = shown(term->edge);
      graph.checks.push(check);
    }
    for (Guard guard : old_.guards) {
      for (Edge* e : {&guard.of.edge, &guard.least, &guard.greatest, &guard.positions_of})
        *e = e->node < 0 ? *e : shown(*e);
      graph.guards.push(guard);
    }
    for (const Term result : old_.results) graph.results.push({dense(result.edge), result.rank});
  }

  Graph graph;

 private:
  // Each of these takes an edge of the old graph, and gives one of the new.

  constexpr Edge dense(Edge e) const { return dense_[e.node].flip(e.flipped); }

  /// For messages, which name an argument as such.
  constexpr Edge shown(Edge e) const { return old_.nodes[e.node].sparse ? entries_[e.node].flip(e.flipped) : dense(e); }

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
      result = graph.map(key_of<IfStored>, 0, node.type, {{stored(factor), result, otherwise}, 3});
    }
    return result;
  }

  /// The value, computed from the entries of sparse arguments and not from expanded rows.
  constexpr Edge entries(Edge e, bool for_columns = false) {
    const Node& node = old_.nodes[e.node];
    if (!fills_[e].exists()) {
      // A column would otherwise compute it again, or gather all that goes into it, for each entry.
      const bool worth_storing = for_columns && node.rows != node.cols && node.op != Op::array && !node.is_view();
      const bool shared_row_operation = node.needs_whole_rows && !node.rows;  // which each row would repeat
      return worth_storing || shared_row_operation ? graph.in_memory(dense(e)) : dense(e);
    }
    Edge& known = for_columns && !node.sparse ? column_entries_[e.node] : entries_[e.node];
    if (known.node < 0) {
      known = with_zeros_kept(
          node, [&](Edge in) { return entries(in, for_columns); }, [&](Edge in) { return is_stored(in); });
    }
    return known.flip(e.flipped);
  }

  constexpr Edge zero(Type type) { return graph.convert(graph.convert(integer(0), held(type)), type); }

  /// The mask of a sparse value. In a sweep over the entries of an argument, that argument's is known at compile time.
  constexpr Edge is_stored(Edge e) {
    const Node& node = old_.nodes[e.node];
    Edge& known = is_stored_[e.node];
    if (known.node >= 0) return known.flip(e.flipped);
    if (node.sparse) {
      known = graph.map(key_of<IsStored>, 0, Type::boolean, {{entries(Edge{e.node})}, 1});
    } else if (node.op != Op::map && node.op != Op::convert) {
      known = moved_mask(node);
    } else {
      const std::uint64_t join = Fills::multiplies(node) ? key_of<Stored<true>> : key_of<Stored<false>>;
      for (int i = 0; i < node.arity; ++i) {
        if (!fills_.takes_gaps_from(node, i)) continue;
        const Edge more = fills_[e].exists() ? is_stored(node.in[i]) : dense_mask(node.in[i]);
        known = known.node < 0 || known == more ? more : graph.map(join, 0, Type::boolean, {{known, more}, 2});
      }
      if (known.node < 0) known = is_stored(fills_[Edge{e.node}].pattern);  // as in 0 / X
    }
    return known.flip(e.flipped);
  }

  /// The same, for a sweep over all columns.
  constexpr Edge dense_mask(Edge e) { return fills_[e].exists() ? expanded(is_stored(e), e) : is_stored(e); }

  /// The mask of any value, in its whole shape. A dense one stores everything.
  constexpr Edge whole_mask(Edge e, bool by_entries) {
    const Edge mask = !fills_.is_sparse(e) ? graph.convert(integer(1), Type::boolean)
                      : by_entries         ? is_stored(e)
                                           : dense_mask(e);
    return graph.map(key_of<StoredLike>, 0, Type::boolean, {{mask, by_entries ? entries(e) : dense(e)}, 2});
  }

  /// What moves elements moves their mask alike.
  constexpr Edge moved_mask(Node node) {
    if (node.op == Op::window) node.op = Op::slice;
    node.type = Type::boolean;
    node.needs_whole_rows = !node.is_view();
    Operands in{{whole_mask(node.in[0], picks(node))}, 1};
    for (int i = 1; i < node.arity; ++i)
      in.push(node.op == Op::join ? whole_mask(node.in[i], false) : entries(node.in[i]));
    return graph.copy(node, in);
  }

  /// A few columns are looked up sooner than a row is expanded.
  static constexpr bool picks(const Node& node) { return node.op == Op::slice || node.op == Op::take; }

  /// The new `value` at the entries of the old `rows`, and zeros between them.
  constexpr Edge expanded(Edge value, Edge rows) {
    const Edge own{rows.node}, stored = where_stored(value.flip(rows.flipped), own, entries(own));
    const Node node{.op = Op::expand, .type = graph.type(value), .rows = true, .cols = true};
    return graph.copy(node, {{stored}, 1}).flip(rows.flipped);
  }

  constexpr Edge fill(Edge e) {
    const Node& node = old_.nodes[e.node];
    const Fill facts = fills_[Edge{e.node}];
    if (!facts.exists()) return dense(e);
    Edge& known = fill_[e.node];
    if (known.node >= 0) return known.flip(e.flipped);
    if (node.sparse || (facts.known == Fill::zero && (facts.loses_sign || facts.same_as >= 0))) {
      known = zero(node.type);
    } else if (facts.same_as >= 0) {
      known = fill(node.in[facts.same_as]);
    } else {
      Operands in;
      for (int i = 0; i < node.arity; ++i) in.push(fill(node.in[i]));
      known = node.op == Op::convert ? graph.convert(in[0], node.type)
                                     : graph.map(node.function, node.cost, node.type, in, node.foreign);
    }
    return known.flip(e.flipped);
  }

  constexpr Edge lower(Edge e) {
    Node node = old_.nodes[e.node];
    if (node.sparse)
      return graph.copy({.op = Op::expand, .type = node.type, .rows = true, .cols = true}, {{entries(e)}, 1});
    if (node.op == Op::product || node.op == Op::outer) return lower_product(node);
    if (node.op == Op::along && can_reduce(node, node.in[0])) return reduce_rows(node.function, node.in[0]);
    if (node.op == Op::across && can_reduce(node, node.in[0].flip()))
      return reduce_rows(node.function, node.in[0].flip()).flip();
    for (const Edge rows : {node.in[0], node.in[0].flip()}) {
      if (node.op == Op::total && can_reduce(node, rows))
        return graph.reduce(Op::total, node.function, reduce_rows(node.function, rows));
    }
    if (node.op == Op::window && old_.nodes[viewed_by(old_.nodes.items, e).node].sparse) node.op = Op::slice;
    if (fills_[e].same_as >= 0 && fills_[e].known == Fill::zero) return expanded(entries(e), e);
    return with_zeros_kept(
        node, [&](Edge in) { return picks(node) ? entries(in) : dense(in); }, [&](Edge in) { return dense_mask(in); });
  }

  static constexpr bool adds(std::uint64_t reduction) { return reduction == key_of<Sum> || reduction == key_of<Mean>; }

  /// The key of WithUnstored for a reduction, or 0.
  static constexpr std::uint64_t with_unstored_key(std::uint64_t reduction) {
    return adds(reduction)             ? key_of<WithUnstored<Sum>>
           : reduction == key_of<Prod> ? key_of<WithUnstored<Prod>>
           : reduction == key_of<Min>  ? key_of<WithUnstored<Min>>
           : reduction == key_of<Max>  ? key_of<WithUnstored<Max>>
                                       : 0;
  }

  constexpr bool can_reduce(const Node& node, Edge rows) const {
    return fills_[rows].exists() && with_unstored_key(node.function) != 0 &&
           (!fills_[rows].cols || (adds(node.function) && fills_.vanishes(rows)));
  }

  constexpr Edge integer(std::uint64_t value) { return graph.leaf(Op::literal, Type::int64, value); }

  constexpr Edge length(Edge of_new) { return graph.copy({.op = Op::length, .type = Type::int64}, {{of_new}, 1}); }

  constexpr bool goes_by_columns(Edge rows) const { return by_columns_ && rows.flipped; }

  /// The new `value` at the entries of the old `rows`.
  constexpr Edge where_stored(Edge value, Edge rows, Edge like) {
    const Node node{
        .op = Op::map, .type = graph.type(value), .rows = true, .cols = true, .function = key_of<WhereStored>};
    const bool flip = rows.flipped;
    return graph.copy(node, {{value.flip(flip), entries(fills_[rows].pattern).flip(flip), like.flip(flip)}, 3})
        .flip(flip);
  }

  /// A sum across rows that is taken along those of the transpose. Ranks combine theirs in memory, after its pass.
  constexpr Edge over_columns(Edge sum) { return distributed_ ? graph.in_memory(sum) : sum; }

  constexpr Edge reduce_stored(std::uint64_t reduction, Edge value, Edge rows) {
    const Edge stored = where_stored(value, rows, entries(rows, goes_by_columns(rows)));
    return goes_by_columns(rows) ? over_columns(graph.row_operation({.op = Op::along, .function = reduction}, {stored}))
                                 : graph.reduce(Op::along, reduction, stored);
  }

  /// Takes into `result`, which covers the entries of each of the `rows`, the places that have none.
  constexpr Edge with_unstored(std::uint64_t reduction, Edge result, Edge rows) {
    if (adds(reduction) && fills_[rows].known == Fill::zero) return result;
    // A fill that varies along the row is zero or NaN, and only the NaNs count.
    const bool varies = fills_[rows].cols;
    Edge marks = varies ? graph.convert(graph.convert(fill(rows), Type::boolean), Type::int64) : integer(1);
    if (varies && goes_by_columns(rows)) marks = graph.in_memory(marks);
    const Operands counts{{graph.reduce(Op::along, key_of<Sum>, marks), length(marks), length(dense(rows)),
                           reduce_stored(key_of<Sum>, marks, rows)},
                          4};
    const Type type = graph.type(result);
    Operands parts{{result, graph.convert(graph.reduce(Op::along, key_of<Sum>, fill(rows)), type),
                    graph.map(key_of<CountUnstored>, 1, Type::int64, counts)},
                   3};
    if (reduction == key_of<Prod>) {
      const Edge values = graph.convert(entries(rows, goes_by_columns(rows)), type);
      parts.push(reduce_stored(key_of<Sum>, graph.map(key_of<TimesZero>, 1, type, {{values}, 1}), rows));
    }
    return graph.map(with_unstored_key(reduction), 1, type, parts);
  }

  /// Where more follows the reduction of the entries, that is not yet rounded.
  constexpr Edge reduce_rows(std::uint64_t reduction, Edge rows) {
    const bool is_whole = reduction == key_of<Sum> && fills_[rows].known == Fill::zero;
    const Type type = old_.type(rows), wide = is_whole ? type : long_type(type);
    const Edge values = graph.convert(entries(rows, goes_by_columns(rows)), wide);
    Edge all = with_unstored(reduction, reduce_stored(adds(reduction) ? key_of<Sum> : reduction, values, rows), rows);
    if (reduction == key_of<Mean>) all = graph.map(key_of<Average>, 4, wide, {{all, length(dense(rows))}, 2});
    return graph.convert(all, type);
  }

  /// The sparse argument that `e` is, but for the conversion to a product's type; or none.
  constexpr Edge as_argument(Edge e) const {
    const Node& node = old_.nodes[e.node];
    if (node.op == Op::convert) e = node.in[0].flip(e.flipped);
    return old_.nodes[e.node].sparse && holds(node.type, old_.type(e)) ? e : Edge();
  }

  constexpr Edge lower_product(Node node) {
    const bool is_outer = node.op == Op::outer;
    const bool swaps = is_outer && !fills_.vanishes(node.in[0]) && fills_.vanishes(node.in[1]);
    const Edge rows = node.in[swaps ? 1 : 0].flip(is_outer), other = node.in[swaps ? 0 : 1];
    const bool by_entries = fills_.vanishes(rows);
    // A factor needs its mask unless the product visits just the places that it stores.
    const bool is_inexact = kind_of(node.type) >= reals;
    const bool masks_left = is_inexact && fills_.is_sparse(rows) &&
                            !(by_entries && graph.nodes[is_stored(rows).node].function == key_of<IsStored>);
    const Edge sparse_side = (is_outer && !by_entries) || masks_left ? Edge() : as_argument(other);
    const bool masks_right = is_inexact && fills_.is_sparse(other) && sparse_side.node < 0;
    const Type type = node.type;
    if (by_entries && (by_columns_ || sparse_side.node >= 0)) node.op = Op::product;
    const bool goes_over_columns = is_outer && node.op == Op::product;
    // A sparse side matrix adds to the result's row one term at a time, so that must be of double precision.
    if (sparse_side.node >= 0) node.type = long_type(type);

    const auto multiply = [&](Edge a, Edge b) {
      Node product = node;
      product.type = graph.type(a);
      if (by_entries) a = where_stored(a, rows, a);
      const Edge sum = graph.copy(product, {{a.flip(node.op == Op::outer), b}, 2});
      return goes_over_columns ? over_columns(sum) : sum;
    };
    const Edge left = graph.convert(by_entries ? entries(rows, goes_over_columns) : dense(rows), node.type);
    const Edge right = sparse_side.node >= 0 ? entries(sparse_side) : dense(other);
    const auto apply = [&](std::uint64_t function, Edge x, Type to = Type::float64) {
      return graph.map(function, 1, to, {{x}, 1});
    };
    Edge result = multiply(masks_right ? apply(key_of<MadeFinite>, left, type) : left,
                           masks_left ? apply(key_of<MadeFinite>, right, type) : right);
    for (const bool on_left : {true, false}) {
      if (!(on_left ? masks_left : masks_right)) continue;
      const auto in_order = [&](Edge own, Edge facing) {
        return on_left ? multiply(own, facing) : multiply(facing, own);
      };
      const Edge own = on_left ? left : right, facing = on_left ? right : left;
      const Edge mask = graph.convert(on_left ? whole_mask(rows, by_entries) : whole_mask(other, false), Type::float64);
      const Edge count = in_order(mask, apply(key_of<NotFinite>, facing));
      const Edge terms = kind_of(type) == complexes
                             ? multiply(left, right)
                             : in_order(apply(key_of<RealSign<false>>, own), apply(key_of<RealSign<true>>, facing));
      result = graph.map(key_of<WithInfinities>, 1, type, {{result, count, terms}, 3});
    }
    result = graph.convert(result, type);
    return (by_entries ? with_unstored(key_of<Sum>, result, rows) : result).flip(swaps);
  }

  const Graph& old_;
  Fills fills_;
  bool by_columns_, distributed_;
  Edge dense_[Graph::capacity]{}, entries_[Graph::capacity]{}, column_entries_[Graph::capacity]{},
      fill_[Graph::capacity]{}, is_stored_[Graph::capacity]{};
};

/// A Source, as Trace is, with the rewritten graph.
template <class Source, bool ByColumns>
struct Lowered {
  static constexpr Graph graph = Lowering(Source::graph, ByColumns, Source::has_distributed_sparse).graph;
  // The front end has checked the other form.
  static_assert(!ByColumns || !graph.nodes.overflowed,
                "weft::fuse: a program has at most 512 distinct operations, among them those that sparse arguments add "
                "on a GPU; split it in two");
};

}  // namespace weft::detail
