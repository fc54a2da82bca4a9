// What names the axes that a function works on, and its other options.
#pragma once

#include <weft/backends/spaces.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>

namespace weft {

/// As in NumPy, 0 is the first axis and -1 the last: `sum(x, weft::Axis{0})`.
struct Axis {
  template <std::integral I>
  constexpr explicit Axis(I axis) : number(static_cast<Index>(axis)) {}

  /// The axis, as it was given.
  Index number;
};

/// Several axes, each named once: `sum(x, weft::Axes{0, 2})`.
template <std::size_t Count>
struct Axes {
  template <std::integral... I>
  requires(sizeof...(I) == Count) constexpr explicit Axes(I... axes) : numbers{static_cast<Index>(axes)...} {}

  /// The axes, as they were given.
  Index numbers[Count];
};

template <std::integral... I>
Axes(I...) -> Axes<sizeof...(I)>;

/// What a variance takes from the number of elements before it divides by that: `var(x, weft::Ddof{1})` is a sample's.
struct Ddof {
  template <std::integral I>
  constexpr explicit Ddof(I lost) : number(static_cast<Index>(lost)) {}

  /// The degrees of freedom that are lost.
  Index number;
};

/// What `take` makes of an index outside its axis: the nearest place, or the index modulo the extent.
enum class OutOfRange { clip, wrap };

namespace detail {

struct KeepDims {};
struct NearestElement {};

/// How many axes an argument of that type names.
template <class A>
inline constexpr int axis_count = std::is_same_v<A, Axis> ? 1 : 0;
template <std::size_t Count>
inline constexpr int axis_count<Axes<Count>> = static_cast<int>(Count);

template <class A>
concept NamesAxes = (axis_count<A> > 0);

template <class A>
concept Option = NamesAxes<A> || std::is_same_v<A, KeepDims> || std::is_same_v<A, Ddof> ||
    std::is_same_v<A, NearestElement> || std::is_same_v<A, OutOfRange>;

}  // namespace detail

/// Has a reduction keep its axes, with extent 1: `x - mean(x, weft::Axis{1}, weft::keepdims)`.
inline constexpr detail::KeepDims keepdims{};

/// Has `shift` repeat the first or the last element beyond the ends.
inline constexpr detail::NearestElement edge{};

}  // namespace weft
