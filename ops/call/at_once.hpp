// How the public element-wise functions reach their records.
#pragma once

#include <weft/ops/call/fused.hpp>
#include <weft/ops/trace/map.hpp>

namespace weft::detail {

/// Records F in a program, or runs it on arrays.
template <class F, class... A>
constexpr auto elementwise(const A&... arguments) {
  return Fused<Map<F>>{}(arguments...);
}

}  // namespace weft::detail
