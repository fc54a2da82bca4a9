// A GPU's schedule for recurrences, stencils, and scans and long reductions down columns: kernel.hpp tells how. Where
// rows are too few to fill the machine, it cuts them as the split schedule does.
#pragma once

#include <weft/ops/schedules/side_by_side/kernel.hpp>
#include <weft/ops/schedules/split/schedule.hpp>

namespace weft::detail {

class SideBySideSchedule : public SplitSchedule {
 public:
  static constexpr const char* name = "side by side";

  template <class Target>
  static constexpr Tiles tiles(const Pass& pass) {
    const bool gains = pass.recurs || pass.scans || pass.runs_on || pass.is_stencil();
    const bool can = !pass.sparse && !pass.has_partial_lines && !pass.multiplies;
    // The more registers a thread has, the more of them can wait for loads. A plain reduction needs few.
    const int threads = pass.is_stencil() && pass.reads > 10             ? 384
                        : pass.runs_on && !pass.scans && pass.reads <= 2 ? 1024
                                                                         : 512;
    return {{{.threads_per_processor = threads}}, Target::is_gpu && gains && can ? 1 : 0};
  }

  template <class PassCode, int, int, int, bool, bool, bool>
  using Functor = SideBySideKernel<typename Naming<PassCode>::Name, FrameOf<PassCode>>;

  static std::optional<Choice> fits(const BoundPass& pass, const Choice& rival);
  void plan(BoundPass& pass, const Choice& choice);
  std::string describe(const BoundPass& pass) const;
};

}  // namespace weft::detail
