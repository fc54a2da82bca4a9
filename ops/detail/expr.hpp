// The placeholder that a program's lambda receives for each argument. It exists only at compile time.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/range.hpp>
#include <weft/ops/detail/graph.hpp>

#include <bit>
#include <cstdint>
#include <string>
#include <type_traits>

namespace weft::detail {

/// Which of NumPy's last two axes may be longer than 1. A vector has only columns; a `row_sum` has only rows.
enum Axes : unsigned { no_axes = 0, col_axis = 1, row_axis = 2, both_axes = 3 };

/// A handle on a node of the graph being traced. Its type holds only what result types and compile errors depend on,
/// so it stays small however long the program: `row_max(x)` of a float matrix is an
/// Expr<Type::float32, 2, row_axis, Type::float32>. `Real` is the program's choice where NumPy would promote to double.
/// The last parameter makes argument-dependent lookup search namespace weft, and no other.
template <Type T, int Rank, unsigned A, Type Real, class = Range>
struct Expr {
  Graph* graph;
  Edge edge;

  constexpr Term term() const { return {edge, Rank}; }
};

/// The compile-time facts about an operand in a trace, which is an Expr or a plain number.
template <class N>
struct Facts {
  static constexpr bool traced = false;
  static constexpr Type type = type_of_number<N>, real = Type::float32;
  static constexpr int rank = 0;
  static constexpr unsigned axes = no_axes;
};

template <Type T, int Rank, unsigned A, Type Real>
struct Facts<Expr<T, Rank, A, Real>> {
  static constexpr bool traced = true;
  static constexpr Type type = T, real = Real;
  static constexpr int rank = Rank;
  static constexpr unsigned axes = A;
};

template <class X>
concept Traced = Facts<X>::traced;

template <class X>
concept HostScalar = std::is_arithmetic_v<X>;

template <class... X>
inline constexpr Type real_of = ((Facts<X>::real == Type::float64) || ...) ? Type::float64 : Type::float32;

template <class First, class... Rest>
constexpr Graph& graph_of(const First& first, const Rest&... rest) {
  if constexpr (Traced<First>) {
    return *first.graph;
  } else {
    return graph_of(rest...);
  }
}

/// The bits of a number, once it is widened to 64 bits of its kind.
template <HostScalar N>
constexpr std::uint64_t bits_of(N number) {
  if constexpr (std::is_integral_v<N>) {
    if (std::is_unsigned_v<N> && static_cast<std::int64_t>(number) < 0) {
      throw RangeError("weft::fuse: the number " + std::to_string(number) + " does not fit a std::int64_t");
    }
    return static_cast<std::uint64_t>(number);
  } else {
    return std::bit_cast<std::uint64_t>(static_cast<double>(number));
  }
}

/// `x` as a node of the given type. A number becomes a literal.
template <class X>
constexpr Term term_of(Graph& graph, const X& x, Type type) {
  if constexpr (Traced<X>) {
    return {graph.convert(x.edge, concrete(type)), Facts<X>::rank};
  } else {
    return {graph.convert(graph.leaf(Op::literal, concrete(Facts<X>::type), bits_of(x)), concrete(type)), 0};
  }
}

}  // namespace weft::detail
