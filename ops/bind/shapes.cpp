#include <weft/ops/bind/shapes.hpp>

#include <weft/core/error.hpp>
#include <weft/ops/graph/host_integer.hpp>

#include <algorithm>

namespace weft::detail {
namespace {

Extents broadcast_extents(Extents a, Extents b) {
  Dimensions both = a.all();
  const Dimensions other = b.all();
  for (int axis = 0; axis < max_rank; ++axis) both[axis] = both[axis] == 1 ? other[axis] : both[axis];
  return Extents::of(both);
}

bool can_broadcast(Extents a, Extents b) {
  return std::ranges::equal(a.all(), b.all(), [](Index m, Index n) { return m == n || m == 1 || n == 1; });
}

Extents with_cols(Extents extents, Index cols) { return {extents.rows, cols, extents.stack}; }

/// Nothing if a check of extents holds.
const char* complaint(Check::Kind kind, Extents a, Extents b) {
  switch (kind) {
    case Check::broadcast:
      return can_broadcast(a, b) ? nullptr : "the shapes do not broadcast";
    case Check::contraction:
      return a.cols == b.rows ? nullptr : "the inner extents differ";
    case Check::same_columns:
      return a.cols == b.cols ? nullptr : "the rows differ in length";
    case Check::same_rows:
      return with_cols(a, 1) == with_cols(b, 1) ? nullptr : "the rows differ";
    case Check::rows_broadcast:
      return can_broadcast(with_cols(a, 1), with_cols(b, 1)) ? nullptr : "the rows do not broadcast";
    case Check::has_columns:
      return a.cols > 0 ? nullptr : "the rows have no elements";
    case Check::has_rows:
      return a.rows > 0 ? nullptr : "the columns have no elements";
    default:
      return std::ranges::count(a.all(), 0) == 0 ? nullptr : "there are no elements";
  }
}

/// Broadcasting can describe far more elements than any memory holds.
bool can_count(Extents extents) {
  double count = 1;
  for (const Index extent : extents.all()) count *= static_cast<double>(std::max<Index>(extent, 1));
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

Matrix matrix_of(const Node& node, const Array& array) {
  Dimensions extents = Extents().all(), strides{};
  const int first = (node.cols ? max_rank : last_axis) - array.rank;
  std::copy_n(array.extents.begin(), array.rank, extents.begin() + first);
  std::copy_n(array.strides.begin(), array.rank, strides.begin() + first);
  return Matrix::strided(array.data, node.type, extents, strides);
}

Shapes::Shapes(const Program& program, std::span<const Argument> arguments) : Shapes(program, arguments, true) {}

Shapes::Shapes(const Program& program, std::span<const Argument> arguments, bool checks)
    : program_(program), arguments_(arguments) {
  extents_.reserve(program.nodes.size());
  for (const Node& node : program.nodes) extents_.push_back(infer(node));
  if (!checks) return;
  // A check depends only on earlier ones, so the first that fails has true extents to show.
  for (const Check& check : program.checks) require(check);
  for (const Step& step : program.steps) {
    if (step.sparse || can_count((*this)[step.source])) continue;
    throw ShapeError("weft::fuse: " + describe({step.source, max_rank}) + " has too many elements to count");
  }
}

// It gives some extents even where the checks do not hold.
Extents Shapes::infer(const Node& node) const {
  if (node.op == Op::array) return matrix_of(node, arguments_[node.value].array).extents;
  if (node.arity == 0 || node.op == Op::total || node.op == Op::length) return {};
  Extents extents = (*this)[node.in[0]];
  const Extents second = node.arity > 1 ? (*this)[node.in[1]] : Extents();
  switch (node.op) {
    case Op::along:
      return with_cols(extents, 1);
    case Op::across:
      return {1, extents.cols};
    case Op::product:
      return with_cols(extents, second.cols);
    case Op::outer:
      return {extents.cols, second.cols};
    case Op::slice:
    case Op::window: {
      const auto bound = [&](int i) { return std::clamp<Index>(integer(node.in[i]).value_or(0), 0, extents.cols); };
      return with_cols(extents, std::max<Index>(bound(2) - bound(1), 0));
    }
    case Op::join:
      return with_cols(broadcast_extents(extents, second), extents.cols + second.cols);
    case Op::take:
      return with_cols(broadcast_extents(extents, second), second.cols);
    case Op::permute:
      return Extents::of(permuted(extents.all(), {node.value}));
    default:
      for (int i = 1; i < node.arity; ++i) extents = broadcast_extents(extents, (*this)[node.in[i]]);
      return extents;
  }
}

void Shapes::require(const Check& check) const {
  const auto subject = [&] { return std::string("weft::fuse: ") + check.operation + " of "; };
  if (check.kind == Check::fits) {
    const Index number = integer(check.a.edge).value_or(0);
    const int bits = 8 * size_of(check.type);
    const bool with_sign = !is_unsigned(check.type);
    const Index high = number >> std::min(with_sign ? bits - 1 : bits, 63);
    if (high == 0 || (with_sign && high == -1)) return;
    throw RangeError(subject() + "the number " + std::to_string(number) + ": it does not fit std::" +
                     (with_sign ? "int" : "uint") + std::to_string(bits) + "_t, the type beside it");
  }
  if (check.kind == Check::within_columns) {
    const Node& node = program_.nodes[check.b.edge.node];
    const Range range{integer(node.in[1]).value_or(0), integer(node.in[2]).value_or(0)};
    if (count_within(range, (*this)[check.a.edge].cols) >= 0) return;
    throw RangeError(subject() + describe(check.a) + ": " + range_text(range) + " is not within its columns");
  }
  if (const char* problem = complaint(check.kind, (*this)[check.a.edge], (*this)[check.b.edge])) {
    const bool binary = check.kind <= Check::rows_broadcast;
    throw ShapeError(subject() + describe(check.a) + (binary ? " and " + describe(check.b) : "") + ": " + problem);
  }
}

std::optional<Index> Shapes::integer(Edge e) const {
  return host_integer(program_.nodes.data(), e, [this](std::uint64_t value) { return scalar(value); });
}

Array Shapes::shape(Term term) const {
  const Extents extents = (*this)[term.edge];
  Array array{.rank = term.rank};
  std::copy_n(extents.all().rbegin(), term.rank, array.extents.rend() - term.rank);
  if (term.rank == 1) array.extents[0] = extents.size();
  return array;
}

std::string Shapes::text(Term term) const {
  // Leave out the axes that only stand for those of a higher rank.
  int rank = 0;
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
