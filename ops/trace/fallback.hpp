// A choice between a quick formula and a careful one, which costs nothing where the quick one is right.
#pragma once

#include <weft/ops/trace/map.hpp>

namespace weft::detail {

struct Fallback : Choose {
  static constexpr const char* name = "fallback";
  static constexpr Purpose purpose = Purpose::fallback;
};

/// `where(doubt, careful, quick)`, for one value to a row. A schedule may skip, in rows without doubt, the steps that
/// only `careful` needs. They must be traced after `doubt`.
constexpr auto fallback(auto doubt, auto careful, auto quick) { return Map<Fallback>{}(doubt, careful, quick); }

}  // namespace weft::detail
