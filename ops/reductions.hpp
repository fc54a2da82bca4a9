// Reductions. `row_*` reduces the last axis and `col_*` the first, both keeping it with extent 1, as NumPy's
// keepdims=True does. The others reduce everything to rank 0. The minimum or maximum of nothing is a ShapeError, and
// NaN wins both. Outside a program they run at once, after an optional execution space instance and `into`.
#pragma once

#include <weft/ops/detail/reductions.hpp>
#include <weft/ops/detail/trace.hpp>
#include <weft/ops/elementwise.hpp>
#include <weft/ops/fuse.hpp>
#include <weft/ops/structure.hpp>

#include <cstdint>
#include <type_traits>

namespace weft {
namespace detail {

/// The mean squared distance from the mean, which stays accurate when the mean is large.
template <Op Over>
struct Variance {
  template <class X>
  constexpr auto operator()(const X& x) const {
    const auto deviation = x - Reduce<Mean, Over>{}(x);
    return Reduce<Mean, Over>{}(deviation * deviation);
  }
};

/// The first column that holds the row's extreme.
template <class Extreme>
struct PositionOfExtreme {
  template <class X>
  constexpr auto operator()(const X& x) const {
    x.graph->checks.push({Facts<X>::rank == 2 ? Check::has_columns : Check::has_elements,
                          std::is_same_v<Extreme, Max> ? "argmax" : "argmin", x.term(), x.term()});
    const auto found = x == Reduce<Extreme, Op::along>{}(x) || weft::isnan(x);
    return Reduce<Min, Op::along>{}(weft::where(found, weft::col_index(x), highest<std::int64_t>));
  }
};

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
WEFT_REDUCTION(row_argmin, PositionOfExtreme<Min>)
WEFT_REDUCTION(row_argmax, PositionOfExtreme<Max>)
WEFT_REDUCTION(row_any, RowTest<true>)
WEFT_REDUCTION(row_all, RowTest<false>)

WEFT_REDUCTION(col_sum, Reduce<Sum, Op::across>)
WEFT_REDUCTION(col_mean, Reduce<Mean, Op::across>)
WEFT_REDUCTION(col_var, Variance<Op::across>)
WEFT_REDUCTION(col_min, Reduce<Min, Op::across>)
WEFT_REDUCTION(col_max, Reduce<Max, Op::across>)

WEFT_REDUCTION(sum, Reduce<Sum, Op::total>)
WEFT_REDUCTION(mean, Reduce<Mean, Op::total>)
WEFT_REDUCTION(var, Variance<Op::total>)
WEFT_REDUCTION(min, Reduce<Min, Op::total>)
WEFT_REDUCTION(max, Reduce<Max, Op::total>)

#undef WEFT_REDUCTION

}  // namespace weft
