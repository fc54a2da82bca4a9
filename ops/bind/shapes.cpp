#include <weft/ops/bind/shapes.hpp>

#include <weft/core/error.hpp>

#include <algorithm>

namespace weft::detail {
namespace {

Extents broadcast_extents(Extents a, const Extents& b) {
  for (int axis = 0; axis < max_rank; ++axis) a[axis] = a[axis] == 1 ? b[axis] : a[axis];
  return a;
}

/// Whether a check of extents holds.
bool holds(const Check& check, const Extents& a, const Extents& b) {
  const bool unless_empty = check.kind == Check::has_some_for || check.kind == Check::has_copies;
  if (unless_empty && b.size() == 0) return true;
  for (int axis = 0; axis < max_rank; ++axis) {
    if (!contains(check.axes, axis)) continue;
    const Index m = a[check.kind == Check::contraction ? last_axis : axis], n = b[axis];
    const bool needs_some = check.kind == Check::has_elements || unless_empty;
    if (needs_some ? m == 0 : m != n && (check.kind != Check::broadcast || (m != 1 && n != 1))) return false;
  }
  return true;
}

/// What is wrong if it does not, where the first operand has that shape.
std::string complaint(const Check& check, const Array& a) {
  const bool on_rows = check.axes == the_rows, on_columns = check.axes == the_columns;
  const int first_axis = max_rank - a.rank;
  switch (check.kind) {
    case Check::broadcast:
      return check.axes == every_axis ? "the shapes do not broadcast"
             : on_rows                ? "the rows do not broadcast"
                                      : "the stacks do not broadcast";
    case Check::contraction:
      return "the inner extents differ";
    case Check::same_shape:
    case Check::unbroadcast:
    case Check::folds:
      return "the shapes differ";
    case Check::same_first:
      return "the first must begin with the shape of the second";
    case Check::same:
      return on_columns ? "the rows differ in length"
             : on_rows
                 ? "the rows differ"
                 : "they may differ only on axis " + std::to_string(highest_of(every_axis & ~check.axes) - first_axis);
    default:
      if (check.axes == every_axis || a.rank < 2) return "there are no elements";
      int axis = 0;
      while (a.extents[axis] != 0 || !contains(check.axes, first_axis + axis)) ++axis;
      return "there are no elements on axis " + std::to_string(axis);
  }
}

/// Broadcasting can describe far more elements than any memory holds.
bool can_count(const Extents& extents) {
  double count = 1;
  for (const Index extent : extents.of) count *= static_cast<double>(std::max<Index>(extent, 1));
  return count < 0x1p57;
}

/// The first array argument that the node depends on, or -1.
int first_array_under(const Program& program, int top) {
  std::vector<bool> reached(top + 1);
  reached[top] = true;
  int first = -1;
  for (int n = top; n >= 0; --n) {
    if (!reached[n]) continue;
    const Node& node = program.nodes[n];
    if (node.op == Op::array) first = static_cast<int>(node.value);
    for (int i = 0; i < node.arity; ++i) reached[node.in[i].node] = true;
  }
  return first;
}

}  // namespace

bool Argument::overlaps(const Array& other) const {
  if (sparse == nullptr) return overlap(array, other);
  const CsrArrays& arrays = sparse->arrays();
  return overlap(arrays.values.array(), other) || overlap(arrays.columns.array(), other) ||
         overlap(arrays.offsets.array(), other);
}

Region region_of(const Node& node, const Array& array) {
  Extents extents;
  Dimensions strides{};
  const int first = highest_of(node.axes) + 1 - array.rank;
  for (int axis = 0; axis < array.rank; ++axis) {
    extents[first + axis] = array.extents[axis];
    strides[first + axis] = array.strides[axis];
  }
  return Region::strided(array.data, node.type, extents, strides);
}

Shapes::Shapes(const Program& program, std::span<const Argument> arguments) : Shapes(program, arguments, true) {}

Shapes::Shapes(const Program& program, std::span<const Argument> arguments, bool checks)
    : program_(program), arguments_(arguments) {
  extents_.reserve(program.nodes.size());
  for (const Node& node : program.nodes) extents_.push_back(infer(node));
  if (checks) require_all();
}

void Shapes::require_all() const {
  // A check depends only on earlier ones, so the first that fails has true extents to show.
  for (const Check& check : program_.checks) require(check);
  for (const Step& step : program_.steps) {
    if (step.sparse || can_count((*this)[step.source])) continue;
    throw ShapeError("weft::fuse: " + describe({step.source, max_rank}) + " has too many elements to count");
  }
}

// It gives some extents even where the checks do not hold.
Extents Shapes::infer(const Node& node) const {
  if (node.op == Op::array) return region_of(node, arguments_[node.value].array).extents;
  if (node.axes == 0) return {};
  const auto bounded = [&](Edge e) { return std::clamp<Index>(integer(e), 0, Index{1} << 57); };
  Extents extents = (*this)[node.in[0]];
  switch (node.op) {
    case Op::index:
    case Op::address:
      return extents;
    case Op::fold:
      return (*this)[node.in[1]];
    case Op::scatter:
      return Extents().with(last_axis, bounded(node.in[node.arity - 1]));
    case Op::reduce:
      return extents.seen(AxisMap::keeping(node.axes));
    case Op::product:
      return extents.with(last_axis, (*this)[node.in[1]].cols());
    case Op::outer:
      return Extents::of_matrix(extents.cols(), (*this)[node.in[1]].cols());
    case Op::slice:
    case Op::window:
      if (node.is_reversal()) return extents;
      return extents.with(node.op == Op::slice ? last_axis : node.sliced_axis(),
                          std::max<Index>(bounded(node.in[2]) - bounded(node.in[1]), 0));
    case Op::join:
    case Op::take: {
      const Extents second = (*this)[node.in[1]];
      return broadcast_extents(extents, second)
          .with(last_axis, second.cols() + (node.op == Op::join ? extents.cols() : 0));
    }
    default:
      for (int i = 1; i < node.arity; ++i) extents = broadcast_extents(extents, (*this)[node.in[i]]);
      return extents;
  }
}

void Shapes::require(const Check& check) const {
  const auto subject = [&] { return std::string("weft::fuse: ") + check.operation + " of "; };
  if (check.kind == Check::fits) {
    const Index number = integer(check.a.edge);
    const int bits = 8 * size_of(check.type);
    const bool with_sign = !is_unsigned(check.type);
    const Index high = number >> std::min(with_sign ? bits - 1 : bits, 63);
    if (high == 0 || (with_sign && high == -1)) return;
    throw RangeError(subject() + "the number " + std::to_string(number) + ": it does not fit std::" +
                     (with_sign ? "int" : "uint") + std::to_string(bits) + "_t, the type beside it");
  }
  if (check.kind == Check::not_negative) {
    if (integer(check.a.edge) >= 0) return;
    throw RangeError(subject() + std::to_string(integer(check.a.edge)) + " bins: their number cannot be negative");
  }
  if (check.kind == Check::within) {
    const Range range{integer(check.b.edge), integer(check.end)};
    const int axis = highest_of(check.axes);
    if (count_within(range, (*this)[check.a.edge][axis]) >= 0) return;
    throw RangeError(subject() + describe(check.a) + ": " + range_text(range) + " is not within its " +
                     (axis == last_axis ? "columns" : "axis " + std::to_string(axis - (max_rank - check.a.rank))));
  }
  const int places = check.kind == Check::same_first ? check.a.rank - check.b.rank : 0;
  if (holds(check, (*this)[check.a.edge], (*this)[check.b.edge.seen(AxisMap::moving_up(last_axis, places))])) return;
  throw ShapeError(subject() + describe(check.a) +
                   (check.kind != Check::has_elements ? " and " + describe(check.b) : "") + ": " +
                   complaint(check, shape(check.a)));
}

bool Shapes::needs_folds() const {
  return std::ranges::any_of(program_.checks, [&](const Check& check) {
    for (int axis = 0; axis < max_rank && check.asks_for_folds(); ++axis) {
      if (!contains(check.axes, axis) || (*this)[check.b.edge][axis] != 1) continue;
      const Index extent = (*this)[check.a.edge][axis];
      if (check.kind == Check::has_copies ? extent == 0 : extent != 1) return true;
    }
    return false;
  });
}

Index Shapes::integer(Edge e) const {
  const Node& node = program_.nodes[e.node];
  if (node.op == Op::literal) return static_cast<Index>(node.value);
  if (node.op == Op::scalar) return static_cast<Index>(scalar(node.value));
  if (node.op == Op::length || node.op == Op::period) return (*this)[node.in[0]].count(node.over);
  if (node.op == Op::on_host) return integer(node.in[0]);
  Index operands[max_arity] = {};
  for (int i = 0; i < node.arity; ++i) operands[i] = integer(node.in[i]);
  return node.function.on_host(operands);
}

Array Shapes::shape(Term term) const {
  const Extents extents = (*this)[term.edge];
  Array array{.rank = term.rank};
  for (int axis = 0; axis < term.rank; ++axis) array.extents[axis] = extents[max_rank - term.rank + axis];
  return array;
}

std::string Shapes::text(Term term) const {
  // Leave out the axes that only stand for those of a higher rank.
  int rank = max_rank;
  while (rank > 0 && (*this)[term.edge][max_rank - rank] == 1) --rank;
  for (const Argument& argument : arguments_) rank = std::max(rank, argument.array.rank);
  return shape_text(shape({term.edge, term.rank > 2 ? std::min(term.rank, rank) : term.rank}));
}

std::string Shapes::describe(Term term) const {
  const int position = first_array_under(program_, term.edge.node);
  const bool is_argument = program_.nodes[term.edge.node].op == Op::array;
  const std::string name = position < 0 ? "a scalar" : "'" + arguments_[position].label() + "'";
  return (is_argument || position < 0 ? name : "a value computed from " + name) + " of shape " + text(term);
}

}  // namespace weft::detail
