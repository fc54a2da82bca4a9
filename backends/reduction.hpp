// The record of a reduction, for programs and for Level-1. Each has the same four parts, so that packs, lanes, teams
// and ranks combine in one way:
//
//   init<State>()              the state of nothing
//   accumulate(state, x)       takes in one element
//   merge(state, state)        joins two states; it is commutative, and takes SIMD vectors as well as numbers
//   finish(state, count)       the result, given how many elements there were; it takes vectors too
//
// A state is any type that can be copied as its bytes.
#pragma once

#include <weft/backends/math.hpp>

#include <cstddef>
#include <cstring>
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
  static constexpr bool needs_elements = false;  // as an extreme does
  static constexpr bool adds = false;            // its states merge by addition, so MPI_SUM can merge them
  static constexpr bool counts = false;          // finish() needs the count
  static constexpr bool bins = false;            // it merges no elements, but only the states of binned.hpp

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
  static constexpr bool adds = true;
  template <class T>
  WEFT_INLINE static T init() {
    return T{};
  }
  template <class V>
  WEFT_INLINE static V merge(V a, V b) {
    return math::plus(a, b);
  }
};

/// Merges `count` states of earlier ranks into those of later ones, in the words of two messages.
template <class R, class State>
void merge_words(const double* earlier, double* later, Index count) {
  constexpr Index words = sizeof(State) / sizeof(double);  // NOLINT(bugprone-sizeof-expression)
  for (Index i = 0; i < count * words; i += words) {
    State both[2];
    std::memcpy(reinterpret_cast<std::byte*>(&both[0]), earlier + i, sizeof(State));
    std::memcpy(reinterpret_cast<std::byte*>(&both[1]), later + i, sizeof(State));
    both[0] = R::merge(both[0], both[1]);
    std::memcpy(later + i, &both[0], sizeof(State));
  }
}

}  // namespace weft::detail
