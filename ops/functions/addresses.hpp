// The functions that find elements elsewhere than in their own place.
//
// The address of each element of an array is a value like any other. A shift or a gather adds to that, and then fetches
// what lies there. So both are element-wise, and fuse with everything else in every schedule.
#pragma once

#include <weft/backends/math.hpp>
#include <weft/backends/pack.hpp>
#include <weft/ops/functions/function.hpp>

#include <cstdint>
#include <type_traits>

namespace weft::detail {

/// The element at an address, in the type of the step. An empty array has address 0, which gives a zero.
struct Fetch : InnerFunction<2> {
  static constexpr const char* name = "fetch";
  static constexpr bool reads_memory = true;
};

/// `from + places * stride`.
struct Advance : InnerFunction<0, Evaluation::simd> {
  static constexpr const char* name = "advance";
  template <class V>
  WEFT_INLINE V operator()(V from, V places, V stride) const {
    return from + places * stride;
  }
};

/// The base of a function of a position, a distance and an extent. It tells how far from that position the element lies
/// that is moved there. As the position grows it never turns back, so where it is equal at two, it is so between them.
template <Purpose P>
struct Displacement : InnerFunction<0, Evaluation::simd> {
  static constexpr Purpose purpose = P;
};

template <class F>
inline constexpr bool is_displacement = requires {
  requires F::purpose == Purpose::shift || F::purpose == Purpose::placement;
};

/// The distance is at most the extent, either way.
struct Rolled : Displacement<Purpose::shift> {
  static constexpr const char* name = "rolled";
  template <class V>
  WEFT_INLINE V operator()(V position, V distance, V extent) const {
    const V source = position - distance;
    return (source < 0 ? extent : source >= extent ? -extent : V{}) - distance;
  }
};

struct Shifted : Displacement<Purpose::shift> {
  static constexpr const char* name = "shifted";
  template <class V>
  WEFT_INLINE V operator()(V position, V distance, V extent) const {
    const V source = position - distance;
    return (source < 0 ? V{} : source >= extent ? extent - 1 : source) - position;
  }
};

/// The same, for a part of a longer axis.
struct Placed : Shifted {
  static constexpr const char* name = "placed";
  static constexpr Purpose purpose = Purpose::placement;
};

// These two bring any index into an axis of that extent.

struct ClippedIndex : InnerFunction<1> {
  static constexpr const char* name = "clip";
  template <class I>
  WEFT_INLINE Index operator()(I index, Index extent) const {
    return index <= 0 ? 0 : index >= static_cast<I>(extent) ? extent - 1 : static_cast<Index>(index);
  }
};

struct WrappedIndex : InnerFunction<2> {
  static constexpr const char* name = "wrap";
  template <class I>
  WEFT_INLINE Index operator()(I index, Index extent) const {
    if (static_cast<std::uint64_t>(index) < static_cast<std::uint64_t>(extent)) return static_cast<Index>(index);
    const auto rest = static_cast<Index>(index % static_cast<I>(extent > 0 ? extent : 1));
    return rest < 0 ? rest + extent : rest;
  }
};

/// How many of `count` sorted elements, `stride` bytes apart, come before `x`; with `OrEqual`, not after it. NaN is
/// last.
template <bool OrEqual>
struct Search : InnerFunction<16> {
  static constexpr const char* name = OrEqual ? "search_right" : "search_left";
  static constexpr bool reads_memory = true;

  template <class V>
  WEFT_INLINE Index operator()(V x, Index address, Index stride, Index count) const {
    if (count == 0) return 0;
    const bool is_last = math::is_nan(x);
    const auto comes_before = [&](Index i) -> bool {
      const V element = load_at<V>(address + i * stride);
      if (is_last) return OrEqual || !math::is_nan(element);
      return OrEqual ? math::less_equal(element, x) : math::less(element, x);
    };
    Index first = 0;
    for (; count > 1; count -= count / 2) first += comes_before(first + count / 2) ? count / 2 : 0;
    return first + (comes_before(first) ? 1 : 0);
  }
};

/// At `x`, the line through (x0, y0) and (x1, y1), which is level beyond them. Where that is not a number, as between
/// infinities, it goes as NumPy's interp does.
struct Interpolate : InnerFunction<8> {
  static constexpr const char* name = "interp";

  WEFT_INLINE double operator()(double x, double x0, double x1, double y0, double y1) const {
    if (math::less_equal(x1, x)) return y1;
    if (math::less_equal(x, x0)) return y0;
    if (math::is_nan(x)) return x;
    const double slope = math::quotient(math::minus(y1, y0), math::minus(x1, x0));
    double y = math::plus(math::times(slope, math::minus(x, x0)), y0);
    if (math::is_nan(y)) y = math::plus(math::times(slope, math::minus(x, x1)), y1);
    return math::is_nan(y) && math::equal(y0, y1) ? y0 : y;
  }

  WEFT_INLINE Complex<double> operator()(double x, double x0, double x1, Complex<double> y0, Complex<double> y1) const {
    return {(*this)(x, x0, x1, y0.re, y1.re), (*this)(x, x0, x1, y0.im, y1.im)};
  }
};

}  // namespace weft::detail
