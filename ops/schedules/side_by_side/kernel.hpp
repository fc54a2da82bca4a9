// The streaming kernel with one thread of a GPU to each row. Neighbouring threads take neighbouring rows, so it suits
// rows that lie side by side in memory. What they keep lies so too.
#pragma once

#include <weft/ops/schedules/side_by_side/march.hpp>
#include <weft/ops/schedules/side_by_side/run_on.hpp>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace streaming {

template <class C, int... Id, int... Sums>
WEFT_INLINE void run_side_by_side(C c, Ids<Id...>, Ids<Sums...>) {
  set_literals(c, typename C::Steps::Literals{});
  (start_partial<At<C, Sums>>(c), ...);
  const Index rows = c.frame.rows * c.frame.segments;
  WEFT_ROLLED
  for (Index i = c.lanes.group(); i < rows; i += c.lanes.groups()) {
    c.doubts = {};
    if constexpr (C::Steps::foldable && !C::Steps::is_long) {
      c.move_to(i);
      march(c, typename C::Steps::All{});
    } else if constexpr (C::Steps::runs_on && !C::Steps::scans) {
      run_on(c, i, typename C::Steps::All{});
    } else {
      if constexpr (C::Steps::runs_on) {
        if (c.frame.runs_on) {
          run_on(c, i, typename C::Steps::All{});
          continue;
        }
      }
      (run_step_on_rows<At<C, Id>>(c, i, 1), ...);
    }
  }
  [[maybe_unused]] const auto finish = [&]<class I>(I) {
    const auto state = c.lanes.reduce_team(scalar<I::id>(c), typename I::Function{});
    if (c.lanes.rank() == 0) *c.frame.template own<StateOf<I>>(I::slot, c.lanes.team()) = state;
  };
  (finish(At<C, Sums>{}), ...);
}

}  // namespace streaming

template <class Name, class PassFrame>
struct SideBySideKernel {
  PassFrame frame;

  template <LaneGroup Lanes>
  WEFT_INLINE void operator()(Lanes& team) const {
    using PassCode = CodeNamed<Name>;
    ThreadLane<Lanes> lane(team);
    streaming::run_side_by_side(streaming::Cursor<PassCode, ThreadLane<Lanes>, 1>{frame, lane},
                                typename PassCode::Standalone{}, typename PassCode::Accumulations{});
  }
};

}  // namespace WEFT_SIMD
}  // namespace weft::detail
