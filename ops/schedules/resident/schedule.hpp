// The schedule for rows that fit in a GPU's registers: kernel.hpp tells how.
#pragma once

#include <weft/ops/plan/code_name.hpp>
#include <weft/ops/schedules/resident/kernel.hpp>
#include <weft/ops/schedules/resident/tiles.hpp>
#include <weft/ops/schedules/schedule.hpp>

namespace weft::detail {

class ResidentSchedule : public KernelLaunch {
 public:
  static constexpr const char* name = "resident";

  template <class Target>
  static constexpr Tiles tiles(const Pass& pass) {
    return Target::is_gpu && pass.two_widths && !pass.recurs && !(pass.fetches && pass.foldable)
               ? resident_tiles(pass, Target::has_matrix_instruction, Target::has_clusters && !pass.fetches)
               : Tiles();
  }

  template <class PassCode, int N, int Steps, int K, bool Loops, bool ByWarps, bool InStretches>
  using Functor =
      ResidentKernel<typename Naming<PassCode>::Name, FrameOf<PassCode>, N, Steps, K, Loops, ByWarps, InStretches>;

  static std::optional<Choice> fits(const BoundPass& pass, const Choice&);
  void plan(BoundPass& pass, const Choice& choice);
  std::string describe(const BoundPass& pass) const;
};

}  // namespace weft::detail
