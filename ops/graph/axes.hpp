// Sets of axes, and the maps between the axes of two values.
//
// Every value has six axes. Shapes are aligned at their last, as in broadcasting, so a matrix has numbers 4 and 5.
#pragma once

#include <weft/backends/copy.hpp>

#include <bit>
#include <cstdint>

namespace weft::detail {

inline constexpr int last_axis = max_rank - 1, rows_axis = last_axis - 1, no_axis = -1;

/// An octal digit of 0 or 1 for each axis, the first lowest.
using AxisSet = std::uint32_t;

constexpr AxisSet only(int axis) { return AxisSet{1} << (3 * axis); }
constexpr bool contains(AxisSet axes, int axis) { return (axes & only(axis)) != 0; }
constexpr int lowest_of(AxisSet axes) { return axes == 0 ? max_rank : std::countr_zero(axes) / 3; }
constexpr int highest_of(AxisSet axes) { return axes == 0 ? no_axis : (31 - std::countl_zero(axes)) / 3; }

/// A kernel runs along the last axis. All the others together are its rows.
inline constexpr AxisSet every_axis = 0111111, the_columns = only(last_axis), the_rows = every_axis & ~the_columns;
inline constexpr AxisSet matrix_axes = only(rows_axis) | the_columns;

constexpr AxisSet axes_of_rank(int rank) { return every_axis << (3 * (max_rank - rank)) & every_axis; }

/// For each axis of a view, the axis of its source, or none if the view has extent 1 there.
struct AxisMap {
  static constexpr std::uint32_t identity = 0654321;

  std::uint32_t digits = 0;  // one more than each source, in octal

  /// Leaves these axes where they are.
  static constexpr AxisMap keeping(AxisSet axes = every_axis) { return {identity & axes * 7}; }

  /// Moves one axis, and keeps the order of the others.
  static constexpr AxisMap moving(int from, int to) {
    AxisMap map = keeping();
    const int step = from < to ? 1 : -1;
    for (int axis = from; axis != to; axis += step) map = map.with(axis, axis + step);
    return map.with(to, from);
  }

  /// Moves the axes up to `last` that many places towards the first.
  static constexpr AxisMap moving_up(int last, int places) {
    AxisMap map = keeping();
    for (int axis = 0; axis <= last; ++axis) map = map.with(axis, axis + places <= last ? axis + places : no_axis);
    return map;
  }

  /// Closes the gaps between these axes, so that they end at `last`.
  static constexpr AxisMap packing(AxisSet axes, int last = last_axis) {
    AxisMap map;
    for (int axis = last_axis; axis >= 0; --axis) {
      if (contains(axes, axis)) map = map.with(last--, axis);
    }
    return map;
  }

  constexpr int operator[](int axis) const { return static_cast<int>(digits >> (3 * axis) & 7) - 1; }

  constexpr AxisMap with(int axis, int source) const {
    return {(digits & ~(only(axis) * 7)) | only(axis) * static_cast<std::uint32_t>(source + 1)};
  }

  /// Those of the view that have a source.
  constexpr AxisSet axes() const { return (digits | digits >> 1 | digits >> 2) & every_axis; }

  constexpr bool is_plain() const { return digits == (identity & axes() * 7); }

  /// The map of a further `view` of this view.
  constexpr AxisMap then(AxisMap view) const {
    if (view.is_plain()) return {digits & view.axes() * 7};
    AxisMap both;
    for (int axis = 0; axis < max_rank; ++axis) {
      if (view[axis] != no_axis) both = both.with(axis, (*this)[view[axis]]);
    }
    return both;
  }

  constexpr AxisMap inverse() const {
    if (is_plain()) return *this;
    AxisMap back;
    for (int axis = 0; axis < max_rank; ++axis) {
      if ((*this)[axis] != no_axis) back = back.with((*this)[axis], axis);
    }
    return back;
  }

  /// The permutation in which the axes that had no source take the unused ones, in order.
  constexpr AxisMap completed() const {
    if (is_plain()) return keeping();
    const AxisSet used = inverse().axes();
    AxisMap map = *this;
    for (int axis = 0, source = 0; axis < max_rank; ++axis) {
      if (map[axis] != no_axis) continue;
      while (contains(used, source)) ++source;
      map = map.with(axis, source++);
    }
    return map;
  }

  /// Where the view has those axes of the source.
  constexpr AxisSet image_of(AxisSet sources) const { return keeping(sources).then(*this).axes(); }

  constexpr bool operator==(const AxisMap&) const = default;
};

}  // namespace weft::detail
