#include <weft/ops/detail/shapes.hpp>

#include <weft/core/error.hpp>

#include <limits>

namespace weft::detail {
namespace {

Index broadcast_extent(Index a, Index b) { return a == 1 ? b : a; }
bool can_broadcast(Index a, Index b) { return a == b || a == 1 || b == 1; }

/// Assumes that the checks hold.
Extents infer(const Node& node, const Shapes& shapes, std::span<const Argument> arguments) {
  if (node.op == Op::array) {
    const Array& array = arguments[node.value].array;
    return {array.rank > 0 ? array.extents[0] : 1, array.rank > 1 ? array.extents[1] : 1};
  }
  if (node.arity == 0 || node.op == Op::total) return {};
  Extents extents = shapes[node.in[0]];
  if (node.op == Op::along) return {extents.rows, 1};
  if (node.op == Op::across) return {1, extents.cols};
  if (node.op == Op::product) return {extents.rows, shapes[node.in[1]].cols};
  if (node.op == Op::outer) return {extents.cols, shapes[node.in[1]].cols};
  for (int i = 1; i < node.arity; ++i) {
    const Extents other = shapes[node.in[i]];
    extents = {broadcast_extent(extents.rows, other.rows), broadcast_extent(extents.cols, other.cols)};
  }
  return extents;
}

/// Nothing if the check holds.
const char* complaint(const Check& check, Extents a, Extents b) {
  switch (check.kind) {
    case Check::broadcast:
      return can_broadcast(a.rows, b.rows) && can_broadcast(a.cols, b.cols) ? nullptr : "the shapes do not broadcast";
    case Check::contraction:
      return a.cols == b.rows ? nullptr : "the inner extents differ";
    case Check::has_columns:
      return a.cols > 0 ? nullptr : "the rows have no elements";
    case Check::has_rows:
      return a.rows > 0 ? nullptr : "the columns have no elements";
    default:
      return a.rows > 0 && a.cols > 0 ? nullptr : "there are no elements";
  }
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

std::string origin(const Program& program, std::span<const Argument> arguments, Edge edge) {
  const int position = first_array_under(program, edge.node);
  if (position < 0) return "a scalar";
  const std::string name = "'" + arguments[position].array.label() + "'";
  return program.nodes[edge.node].op == Op::array ? name : "a value computed from " + name;
}

}  // namespace

Shapes::Shapes(const Program& program, std::span<const Argument> arguments) {
  extents_.reserve(program.nodes.size());
  for (const Node& node : program.nodes) extents_.push_back(infer(node, *this, arguments));

  const auto operand = [&](Term term) { return origin(program, arguments, term.edge) + " of shape " + text(term); };
  // A check depends only on earlier ones, so the first that fails has true extents to show.
  for (const Check& check : program.checks) {
    if (const char* problem = complaint(check, (*this)[check.a.edge], (*this)[check.b.edge])) {
      const bool binary = check.kind == Check::broadcast || check.kind == Check::contraction;
      throw ShapeError(std::string("weft::fuse: ") + check.operation + " of " + operand(check.a) +
                       (binary ? " and " + operand(check.b) : "") + ": " + problem);
    }
  }
  // Broadcasting can describe far more elements than any memory holds.
  constexpr Index most = std::numeric_limits<Index>::max() / 64;
  for (int n = 0; n < static_cast<int>(extents_.size()); ++n) {
    if (extents_[n].cols > 0 && extents_[n].rows > most / extents_[n].cols) {
      throw ShapeError("weft::fuse: " + operand({Edge{n}, 2}) + " has too many elements to count");
    }
  }
}

std::string Shapes::text(Term term) const {
  const Extents extents = (*this)[term.edge];
  return shape_text({.rank = term.rank, .extents = {term.rank == 2 ? extents.rows : extents.size(), extents.cols}});
}

}  // namespace weft::detail
