// The record of a traced program: a flat, numbered list of operations in which equal ones are merged.
//
// Reordering axes is no operation: it only changes the map on an edge. Each function here takes its operands with their
// axes in any order, records a node in the order that suits a kernel, and gives an edge that puts them back. So
// `row_sum(transpose(x))` is the same node as `col_sum(x)`, and the rows of the data stay those that the kernels walk.
#pragma once

#include <weft/ops/graph/list.hpp>
#include <weft/ops/graph/node.hpp>

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <span>

namespace weft::detail {

using Operands = List<Edge, max_arity>;

/// The view of `a` in which its axes have their own order.
constexpr AxisMap frame_of(Edge a) { return a.map.inverse().completed(); }

/// The same, but with that axis last.
constexpr AxisMap frame_along(Edge a, int axis) {
  const AxisMap frame = frame_of(a);
  return frame.then(AxisMap::moving(frame.inverse()[axis], last_axis));
}

class Tape;

/// What stood in the way of a derivative.
enum class Underivable : std::uint8_t { nothing, function, complex, sparse, carries };

class Graph {
 public:
  static constexpr int capacity = 2048, max_results = 64, max_writes = 2 * max_results, max_guards = 16;

  /// Records that `position` holds column numbers of `of`.
  struct KnownPosition {
    Edge position, of;

    constexpr bool operator==(const KnownPosition&) const = default;
  };

  /// Records that `whole` is computed element by element, and has the value of a `join`.
  struct KnownJoin {
    Edge whole, join;
  };

  LimitedList<Node, capacity> nodes;
  LimitedList<Check, capacity> checks;
  LimitedList<Guard, max_guards> guards;
  LimitedList<KnownPosition, 128> known_positions;  // those that do not fit are checked like any index
  LimitedList<KnownJoin, 128> known_joins;
  List<Term, max_results> results;
  List<Write, max_writes> writes;

  // Mistakes that the types of the placeholders do not show.
  bool has_bad_axis = false, has_repeated_axis = false;
  Underivable underivable = Underivable::nothing;

  bool has_sparse = false, has_gradients = false;
  bool is_reproducible = false;
  bool is_step = false;  // of a recurrence
  bool folds = false;    // derivatives add an Op::fold where they would otherwise check that they need none
  Tape* tape = nullptr;  // only while a program is traced for its derivative

  constexpr Type type(Edge e) const { return nodes[e.node].type; }
  constexpr Edge own(int n) const { return detail::own(nodes.items, n); }

  /// Whether node `n` follows element by element from what lies in memory.
  constexpr bool is_elementwise(int n) const { return !meets_rows_[n]; }

  /// A literal or a host scalar.
  constexpr Edge leaf(Op op, Type type, std::uint64_t value) { return add({.op = op, .type = type, .value = value}); }

  constexpr Edge integer(Index value) { return leaf(Op::literal, Type::int64, static_cast<std::uint64_t>(value)); }

  /// A vector runs down the rows, where it shares a pass with the `matmul(X, v)` that it so often meets.
  constexpr Edge argument(Type type, std::uint64_t position, int rank, bool sparse = false) {
    const AxisSet axes = rank == 1 ? only(rows_axis) : axes_of_rank(rank);
    return add({.op = Op::array, .type = type, .axes = axes, .value = position, .sparse = sparse})
        .transposed(rank == 1);
  }

  /// `node` as it is, but with these operands.
  constexpr Edge copy(Node node, const Operands& in) {
    for (int i = 0; i < in.size || i < node.arity; ++i) node.in[i] = in.items[i];
    node.arity = in.size;
    return add(node);
  }

  /// Drops the nodes from that one on. Each can still be read until a new one takes its place.
  constexpr void drop_from(int first) {
    for (int& latest : latest_in_bucket_) {
      while (latest > first) latest = earlier_in_bucket_[latest - 1];
    }
    nodes.size = first;
  }

  /// Each element's row-major position among the `counted` axes.
  constexpr Edge index(Edge like, AxisSet counted) {
    const Edge shape = own(like.node);
    const AxisMap order = like.map.then(AxisMap::packing(like.axes() & counted));
    return copy({.op = Op::index, .type = Type::int64, .axes = shape.axes(), .value = order.digits},
                {{shape, shape}, 2})
        .seen(like.map);
  }

  constexpr Edge length(Edge of, AxisSet over, Op op = Op::length) {
    return copy({.op = op, .type = Type::int64, .over = of.map.inverse().image_of(over)}, {{own(of.node)}, 1});
  }

  constexpr Edge address(Edge of) {
    return copy({.op = Op::address, .type = Type::int64, .axes = nodes[of.node].axes}, {{own(of.node)}, 1})
        .seen(of.map);
  }

  /// Of an index or an address, on an axis that it has.
  constexpr Edge stride(Edge of, int axis) {
    return copy({.op = Op::stride, .type = Type::int64, .over = only(of.map[axis])}, {{own(of.node)}, 1});
  }

  constexpr Edge on_host(Edge number) {
    return nodes[number.node].op == Op::map ? copy({.op = Op::on_host, .type = Type::int64}, {{number}, 1}) : number;
  }

  constexpr Edge convert(Edge a, Type to) {
    if (type(a) == to) return a;
    if (is_short_float(type(a)) && to != Type::float32) a = convert(a, Type::float32);
    return elementwise({.op = Op::convert, .type = to, .function = {.zeros = keeps_zero}}, {{a}, 1});
  }

  constexpr Edge map(const FunctionFacts& function, Type type, Operands in, std::uint64_t value = 0) {
    if (type == Type::boolean && in.size == 2) {
      settle_beside_extreme(in[0], in[1]);
      settle_beside_extreme(in[1], in[0]);
    }
    return elementwise({.op = Op::map, .type = type, .value = value, .function = function}, in);
  }

  /// Whether two passes could give `a` different bits, since they may sum a row in different orders.
  constexpr bool varies_by_pass(Edge a) const {
    PerItem<bool> varies(a.node + 1);
    for (int n = 0; n <= a.node; ++n) {
      const Node& node = nodes[n];
      if (node.is_known_to_host() || node.is_in_memory()) continue;
      const bool inexact = node.op == Op::reduce || node.op == Op::product || node.op == Op::scan;
      varies[n] = inexact && kind_of(node.type) >= reals;
      for (int i = 0; i < node.arity; ++i) varies[n] |= varies[node.in[i].node];
    }
    return varies[a.node];
  }

  /// `a`, stored by one pass for later ones to load.
  constexpr Edge in_memory(Edge a) {
    if (nodes[a.node].is_view()) return a;
    return copy({.op = Op::stored, .type = type(a), .axes = nodes[a.node].axes}, {{own(a.node)}, 1}).seen(a.map);
  }

  /// Whether such a reduction is one of each row by itself, which a pass can then go on from.
  static constexpr bool reduces_rows(Edge a, AxisSet over) {
    const AxisSet kept = a.axes() & ~over;
    return std::has_single_bit(a.axes() & over) && kept != 0 && kept != a.map.image_of(the_columns);
  }

  /// The axes stay, with extent 1. A reduction of one element must be that element.
  constexpr Edge reduce(const FunctionFacts& function, Edge a, AxisSet over) {
    over &= a.axes();
    if (over == 0) return a;
    if (reduces_rows(a, over)) {
      const AxisMap frame = frame_along(a, highest_of(over));
      return row_operation({.op = Op::reduce, .over = the_columns, .function = function}, {a}, frame);
    }
    const AxisSet kept = a.axes() & ~over, columns = a.map.image_of(the_columns);
    if (kept == 0 || kept == columns) {
      const AxisSet axes = kept == 0 ? 0 : the_columns;
      const Node node{
          .op = Op::reduce, .type = type(a), .axes = axes, .over = every_axis & ~axes, .function = function};
      return copy(node, {{own(a.node)}, 1}).seen(a.map);
    }
    const AxisSet first = (over & columns) != 0 ? columns : only(highest_of(over));
    // Products, scans and sparse rows have schedules of their own, which know no layers.
    if (!is_elementwise(a.node) || has_sparse) return reduce(function, reduce(function, a, first), over & ~first);
    const AxisMap frame = frame_along(a, highest_of(first));
    const AxisSet layers = frame.image_of(kept);
    return copy({.op = Op::reduce, .type = type(a), .axes = layers, .over = every_axis & ~layers, .function = function},
                {{a.seen(frame)}, 1})
        .seen(frame.inverse());
  }

  /// An operation along the last axis of `frame`, in the type of its first operand. `node.axes` says whether it has
  /// that axis itself.
  constexpr Edge row_operation(Node node, std::initializer_list<Edge> in, AxisMap frame = AxisMap::keeping()) {
    node.type = type(*in.begin());
    return along_rows(node, {in.begin(), in.size()}, frame);
  }

  /// The same, in the type that `node` has.
  constexpr Edge along_rows(Node node, std::span<const Edge> in, AxisMap frame) {
    node.needs_whole_rows = true;
    for (const Edge e : in) {
      node.in[node.arity] = e.seen(frame);
      node.axes |= node.in[node.arity++].axes() & the_rows;
    }
    return add(node).seen(frame.inverse());
  }

  /// Part of one axis of `a`, which is stored first unless it lies in memory. An extent of 1 broadcasts to the part.
  constexpr Edge window(Edge a, int axis, Edge begin, Edge end, std::uint64_t value = 0) {
    const AxisMap back = frame_of(a).inverse();
    const AxisSet over = only(back[axis]), others = nodes[a.node].axes & ~over;
    const Node node{.op = Op::window,
                    .type = type(a),
                    .axes = others | (spans_one(begin, end) ? 0 : over),
                    .over = over,
                    .value = value};
    return copy(node, {{own(a.node), begin, end}, 3}).seen(back);
  }

  /// Likewise, that axis backwards.
  constexpr Edge reversed(Edge a, int axis, bool may_cancel) {
    const Node& seen = nodes[a.node];
    const Node node{.op = Op::window, .type = seen.type, .axes = seen.axes, .over = only(a.map[axis])};
    const bool cancels = may_cancel && seen.is_reversal() && seen.over == node.over;
    return (cancels ? seen.in[0] : copy(node, {{own(a.node)}, 1})).seen(a.map);
  }

  constexpr bool spans_one(Edge begin, Edge end) const {
    const Node &lower = nodes[begin.node], &upper = nodes[end.node];
    return lower.op == Op::literal && upper.op == Op::literal && upper.value - lower.value == 1;
  }

  /// The product of a row and `b`, or of anything and the matrix `b`. With a vector it is just the two functions that
  /// multiply and sum.
  constexpr Edge matmul(Edge a, Edge b, const FunctionFacts& times, const FunctionFacts& sum) {
    if (!a.has_cols() || !b.has(rows_axis)) return map(times, type(a), {{a, b}, 2});
    if (b.axes() == only(rows_axis)) return reduce(sum, map(times, type(a), {{a, b.transposed()}, 2}), the_columns);
    if (!a.has_rows()) return reduce(sum, map(times, type(a), {{b, a.transposed()}, 2}), only(rows_axis));
    const auto is_turned = [](Edge e) { return e.is_matrix() && e.transposed().map.is_plain(); };
    if (is_turned(a) && is_turned(b)) return matmul(b.transposed(), a.transposed(), times, sum).transposed();
    const bool sums_rows = is_turned(a);
    return copy({.op = sums_rows ? Op::outer : Op::product,
                 .type = type(a),
                 .axes = a.axes(),
                 .function = sum,
                 .needs_whole_rows = !sums_rows},
                {{a.transposed(sums_rows), b}, 2});
  }

 private:
  static constexpr int buckets = 251;

  constexpr Edge add(const Node& node) {
    std::uint64_t hash = node.value ^ node.function.key ^ node.over;
    for (int i = 0; i < node.arity; ++i) hash = hash * 31 + static_cast<std::uint64_t>(node.in[i].node);
    int& latest = latest_in_bucket_[hash % buckets];
    for (int n = latest; n > 0; n = earlier_in_bucket_[n - 1]) {
      if (nodes[n - 1].function.key == node.function.key && nodes[n - 1] == node) return own(n - 1);
    }
    const int n = nodes.push(node);
    if (!nodes.overflowed) earlier_in_bucket_[n] = latest, latest = n + 1;
    has_sparse |= node.sparse;
    meets_rows_[n] = node.works_along_rows();
    for (int i = 0; i < node.arity && node.is_elementwise(); ++i) meets_rows_[n] |= meets_rows_[node.in[i].node];
    return own(n);
  }

  /// In `x == max(x)` some element must be found, although a later pass looks for it.
  constexpr void settle_beside_extreme(Edge& x, Edge& extreme) {
    int n = extreme.node;
    while (n != x.node && nodes[n].function.purpose == Purpose::extreme) n = nodes[n].in[0].node;
    if (n != x.node || n == extreme.node) return;
    const Node& top = nodes[extreme.node];
    if ((!top.crosses_rows() && top.in[0] == own(x.node)) || !varies_by_pass(x)) return;
    extreme = of_stored(extreme, x.node);
    x = in_memory(x);
  }

  /// The same reductions as those from node `x` to `e`, of `x` in memory.
  constexpr Edge of_stored(Edge e, int x) {
    if (e.node == x) return in_memory(e);
    const Node node = nodes[e.node];
    return copy(node, {{of_stored(node.in[0], x)}, 1}).seen(e.map);
  }

  /// How much an operand would suffer if its axes were put in another order. What was reduced along one of several
  /// axes of an array counts for more than the array.
  constexpr int claim_of(Edge e) const {
    const Node& node = nodes[e.node];
    const int count = std::popcount(node.axes);
    return 2 * count + (!node.needs_whole_rows ? 0 : count >= 2 && !node.has_cols() ? 3 : 1);
  }

  constexpr Edge elementwise(Node node, const Operands& in) {
    Edge strongest = in[0];
    AxisSet axes = 0;
    for (const Edge e : in) {
      if (claim_of(e) > claim_of(strongest)) strongest = e;
      axes |= e.axes();
    }
    const bool is_free = !nodes[strongest.node].needs_whole_rows && !nodes[strongest.node].has_cols();
    const AxisMap frame = is_free && axes != strongest.axes() ? AxisMap::keeping() : frame_of(strongest);
    node.axes = frame.image_of(axes);
    for (Edge e : in) {
      e = e.seen(frame);
      const Node& operand = nodes[e.node];
      bool streams = operand.needs_whole_rows && e.map[last_axis] == (operand.has_cols() ? last_axis : no_axis);
      // Each of the rows that an operation on whole rows lacks would repeat it.
      if (streams && (node.axes & the_rows & ~e.axes()) != 0) e = in_memory(e), streams = false;
      node.needs_whole_rows |= streams;
      node.in[node.arity++] = e;
    }
    return add(node).seen(frame.inverse());
  }

  // A hash table of the nodes. Each entry is one more than a node's number.
  int latest_in_bucket_[buckets]{}, earlier_in_bucket_[capacity]{};
  bool meets_rows_[capacity]{};
};

}  // namespace weft::detail
