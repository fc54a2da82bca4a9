// What Splits finds out about a distributed call.
#pragma once

#include <weft/ops/graph/axes.hpp>

namespace weft::detail {

/// A value's `axis`, of six, is cut as the rows of that argument are. A replicated value has none.
struct Split {
  int axis = -1;
  int argument = -1;
  int crossing = -1;        // an argument that would cut the other of the last two axes
  bool is_trimmed = false;  // it lacks the last of those rows

  bool exists() const { return axis >= 0; }

  /// As an axis of an array of that rank.
  int axis_among(int rank) const { return axis - (max_rank - rank); }

  Split seen(AxisMap view) const { return {exists() ? view.inverse()[axis] : no_axis, argument, crossing, is_trimmed}; }
};

/// What a call's arguments need of the ranks.
struct Needs {
  bool gathers = false;       // some operation needs rows of other ranks, as x + transpose(x) does
  bool halos = false;         // some shift needs the nearest of those
  bool trims = false;         // and some difference along them has fewer rows
  bool combines = false;      // some reduction crosses the ranks
  bool only_sums = true;      // and all those add real or complex numbers
  bool totals = false;        // a kernel needs the number of all rows
  bool origins = false;       // or the number of this rank's first
  bool writes_early = false;  // a result is written before the first of those reductions
  bool checks = false;        // a check of this rank's rows may fail while those of others pass

  bool communicates() const { return gathers || combines || totals || checks; }
  void include(const Needs& other);
};

}  // namespace weft::detail
