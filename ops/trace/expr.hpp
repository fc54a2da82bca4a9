// The placeholder that a program's lambda receives for each argument. It exists only at compile time.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/range.hpp>
#include <weft/ops/functions/function.hpp>
#include <weft/ops/graph/graph.hpp>

#include <bit>
#include <cstdint>
#include <string>
#include <type_traits>

namespace weft::detail {

/// Which of NumPy's last two axes may be longer than 1. A vector has only columns; a `row_sum` has only rows.
/// Any axes before those count as rows.
enum Outline : unsigned { a_cell = 0, a_row = 1, a_column = 2, a_matrix = 3 };

/// A handle on a node of the graph being traced. Its type holds only what result types and compile errors depend on,
/// so it stays small however long the program: `row_max(x)` of a float matrix is an
/// Expr<Type::float32, 2, a_column, Type::float32>. `Real` is the program's choice where NumPy would promote to double.
/// The last parameter makes argument-dependent lookup search namespace weft, and no other.
template <Type T, int Rank, unsigned A, Type Real, class = Range>
struct Expr {
  Graph* graph;
  Edge edge;

  constexpr Term term() const { return {edge, Rank}; }

  explicit constexpr operator bool() const {
    static_assert(Rank < 0, "weft: a program cannot branch on its values; use where(condition, a, b)");
    return false;
  }
};

/// The compile-time facts about an operand in a trace, which is an Expr or a plain number.
template <class N>
struct Facts {
  static constexpr Type type = type_of_number<N>, real = Type::float32;
  static constexpr int rank = 0;
  static constexpr unsigned outline = a_cell;
};

template <Type T, int Rank, unsigned A, Type Real>
struct Facts<Expr<T, Rank, A, Real>> {
  static constexpr Type type = T, real = Real;
  static constexpr int rank = Rank;
  static constexpr unsigned outline = A;
};

template <class X>
inline constexpr bool is_expr = false;
template <Type T, int Rank, unsigned A, Type Real>
inline constexpr bool is_expr<Expr<T, Rank, A, Real>> = true;

template <class X>
concept Traced = is_expr<X>;

/// The placeholder for a functor that is the argument at that position.
template <class F, class = Range>
struct TracedFunctor {
  int position;
};

template <class X>
inline constexpr bool is_traced_functor = false;
template <class F>
inline constexpr bool is_traced_functor<TracedFunctor<F>> = true;

template <class X>
concept HostScalar = NumericElement<X>;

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

/// The bits of a number's real or imaginary part, once that is widened to 64 bits of its kind.
template <HostScalar N>
constexpr std::uint64_t bits_of(const N& number, [[maybe_unused]] bool imaginary = false) {
  if constexpr (std::is_integral_v<N>) {
    if (std::is_unsigned_v<N> && static_cast<std::int64_t>(number) < 0) {
      throw RangeError("weft::fuse: the number " + std::to_string(number) + " does not fit a std::int64_t");
    }
    return static_cast<std::uint64_t>(number);
  } else if constexpr (Facts<N>::type == Type::any_complex) {
    return bits_of(imaginary ? number.imag() : number.real());
  } else {
    return std::bit_cast<std::uint64_t>(static_cast<double>(number));
  }
}

struct FromParts : InnerFunction<0> {
  static constexpr const char* name = "complex";
  WEFT_INLINE Complex<double> operator()(double re, double im) const { return {re, im}; }
};

template <bool Imaginary>
struct PartOf : InnerFunction<0> {
  static constexpr const char* name = Imaginary ? "second_part" : "first_part";
  WEFT_INLINE double operator()(Complex<double> z) const { return Imaginary ? z.im : z.re; }
};

/// Calls `f(part)`, where `part(e)` is a value of that `type` as a double. For a complex type it does so for each of
/// the two parts, and joins what it gives.
template <class F>
constexpr Edge by_parts(Graph& graph, Type type, F f) {
  if (kind_of(type) != complexes) return f([&](Edge e) { return graph.convert(e, Type::float64); });
  const auto of_part = [&](const FunctionFacts& part) {
    return f([&](Edge e) { return graph.map(part, Type::float64, {{graph.convert(e, Type::complex128)}, 1}); });
  };
  const Edge re = of_part(facts_of<PartOf<false>>), im = of_part(facts_of<PartOf<true>>);
  return graph.map(facts_of<FromParts>, Type::complex128, {{re, im}, 2});
}

/// A literal or a host scalar. A complex one is two leaves.
constexpr Edge number_leaf(Graph& graph, Op op, Type type, std::uint64_t real, std::uint64_t imaginary) {
  const Edge first = graph.leaf(op, stored(part_of(type)), real);
  if (type != Type::any_complex) return first;
  return graph.map(facts_of<FromParts>, Type::complex128, {{first, graph.leaf(op, Type::float64, imaginary)}, 2});
}

/// `x` as a node of the given type. A number becomes a literal.
template <class X>
constexpr Term term_of(Graph& graph, const X& x, Type type) {
  if constexpr (Traced<X>) {
    return {graph.convert(x.edge, type), Facts<X>::rank};
  } else {
    return {graph.convert(number_leaf(graph, Op::literal, Facts<X>::type, bits_of(x), bits_of(x, true)), type), 0};
  }
}

/// No edge, for a number.
template <class X>
constexpr Edge edge_if_traced([[maybe_unused]] const X& x) {
  if constexpr (Traced<X>) {
    return x.edge;
  } else {
    return {};
  }
}

/// As in NumPy, a literal or host integer must fit the integer type that it takes from its neighbours.
template <class X>
constexpr void require_fit(Graph& graph, const char* operation, const X& x, Type type) {
  if (Facts<X>::type != Type::any_int || kind_of(type) != integers || stored(type) == Type::int64) return;
  const Term number = term_of(graph, x, Type::int64);
  graph.checks.push({.kind = Check::fits, .operation = operation, .a = number, .b = number, .type = type});
}

/// Stands for the result of an operation that a static_assert has refused, so that no further errors follow.
template <Traced Result>
constexpr Result refused(Graph& graph) {
  return {&graph, graph.leaf(Op::literal, Type::boolean, 0)};
}

}  // namespace weft::detail
