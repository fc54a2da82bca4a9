// Reductions and scans. `row_*` reduces the last axis and `col_*` the first, both keeping it with extent 1, as NumPy's
// keepdims=True does. The others reduce everything to rank 0, or with an Axis last, take that one away. The minimum or
// maximum of nothing is a ShapeError, and NaN wins both. Outside a program they run at once, after an optional
// execution space instance and `into`.
#pragma once

#include <weft/ops/axis.hpp>
#include <weft/ops/call/over_axis.hpp>
#include <weft/ops/elementwise.hpp>
#include <weft/ops/fuse.hpp>
#include <weft/ops/ready_made/moments.hpp>
#include <weft/ops/structure.hpp>
#include <weft/ops/trace/reduce.hpp>

#include <cstdint>
#include <limits>
#include <type_traits>

namespace weft {
namespace detail {

template <Op Over>
using Sums = Reduce<Sum, Over>;
template <Op Over>
using Means = Reduce<Mean, Over>;
template <Op Over>
using Minima = Reduce<Min, Over>;
template <Op Over>
using Maxima = Reduce<Max, Over>;

/// The first column that holds the row's extreme, or with Op::total the first position in row-major order.
template <class Extreme, Op Over>
struct PositionOfExtreme {
  static constexpr bool needs_elements = true;

  template <class X>
  constexpr auto operator()(X x) const {
    constexpr bool in_rows = Over == Op::along && Facts<X>::rank >= 2;
    x.graph->checks.push({in_rows ? Check::has_columns : Check::has_elements,
                          std::is_same_v<Extreme, Max> ? "argmax" : "argmin", x.term(), x.term()});
    const bool in_two_passes = !in_rows || x.edge.flipped;
    const auto positions = Position<(in_rows ? Counting::columns : Counting::row_major)>{}(x);
    const auto search = [&] {
      const auto found = x == Reduce<Extreme, Over>{}(x) || weft::isnan(x);
      return Minima<Over>{}(weft::where(found, positions, std::numeric_limits<std::int64_t>::max()));
    };
    const auto first = in_two_passes && x.graph->varies_by_pass(x.edge)
                           ? decltype(search()){x.graph, by_pairs(*x.graph, x.edge, positions.edge, in_rows)}
                           : search();
    if (Over == Op::along) x.graph->known_positions.intern({first.edge, rows_of(x).edge});
    return first;
  }

 private:
  /// A second pass might not find again what the first one found, so one pass carries each value's position along.
  static constexpr Edge by_pairs(Graph& graph, Edge x, Edge positions, bool in_rows) {
    Edge values = graph.convert(x, Type::float64);
    if (std::is_same_v<Extreme, Min>) values = graph.map(key_of<Negate>, 1, Type::float64, {{values}, 1});
    const Edge pairs =
        graph.map(key_of<FromParts>, 0, Type::complex128, {{values, graph.convert(positions, Type::float64)}, 2});
    const Edge best = graph.reduce(in_rows ? Op::along : Op::total, key_of<FirstMax>, pairs);
    return graph.convert(graph.map(key_of<ImaginaryPart>, 0, Type::float64, {{best}, 1}), Type::int64);
  }
};

template <Op Over>
using PositionsOfMinima = PositionOfExtreme<Min, Over>;
template <Op Over>
using PositionsOfMaxima = PositionOfExtreme<Max, Over>;

/// Whether the row holds any element with this truth value, or with `Wanted` false, whether it holds none.
template <bool Wanted>
struct RowTest {
  template <class X>
  constexpr auto operator()(const X& x) const {
    return (Reduce<Sum, Op::along>{}(weft::cast<bool>(x) == Wanted) > 0) == Wanted;
  }
};

}  // namespace detail

#define WEFT_REDUCTION(name, ...)      \
  template <class... A>                \
  requires detail::Takes<1, A...>      \
  constexpr auto name(const A&... x) { \
    using namespace detail;            \
    return Fused<__VA_ARGS__>{}(x...); \
  }

/// Sums and products of bools are integers.
WEFT_REDUCTION(row_sum, Reduce<Sum, Op::along>)
WEFT_REDUCTION(row_prod, Reduce<Prod, Op::along>)
WEFT_REDUCTION(row_mean, Reduce<Mean, Op::along>)
/// The population variance, as are col_var and var.
WEFT_REDUCTION(row_var, Variance<Op::along>)
WEFT_REDUCTION(row_min, Reduce<Min, Op::along>)
WEFT_REDUCTION(row_max, Reduce<Max, Op::along>)
/// The first of equals, or the first NaN, as a std::int64_t.
WEFT_REDUCTION(row_argmin, PositionsOfMinima<Op::along>)
WEFT_REDUCTION(row_argmax, PositionsOfMaxima<Op::along>)
WEFT_REDUCTION(row_any, RowTest<true>)
WEFT_REDUCTION(row_all, RowTest<false>)

WEFT_REDUCTION(col_sum, Reduce<Sum, Op::across>)
WEFT_REDUCTION(col_mean, Reduce<Mean, Op::across>)
WEFT_REDUCTION(col_var, Variance<Op::across>)
WEFT_REDUCTION(col_min, Reduce<Min, Op::across>)
WEFT_REDUCTION(col_max, Reduce<Max, Op::across>)

/// The running sum, minimum and maximum along the last axis.
WEFT_REDUCTION(cumsum, Scan<Sum>)
WEFT_REDUCTION(cummin, Scan<Min>)
WEFT_REDUCTION(cummax, Scan<Max>)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_TOTAL(name, Program)                                                   \
  WEFT_REDUCTION(name, Program<Op::total>)                                          \
  template <class... A>                                                             \
  requires detail::TakesAxis<A...>                                                  \
  constexpr auto name(const A&... arguments) {                                      \
    return detail::reduce_over_axis<detail::Program>("weft::" #name, arguments...); \
  }
// NOLINTEND(bugprone-macro-parentheses)

WEFT_TOTAL(sum, Sums)
WEFT_TOTAL(mean, Means)
WEFT_TOTAL(var, Variance)
WEFT_TOTAL(min, Minima)
WEFT_TOTAL(max, Maxima)
/// Without an Axis, the position in row-major order.
WEFT_TOTAL(argmin, PositionsOfMinima)
WEFT_TOTAL(argmax, PositionsOfMaxima)

// The second form is the one that std::min and std::max would otherwise take.
#define WEFT_NOT_ELEMENTWISE(name)                                                                                \
  template <class A, class B>                                                                                     \
  requires detail::Takes<2, A, B>                                                                                 \
  constexpr auto name(const A& a, const B& b) {                                                                   \
    static_assert(sizeof(A) == 0,                                                                                 \
                  "weft::" #name " reduces one array, or one weft::Axis{a} of it; the element-wise one is " #name \
                  "imum");                                                                                        \
    return weft::name##imum(a, b);                                                                                \
  }                                                                                                               \
  template <class A>                                                                                              \
  requires detail::TakesBeyondStd<2, A, A>                                                                        \
  constexpr auto name(const A& a, const A& b) { return weft::name<A, A>(a, b); }

WEFT_NOT_ELEMENTWISE(min)
WEFT_NOT_ELEMENTWISE(max)

#undef WEFT_NOT_ELEMENTWISE
#undef WEFT_TOTAL
#undef WEFT_REDUCTION

}  // namespace weft
