// Reductions and scans. A reduction takes away all axes, or those of an Axis or Axes, unless `keepdims` follows.
// `row_*` is short for the last axis and `col_*` for the first, with `keepdims`. The minimum or maximum of nothing is a
// ShapeError, and NaN wins both. Outside a program they run at once, after an optional execution space instance and
// `into`.
#pragma once

#include <weft/ops/axis.hpp>
#include <weft/ops/call/on_axes.hpp>
#include <weft/ops/elementwise.hpp>
#include <weft/ops/fuse.hpp>
#include <weft/ops/ready_made/derivatives.hpp>
#include <weft/ops/ready_made/moments.hpp>
#include <weft/ops/trace/reduce.hpp>

#include <cstdint>
#include <limits>
#include <type_traits>

namespace weft {
namespace detail {

/// The first row-major position, among some axes, that holds their extreme.
template <class Extreme>
struct PositionOfExtreme {
  template <class X>
  constexpr auto operator()(AxisSet over, X x) const {
    Graph& graph = *x.graph;
    graph.checks.push(
        {Check::has_elements, std::is_same_v<Extreme, Max> ? "argmax" : "argmin", x.term(), x.term(), over});
    const bool in_one_pass = Graph::reduces_rows(x.edge, over) && (x.edge.map.image_of(the_columns) & over) != 0;
    const auto positions = Position{}(over, x);
    const auto search = [&] {
      const auto found = x == Reduce<Extreme>{}(over, x) || weft::isnan(x);
      return Reduce<Min>{}(over, weft::where(found, positions, std::numeric_limits<std::int64_t>::max()));
    };
    const auto first = !in_one_pass && graph.varies_by_pass(x.edge)
                           ? decltype(search()){&graph, by_pairs(graph, x.edge, positions.edge, over)}
                           : search();
    const Graph::KnownPosition known{first.edge, x.edge};
    if (over == the_columns) graph.known_positions.intern(known);
    return first;
  }

 private:
  /// A second pass might not find again what the first one found, so one pass carries each value's position along.
  static constexpr Edge by_pairs(Graph& graph, Edge x, Edge positions, AxisSet over) {
    Edge values = graph.convert(x, Type::float64);
    if (std::is_same_v<Extreme, Min>) values = graph.map(facts_of<Negate>, Type::float64, {{values}, 1});
    const Edge pairs =
        graph.map(facts_of<FromParts>, Type::complex128, {{values, graph.convert(positions, Type::float64)}, 2});
    const Edge best = graph.reduce(facts_of<FirstMax>, pairs, over);
    return graph.convert(graph.map(facts_of<ImaginaryPart>, Type::float64, {{best}, 1}), Type::int64);
  }
};

/// Whether there is any element with this truth value, or with `Wanted` false, whether there is none.
template <bool Wanted>
struct Test {
  template <class X>
  constexpr auto operator()(AxisSet over, const X& x) const {
    return (Reduce<Sum>{}(over, weft::cast<bool>(x) == Wanted) > 0) == Wanted;
  }
};

/// What a call of `weft::all` does, which is also the name of a whole axis.
template <class... A>
requires TakesOptions<false, A...>
constexpr auto call_as_function(All, const A&... arguments) {
  return reduce_axes<Test<false>>("weft::all", arguments...);
}

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_REDUCTION(name, Reducer)                                                    \
  template <class... A>                                                                  \
  requires detail::TakesOptions<std::is_same_v<detail::Reducer, detail::Variance>, A...> \
  constexpr auto name(const A&... arguments) {                                           \
    return detail::reduce_axes<detail::Reducer>("weft::" #name, arguments...);           \
  }

#define WEFT_AT_END(name, Reducer, on_last) \
  template <class... A>                     \
  requires detail::Takes<1, A...>           \
  constexpr auto name(const A&... x) { return detail::Fused<detail::AtEnd<detail::Reducer, on_last>>{}(x...); }

#define WEFT_SCAN(name, R)                                                                      \
  template <class... A>                                                                         \
  requires detail::Takes<1, A...>                                                               \
  constexpr auto name(const A&... x) {                                                          \
    return detail::Fused<detail::OnAxes<detail::Scan<detail::R>, detail::the_columns>>{}(x...); \
  }                                                                                             \
  template <class... A>                                                                         \
  requires detail::TakesAxis<1, A...>                                                           \
  constexpr auto name(const A&... arguments) {                                                  \
    return detail::on_axes<detail::Scan<detail::R>>("weft::" #name, arguments...);              \
  }
// NOLINTEND(bugprone-macro-parentheses)

/// `sum(x)`, `sum(x, Axis{1})` or `sum(x, Axes{0, 2}, keepdims)`. The sum of bools is an integer.
WEFT_REDUCTION(sum, Reduce<detail::Sum>)
/// The product. That of bools is an integer.
WEFT_REDUCTION(prod, Reduce<detail::Prod>)
/// The arithmetic mean.
WEFT_REDUCTION(mean, Reduce<detail::Mean>)
/// The variance: the population's, unless a Ddof follows.
WEFT_REDUCTION(var, Variance)
/// The least element. For the lesser of two arrays, use `minimum`.
WEFT_REDUCTION(min, Reduce<detail::Min>)
/// The greatest element. For the greater of two arrays, use `maximum`.
WEFT_REDUCTION(max, Reduce<detail::Max>)
/// The position of the first least element, or of the first NaN, as a std::int64_t. Over several axes it counts in row-
/// major order.
WEFT_REDUCTION(argmin, PositionOfExtreme<detail::Min>)
/// The position of the first greatest element, or of the first NaN, counted as by `argmin`.
WEFT_REDUCTION(argmax, PositionOfExtreme<detail::Max>)
/// Whether any element is true. Write the `weft::` of this and of `weft::all`, which takes the same arguments.
WEFT_REDUCTION(any, Test<true>)

/// `sum(x, Axis{-1}, keepdims)`.
WEFT_AT_END(row_sum, Reduce<detail::Sum>, true)
/// `prod(x, Axis{-1}, keepdims)`.
WEFT_AT_END(row_prod, Reduce<detail::Prod>, true)
/// `mean(x, Axis{-1}, keepdims)`.
WEFT_AT_END(row_mean, Reduce<detail::Mean>, true)
/// `var(x, Axis{-1}, keepdims)`.
WEFT_AT_END(row_var, Variance, true)
/// `min(x, Axis{-1}, keepdims)`.
WEFT_AT_END(row_min, Reduce<detail::Min>, true)
/// `max(x, Axis{-1}, keepdims)`.
WEFT_AT_END(row_max, Reduce<detail::Max>, true)
/// `argmin(x, Axis{-1}, keepdims)`.
WEFT_AT_END(row_argmin, PositionOfExtreme<detail::Min>, true)
/// `argmax(x, Axis{-1}, keepdims)`.
WEFT_AT_END(row_argmax, PositionOfExtreme<detail::Max>, true)
/// `weft::any(x, Axis{-1}, keepdims)`.
WEFT_AT_END(row_any, Test<true>, true)
/// `weft::all(x, Axis{-1}, keepdims)`.
WEFT_AT_END(row_all, Test<false>, true)

/// `sum(x, Axis{0}, keepdims)`.
WEFT_AT_END(col_sum, Reduce<detail::Sum>, false)
/// `mean(x, Axis{0}, keepdims)`.
WEFT_AT_END(col_mean, Reduce<detail::Mean>, false)
/// `var(x, Axis{0}, keepdims)`.
WEFT_AT_END(col_var, Variance, false)
/// `min(x, Axis{0}, keepdims)`.
WEFT_AT_END(col_min, Reduce<detail::Min>, false)
/// `max(x, Axis{0}, keepdims)`.
WEFT_AT_END(col_max, Reduce<detail::Max>, false)

/// The running sum along the last axis, or along an Axis.
WEFT_SCAN(cumsum, Sum)
/// The running product along the last axis, or along an Axis.
WEFT_SCAN(cumprod, Prod)
/// The running minimum along the last axis, or along an Axis.
WEFT_SCAN(cummin, Min)
/// The running maximum along the last axis, or along an Axis.
WEFT_SCAN(cummax, Max)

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
#undef WEFT_SCAN
#undef WEFT_AT_END
#undef WEFT_REDUCTION

}  // namespace weft
