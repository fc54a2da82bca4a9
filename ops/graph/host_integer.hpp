// Integers that the host must know before a launch, such as the bounds in `columns(x, 0, k - 1)`.
#pragma once

#include <weft/ops/functions/key.hpp>
#include <weft/ops/graph/node.hpp>

#include <cstdint>
#include <optional>

namespace weft::detail {

/// The value of a literal, of a host scalar, whose bits `scalar(node.value)` gives, or of a sum, difference or product
/// of such. It is nothing for any other node.
template <class Scalar>
constexpr std::optional<std::int64_t> host_integer(const Node* nodes, Edge edge, Scalar scalar) {
  const Node& node = nodes[edge.node];
  if (node.type != Type::int64) return std::nullopt;
  if (node.op == Op::literal) return static_cast<std::int64_t>(node.value);
  if (node.op == Op::scalar) return static_cast<std::int64_t>(scalar(node.value));
  if (node.op != Op::map) return std::nullopt;
  const auto first = host_integer(nodes, node.in[0], scalar),
             second = host_integer(nodes, node.in[node.arity - 1], scalar);
  if (!first || !second) return std::nullopt;
  const auto a = static_cast<std::uint64_t>(*first), b = static_cast<std::uint64_t>(*second);
  if (node.function == hash_of_name("negate")) return static_cast<std::int64_t>(0 - a);
  if (node.function == hash_of_name("add")) return static_cast<std::int64_t>(a + b);
  if (node.function == hash_of_name("subtract")) return static_cast<std::int64_t>(a - b);
  if (node.function == hash_of_name("multiply")) return static_cast<std::int64_t>(a * b);
  return std::nullopt;
}

}  // namespace weft::detail
