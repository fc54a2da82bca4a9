// The reductions of programs, beside the sum.
#pragma once

#include <weft/backends/reduction.hpp>
#include <weft/ops/functions/function.hpp>

#include <cstdint>
#include <type_traits>

namespace weft::detail {

template <class R>
requires requires { R::needs_elements; }
inline constexpr FunctionFacts facts_of<R>{.key = key_of<R>,
                                           .purpose = R::adds             ? Purpose::sum
                                                      : R::bins           ? Purpose::binned_sum
                                                      : R::needs_elements ? Purpose::extreme
                                                                          : Purpose::none,
                                           .guarded = is_foreign<R>,
                                           .counts = R::counts};

struct Mean : Sum {
  static constexpr const char* name = "mean";
  static constexpr bool counts = true;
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

WEFT_DERIVATIVE(Prod, y, x);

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

WEFT_DERIVATIVE(Min, share_of_greater(y, x), share_of_greater(x, y));
WEFT_DERIVATIVE(Max, share_of_greater(x, y), share_of_greater(y, x));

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

  WEFT_EITHER_SIDE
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
