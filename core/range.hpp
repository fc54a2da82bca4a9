// Ways to name part of an axis.
#pragma once

#include <weft/backends/spaces.hpp>

#include <concepts>

namespace weft {

/// The indices from `begin` up to but not including `end`. One that leaves its axis is an error, never clipped.
struct Range {
  template <std::integral Begin, std::integral End>
  constexpr Range(Begin first, End past_last) : begin(static_cast<Index>(first)), end(static_cast<Index>(past_last)) {}

  Index begin;
  Index end;
};

namespace detail {
struct All {};
}  // namespace detail

/// A whole axis, like NumPy's `:`.
inline constexpr detail::All all{};

namespace detail {

/// What to take from one axis: all of it, a Range, or one index, which drops the axis.
struct Selection {
  enum class Kind { whole, range, index };

  constexpr Selection(All) {}
  constexpr Selection(Range part) : kind(Kind::range), range(part) {}

  template <std::integral I>
  constexpr explicit Selection(I index) : kind(Kind::index), range(index, index) {}

  Kind kind = Kind::whole;
  Range range{0, 0};
};

template <class S>
concept Selector = std::integral<S> || std::same_as<S, Range> || std::same_as<S, All>;

}  // namespace detail
}  // namespace weft
