// Reductions. Each has the same four parts, so that packs, lanes, teams and whole processes combine in one way:
//
//   init<T>()                  the state of nothing
//   accumulate(state, x)       takes in one element
//   merge(state, state)        joins two states; it is commutative, and takes SIMD vectors as well as numbers
//   finish(state, count)       the result, given how many elements there were; it takes vectors too
#pragma once

#include <weft/backends/math.hpp>
#include <weft/ops/functions/function.hpp>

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
  static constexpr int cost = 0;
  static constexpr unsigned zeros = loses_zero;
  static constexpr Purpose purpose = Purpose::none;

  /// Whether it takes elements of type T, among those that kernels compute in.
  template <class T>
  static constexpr bool takes = !is_complex<T> || !R::needs_elements;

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
  template <class T>
  static constexpr bool takes = !std::is_integral_v<T>;
  template <class State>
  WEFT_INLINE static State finish(State state, Index count) {
    if constexpr (is_complex<State>) {
      return math::quotient(state, static_cast<State>(count));
    } else {
      return math::quotient(state, static_cast<typename ElementIn<State>::type>(count) - State{});
    }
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
  static constexpr Purpose purpose = Purpose::extreme;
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
  static constexpr Purpose purpose = Purpose::extreme;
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
  template <class T>
  static constexpr bool takes = std::is_same_v<T, Complex<double>>;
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

/// Some reductions, for code that learns only at run time which one it has.
template <class... R>
struct ReductionList {
  static constexpr bool has(std::uint64_t key) { return ((key == key_of<R>) || ...); }

  /// Calls `body(reduction, element)` with values of those types, for the reduction with that key.
  template <class Body>
  WEFT_INLINE static void visit(std::uint64_t key, Type type, const Body& body) {
    visit_as<Type::int64>(key, type, body);
    visit_as<Type::uint64>(key, type, body);
    visit_as<Type::float32>(key, type, body);
    visit_as<Type::float64>(key, type, body);
    visit_as<Type::complex64>(key, type, body);
    visit_as<Type::complex128>(key, type, body);
  }

 private:
  template <Type T, class Body>
  WEFT_INLINE static void visit_as(std::uint64_t key, Type type, const Body& body) {
    if (type == T) (visit_one<R, ValueOf<T>>(key, body), ...);
  }

  template <class One, class T, class Body>
  WEFT_INLINE static void visit_one([[maybe_unused]] std::uint64_t key, [[maybe_unused]] const Body& body) {
    if constexpr (One::template takes<T>) {
      if (key == key_of<One>) body(One{}, T{});
    }
  }
};

/// Those whose partial results the library can merge: across rows, and across ranks.
using Mergeable = ReductionList<Sum, Mean, Prod, Min, Max, FirstMax>;

}  // namespace weft::detail
