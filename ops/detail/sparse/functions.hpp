// The element-wise functions in which a reduction of sparse rows is written out.
#pragma once

#include <weft/ops/detail/reductions.hpp>

#include <cmath>
#include <cstdint>
#include <type_traits>

namespace weft::detail {

/// `value`, but only where the matrix `pattern` has entries, and in the shape of all three operands. A reduction or
/// product of it visits just those.
struct WhereStored {
  static constexpr const char* name = "where_stored";
  static constexpr bool vectorises = false;
  template <class V, class Pattern, class Like>
  WEFT_INLINE V operator()(V value, Pattern, Like) const {
    return value;
  }
};

/// How many marked places in a row of `length` have no entry. The marks may be one value that broadcasts.
struct CountUnstored {
  static constexpr const char* name = "count_unstored";
  static constexpr bool vectorises = false;
  WEFT_INLINE Index operator()(Index marked, Index marks_length, Index length, Index marked_entries) const {
    return (marks_length == 1 ? marked * length : marked) - marked_entries;
  }
};

/// The reduction of what was `stored` with `count` copies of `fill`.
template <class R>
struct WithUnstored {
  static constexpr const char* name = std::is_same_v<R, Sum>    ? "sum_unstored"
                                      : std::is_same_v<R, Prod> ? "prod_unstored"
                                      : std::is_same_v<R, Min>  ? "min_unstored"
                                                                : "max_unstored";
  static constexpr bool vectorises = false;
  template <class T>
  WEFT_INLINE T operator()(T stored, T fill, Index count) const {
    if (count == 0) return stored;
    T copies = fill;
    if constexpr (std::is_same_v<R, Sum>) copies = math::times(copies, static_cast<T>(count));
    if constexpr (std::is_same_v<R, Prod> && std::is_floating_point_v<T>) {
      copies = std::pow(copies, static_cast<T>(count));
    } else if constexpr (std::is_same_v<R, Prod>) {
      copies = math::whole_power(copies, static_cast<std::uint64_t>(count));
    }
    return R::merge(copies, stored);
  }

  /// For a product, which is zero if the fill is, although the stored factors overflow. `zeroed` is their TimesZero.
  template <class T>
  WEFT_INLINE T operator()(T stored, T fill, Index count, T zeroed) const {
    return (*this)(count > 0 && fill == T{0} ? zeroed : stored, fill, count);
  }
};

/// 0, or NaN for what is not finite.
struct TimesZero {
  static constexpr const char* name = "times_zero";
  static constexpr bool vectorises = false;
  template <class T>
  WEFT_INLINE T operator()(T x) const {
    return math::times(x, T{0});
  }
};

struct Average {
  static constexpr const char* name = "average";
  static constexpr bool vectorises = false;
  template <class T>
  WEFT_INLINE T operator()(T sum, Index count) const {
    return Mean::finish(sum, count);
  }
};

}  // namespace weft::detail
