// Reductions. Each has the same four parts, so that packs, lanes, teams and whole processes combine in one way:
//
//   init<T>()                  the state of nothing
//   accumulate(state, x)       takes in one element
//   merge(state, state)        joins two states; it is commutative, and takes SIMD vectors as well as numbers
//   finish(state, count)       the result, given how many elements there were
#pragma once

#include <weft/backends/math.hpp>

#include <cstdint>
#include <type_traits>

namespace weft::detail {

/// The type of the states that cover many elements. Short runs are reduced in T and then accumulated in this, which
/// keeps a long float sum accurate.
template <class T>
using LongState =
    std::conditional_t<std::is_floating_point_v<T>, double, std::conditional_t<is_complex<T>, Complex<double>, T>>;

/// The parts that most reductions share. As a function object, a reduction merges.
template <class R>
struct Reduction {
  static constexpr bool needs_elements = false;

  template <class T>
  using StateFor = LongState<T>;

  template <class State, class T>
  WEFT_INLINE static State accumulate(State state, T x) {
    return R::merge(state, static_cast<State>(x));
  }

  template <class State>
  WEFT_INLINE static State finish(State state, Index) {
    return state;
  }

  template <class V>
  WEFT_INLINE V operator()(V a, V b) const {
    return R::merge(a, b);
  }
};

struct Sum : Reduction<Sum> {
  static constexpr const char* name = "sum";
  template <class T>
  WEFT_INLINE static T init() {
    return 0;
  }
  template <class V>
  WEFT_INLINE static V merge(V a, V b) {
    return math::plus(a, b);
  }
};

struct Mean : Sum {
  static constexpr const char* name = "mean";
  template <class State>
  WEFT_INLINE static State finish(State state, Index count) {
    return math::quotient(state, static_cast<State>(count));
  }
};

struct Prod : Reduction<Prod> {
  static constexpr const char* name = "prod";
  template <class T>
  WEFT_INLINE static T init() {
    return 1;
  }
  template <class V>
  WEFT_INLINE static V merge(V a, V b) {
    return math::times(a, b);
  }
};

struct Min : Reduction<Min> {
  static constexpr const char* name = "min";
  static constexpr bool needs_elements = true;
  template <class T>
  WEFT_INLINE static T init() {
    return math::highest<T>();
  }
  template <class V>
  WEFT_INLINE static V merge(V a, V b) {
    return math::minimum(a, b);
  }
};

struct Max : Reduction<Max> {
  static constexpr const char* name = "max";
  static constexpr bool needs_elements = true;
  template <class T>
  WEFT_INLINE static T init() {
    return math::lowest<T>();
  }
  template <class V>
  WEFT_INLINE static V merge(V a, V b) {
    return math::maximum(a, b);
  }
};

/// The first of the greatest values, or the first NaN. An element is a pair of a value and its position, which travels
/// as the two parts of a complex number.
struct FirstMax : Reduction<FirstMax> {
  static constexpr const char* name = "argmax";
  template <class Pair>
  WEFT_INLINE static Pair init() {
    return {math::lowest<double>(), math::highest<double>()};
  }
  template <class Pair>
  WEFT_INLINE static Pair merge(Pair a, Pair b) {
    const bool a_is_nan = math::is_nan(a.re), tie = math::equal(a.re, b.re) || (a_is_nan && math::is_nan(b.re));
    return (tie ? math::less(a.im, b.im) : a_is_nan || math::less(b.re, a.re)) ? a : b;
  }
};

}  // namespace weft::detail
