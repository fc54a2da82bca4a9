// The element-wise functions in which a reduction of sparse rows is written out.
#pragma once

#include <weft/backends/special.hpp>
#include <weft/ops/functions/function.hpp>
#include <weft/ops/functions/reductions.hpp>

#include <cmath>
#include <cstdint>
#include <type_traits>

namespace weft::detail {

/// `value`, but only where the matrix `pattern` has entries, and in the shape of all three operands. A reduction or
/// product of it visits just those.
struct WhereStored : InnerFunction<0> {
  static constexpr const char* name = "where_stored";
  static constexpr Purpose purpose = Purpose::where_stored;
  template <class V, class Pattern, class Like>
  WEFT_INLINE V operator()(V value, Pattern, Like) const {
    return value;
  }
};

/// Whether a sparse argument has an entry in that place, even a zero. The schedule looks it up.
struct IsStored : InnerFunction<0> {
  static constexpr const char* name = "is_stored";
  static constexpr Purpose purpose = Purpose::is_stored;
};

/// `stored ? product : otherwise`
struct IfStored : InnerFunction<0, Evaluation::simd> {
  static constexpr const char* name = "if_stored";
  template <class V>
  WEFT_INLINE V operator()(auto stored, V product, V otherwise) const {
    return math::select(stored, product, otherwise);
  }
};

/// Whether both of two factors are stored, or either of two terms.
template <bool Both>
struct Stored : InnerFunction<0> {
  static constexpr const char* name = Both ? "both_stored" : "either_stored";
  WEFT_INLINE bool operator()(bool a, bool b) const { return Both ? a && b : a || b; }
};

// The terms of a matrix product cannot be masked one by one. So the infinities and NaNs of the factor that faces a
// sparse one are taken out of it, and two more products count those that meet an entry, and add up the signs of those
// terms.

/// 1 or -1, and 0 for a zero, a NaN or a complex number.
template <class T>
WEFT_INLINE double real_sign([[maybe_unused]] T x) {
  if constexpr (std::is_floating_point_v<T>) {
    // Not integers: in a kernel, icpx 2025.3 converts the -1 of `c ? -1 : 0` to +1.0.
    return math::less(T{0}, x) ? 1.0 : math::less(x, T{0}) ? -1.0 : 0.0;
  } else {
    return 0;
  }
}

/// A number, or its sign if it is not finite.
struct MadeFinite : InnerFunction<1> {
  static constexpr const char* name = "made_finite";
  template <class T>
  WEFT_INLINE T operator()(T x) const {
    return math::has_finite_parts(x) ? x : static_cast<T>(real_sign(x));
  }
};

struct NotFinite : InnerFunction<1> {
  static constexpr const char* name = "not_finite";
  template <class T>
  WEFT_INLINE double operator()(T x) const {
    return math::has_finite_parts(x) ? 0 : 1;
  }
};

/// With `OfInfinity`, 0 for what is finite.
template <bool OfInfinity>
struct RealSign : InnerFunction<1> {
  static constexpr const char* name = OfInfinity ? "sign_of_infinity" : "real_sign";
  template <class T>
  WEFT_INLINE double operator()(T x) const {
    return OfInfinity && math::has_finite_parts(x) ? 0 : real_sign(x);
  }
};

/// `sum` with `count` terms that are not finite. Of real ones, `terms` is the sum of their signs. Complex ones have
/// none, so there it is the unmasked product.
struct WithInfinities : InnerFunction<1> {
  static constexpr const char* name = "with_infinities";
  template <class T, class Terms>
  WEFT_INLINE T operator()(T sum, double count, Terms terms) const {
    if (count == 0) return sum;
    if constexpr (std::is_floating_point_v<T>) {
      if (terms != count && terms != -count) return static_cast<T>(math::real_with_bits(~std::uint64_t{0}));
      return sum + (terms > 0 ? math::infinity<T>() : -math::infinity<T>());
    } else {
      return terms;
    }
  }
};

/// How many marked places in a row of `length` have no entry. The marks may be one value that broadcasts.
struct CountUnstored : InnerFunction<1> {
  static constexpr const char* name = "count_unstored";
  WEFT_INLINE Index operator()(Index marked, Index marks_length, Index length, Index marked_entries) const {
    return (marks_length == 1 ? marked * length : marked) - marked_entries;
  }
};

/// The reduction of what was `stored` with `count` copies of `fill`.
template <class R>
struct WithUnstored : InnerFunction<1> {
  static constexpr const char* name = std::is_same_v<R, Sum>    ? "sum_unstored"
                                      : std::is_same_v<R, Prod> ? "prod_unstored"
                                      : std::is_same_v<R, Min>  ? "min_unstored"
                                                                : "max_unstored";
  template <class T>
  WEFT_INLINE T operator()(T stored, T fill, Index count) const {
    if (count == 0) return stored;
    T copies = fill;
    if constexpr (std::is_same_v<R, Sum>) copies = math::rounded_product(copies, static_cast<T>(count));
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
    return (*this)(count > 0 && math::equal(fill, T{0}) ? zeroed : stored, fill, count);
  }
};

/// 0, or NaN for what is not finite.
struct TimesZero : InnerFunction<1> {
  static constexpr const char* name = "times_zero";
  template <class T>
  WEFT_INLINE T operator()(T x) const {
    if constexpr (std::is_floating_point_v<T>) {  // An infinity times zero would raise a flag.
      return math::is_finite(x) ? T{0} : static_cast<T>(math::real_with_bits(~std::uint64_t{0}));
    } else {
      return math::times(x, T{0});
    }
  }
};

struct Average : InnerFunction<4> {
  static constexpr const char* name = "average";
  template <class T>
  WEFT_INLINE T operator()(T sum, Index count) const {
    return Mean::finish(sum, count);
  }
};

}  // namespace weft::detail
