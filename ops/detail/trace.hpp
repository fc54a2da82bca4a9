// How each kind of operation is recorded: its result type and shape, its checks, and its nodes. Each struct here is a
// stateless function of placeholders, and so a one-operation program that Fused can also run on tensors.
#pragma once

#include <weft/ops/detail/expr.hpp>
#include <weft/ops/detail/function_key.hpp>
#include <weft/ops/detail/reductions.hpp>

#include <algorithm>
#include <cstddef>
#include <type_traits>

namespace weft::detail {

/// What an element-wise function takes and gives.
enum class Signature {
  numbers,     // any common type, to the same
  no_bools,    // likewise, but not bool
  integers,    // bool or integer, to the same
  floats,      // a floating type, to the same
  reals,       // likewise, and bools and integers are converted
  rounding,    // likewise, and bools and integers stay as they are
  comparison,  // any common type, to bool
  logic,       // bool, to bool
  choice,      // a bool and two of any common type, to that type
};

/// Whether a function takes only numbers, or SIMD vectors too.
enum class Evaluation { scalar, simd };

/// The base of an element-wise function, which adds a `name` and a call operator. `Cost` is roughly its time in
/// additions: it decides whether a value that is needed twice is kept or computed again. One of two operands may also
/// add `each_with(a, b)`, a quicker way for a GPU to replace each element of the array `a` by its result with the one
/// `b`.
template <Signature S, Evaluation E, int Cost = 1>
struct Function {
  static constexpr Signature signature = S;
  static constexpr bool vectorises = E == Evaluation::simd;
  static constexpr int cost = Cost;
};

template <class F>
struct Map {
  template <class First, class... Rest>
  constexpr auto operator()(const First& first, const Rest&... rest) const {
    constexpr Signature signature = F::signature;
    constexpr Type real = real_of<First, Rest...>;
    // A choice counts its condition as a bool, so that one between two literals has an array's type.
    constexpr Type common =
        promote({signature == Signature::choice ? Type::boolean : Facts<First>::type, Facts<Rest>::type...}, real);
    static_assert(signature != Signature::no_bools || common != Type::boolean,
                  "weft: bools cannot be subtracted or negated, as in NumPy; use ^, ! or cast<T>");
    static_assert(signature != Signature::integers || !is_floating(common),
                  "weft: &, |, ^ and ~ take bools or integers, as in NumPy");
    static_assert(signature != Signature::floats || is_floating(common),
                  "weft: this function needs a floating operand; convert one with cast<T>");
    // Arithmetic on bools is done on 0 and 1, and its result is tested against 0.
    constexpr Type taken = signature == Signature::logic   ? Type::boolean
                           : signature == Signature::reals ? as_floating(common, real)
                           : common == Type::boolean       ? Type::int64
                                                           : common;
    constexpr bool tests = signature == Signature::comparison || signature == Signature::logic;
    constexpr Type given = tests ? Type::boolean : signature == Signature::reals ? taken : common;
    constexpr int rank = std::max({Facts<First>::rank, Facts<Rest>::rank...});
    static_assert(!vector_beside_column<First, Rest...>(),
                  "weft: a bare vector beside a row_* result would broadcast to a square matrix; "
                  "say per_row(y) or per_col(y)");

    if constexpr (signature == Signature::rounding && !is_floating(common)) return first;

    Graph& graph = graph_of(first, rest...);
    Term terms[] = {term_of(graph, first, signature == Signature::choice ? Type::boolean : taken),
                    term_of(graph, rest, taken)...};
    const Edge edge =
        graph.map(key_of<F>, F::cost, tests ? Type::boolean : concrete(taken), aligned(graph, terms, rank));
    return Expr<given, rank, (Facts<First>::axes | ... | Facts<Rest>::axes), real>{
        &graph, graph.convert(edge, concrete(given))};
  }

 private:
  template <class... X>
  static constexpr bool vector_beside_column() {
    return ((Facts<X>::rank == 2 ? Facts<X>::axes : 0U) | ...) == row_axis &&
           ((Facts<X>::rank == 1 && Facts<X>::axes == col_axis) || ...);
  }

  // Beside a matrix, a vector runs along the rows. Every two arrays must then broadcast.
  template <std::size_t N>
  static constexpr Operands aligned(Graph& graph, Term (&terms)[N], int rank) {
    Operands edges;
    for (std::size_t i = 0; i < N; ++i) {
      terms[i].edge = terms[i].edge.flip(terms[i].rank == 1 && rank == 2);
      edges.push(terms[i].edge);
      for (std::size_t j = 0; j < i; ++j) {
        if (terms[i].rank > 0 && terms[j].rank > 0) graph.checks.push({Check::broadcast, F::name, terms[j], terms[i]});
      }
    }
    return edges;
  }
};

template <Type To>
struct Cast {
  template <Type T, int Rank, unsigned A, Type Real>
  constexpr auto operator()(const Expr<T, Rank, A, Real>& x) const {
    return Expr<To, Rank, A, Real>{x.graph, x.graph->convert(x.edge, To)};
  }
};

/// Reduces the last axis (Op::along), the first (Op::across), both keeping it with extent 1, or all (Op::total).
template <class R, Op Over>
struct Reduce {
  template <Type T, int Rank, unsigned A, Type Real>
  constexpr auto operator()(const Expr<T, Rank, A, Real>& x) const {
    static_assert(Over == Op::total || Rank > 0, "weft: row_* and col_* need a vector or a matrix, not a scalar");
    constexpr Type taken = std::is_same_v<R, Mean> ? as_floating(T, Real) : T == Type::boolean ? Type::int64 : T;
    constexpr Type given = R::needs_elements ? T : taken;  // An extreme is one of the elements.
    constexpr Op op = Rank == 2 ? Over : Op::total;
    constexpr unsigned axes = op == Op::along ? A & row_axis : op == Op::across ? A & col_axis : no_axes;

    Graph& graph = *x.graph;
    if (R::needs_elements) {
      const auto kind = op == Op::along ? Check::has_columns : op == Op::across ? Check::has_rows : Check::has_elements;
      graph.checks.push({kind, R::name, x.term(), x.term()});
    }
    const Edge edge = graph.reduce(op, key_of<R>, term_of(graph, x, taken).edge);
    constexpr int rank = Over == Op::total ? 0 : Rank;
    return Expr<given, rank, axes, Real>{&graph, graph.convert(edge, concrete(given))};
  }
};

/// The multiplication inside a matmul. Unlike `*`, it may be contracted with the sum that takes it.
struct MatmulTerm : Function<Signature::numbers, Evaluation::simd> {
  static constexpr const char* name = "matmul";
  template <class V>
  WEFT_INLINE V operator()(V a, V b) const {
    return a * b;
  }
};

struct Matmul {
  template <class A, class B>
  constexpr auto operator()(const A& a, const B& b) const {
    using Left = Facts<A>;
    using Right = Facts<B>;
    static_assert(Left::rank > 0 && Right::rank > 0, "weft::matmul takes vectors and matrices; scale with *");
    constexpr Type given = promote({Left::type, Right::type}, real_of<A, B>);
    constexpr Type taken = given == Type::boolean ? Type::int64 : given;
    constexpr int rank = Left::rank + Right::rank - 2;
    constexpr unsigned rows = Left::rank == 2 ? Left::axes & row_axis : no_axes;
    constexpr unsigned cols = Right::rank == 2 ? Right::axes & col_axis : no_axes;
    constexpr unsigned axes = rank == 2 || rows == no_axes ? rows | cols : col_axis;

    Graph& graph = graph_of(a, b);
    Term left = term_of(graph, a, taken);
    const Term right = term_of(graph, b, taken);
    left.edge = left.edge.flip(Left::rank == 1);  // A vector on the left is a row, and so is the result.
    graph.checks.push({Check::contraction, "matmul", left, right});
    const Edge edge = graph.matmul(left.edge, right.edge, key_of<MatmulTerm>, key_of<Sum>).flip(Left::rank == 1);
    return Expr<given, rank, axes, real_of<A, B>>{&graph, graph.convert(edge, given)};
  }
};

struct Transpose {
  template <Type T, int Rank, unsigned A, Type Real>
  constexpr auto operator()(const Expr<T, Rank, A, Real>& x) const {
    constexpr unsigned swapped = Rank == 2 && (A == row_axis || A == col_axis) ? A ^ both_axes : A;
    return Expr<T, Rank, swapped, Real>{x.graph, x.edge.flip(Rank == 2)};
  }
};

/// Makes a vector a matrix of one column.
struct AsColumn {
  template <Type T, int Rank, unsigned A, Type Real>
  constexpr auto operator()(const Expr<T, Rank, A, Real>& x) const {
    static_assert(Rank == 1, "weft::per_row and weft::per_col take a vector");
    constexpr unsigned axes = A == no_axes ? no_axes : row_axis;
    return Expr<T, 2, axes, Real>{x.graph, x.edge};
  }
};

/// Each element's position on one axis.
template <Axes Counted>
struct Position {
  template <Type T, int Rank, unsigned A, Type Real>
  constexpr auto operator()(const Expr<T, Rank, A, Real>& x) const {
    static_assert(Rank == 2 || (Rank == 1 && Counted == col_axis),
                  "weft::row_index takes a matrix, and weft::col_index a matrix or a vector");
    return Expr<Type::int64, Rank, A, Real>{x.graph, x.graph->index(x.edge, Rank == 2 && Counted == col_axis ? 1 : 0)};
  }
};

}  // namespace weft::detail
