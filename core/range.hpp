// Ways to name part of an axis.
#pragma once

#include <weft/backends/spaces.hpp>

#include <concepts>
#include <cstdint>
#include <string>

namespace weft {

/// The indices from `begin` up to but not including `end`, `step` apart, as Python's range: `Range{4, -1, -2}` is 4, 2
/// and 0. One that names an index outside its axis is an error, never clipped.
struct Range {
  template <std::integral Begin, std::integral End, std::integral Step = Index>
  KOKKOS_FUNCTION constexpr Range(Begin first, End past_last, Step by = 1)
      : begin(static_cast<Index>(first)), end(static_cast<Index>(past_last)), step(static_cast<Index>(by)) {}

  /// The first index.
  Index begin;
  /// The index at which it stops, which is left out.
  Index end;
  /// The distance from each index to the next. It may be negative.
  Index step;
};

namespace detail {
struct All {
  /// `weft::all(x)`, which ops/reductions.hpp defines.
  template <class... A>
  constexpr auto operator()(const A&... arguments) const -> decltype(call_as_function(*this, arguments...)) {
    return call_as_function(*this, arguments...);
  }
};
}  // namespace detail

/// A whole axis, like NumPy's `:`. Called as a function, it is the reduction of that name.
inline constexpr detail::All all{};

namespace detail {

/// The number of indices in `range`, or -1 if it leaves an axis of that extent or never gets to its end.
KOKKOS_FUNCTION constexpr Index count_within(Range range, Index extent) {
  using Unsigned = std::uint64_t;  // Differences of any two Index values fit.
  const bool up = range.step > 0;
  if (range.step == 0 || (up ? range.begin > range.end : range.begin < range.end)) return -1;
  if (range.begin == range.end) return range.begin >= (up ? 0 : -1) && range.begin <= extent ? 0 : -1;
  if (range.begin < 0 || range.begin >= extent) return -1;
  const Unsigned distance = static_cast<Unsigned>(range.end) - static_cast<Unsigned>(range.begin);
  const Unsigned step = up ? static_cast<Unsigned>(range.step) : 0 - static_cast<Unsigned>(range.step);
  const Unsigned steps = ((up ? distance : 0 - distance) - 1) / step;
  const auto room = static_cast<Unsigned>(up ? extent - 1 - range.begin : range.begin);
  return steps * step <= room ? static_cast<Index>(steps) + 1 : -1;
}

/// For messages: "range [2, 9)" or "range [2, 9) with step 3".
inline std::string range_text(Range range) {
  return "range [" + std::to_string(range.begin) + ", " + std::to_string(range.end) + ")" +
         (range.step == 1 ? "" : " with step " + std::to_string(range.step));
}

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
