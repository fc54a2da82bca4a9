// The schedule for many short rows that read the same elements: kernel.hpp tells how.
#pragma once

#include <weft/ops/schedules/bundles/kernel.hpp>
#include <weft/ops/schedules/schedule.hpp>

namespace weft::detail {

class BundleSchedule : public KernelLaunch {
 public:
  static constexpr const char* name = "bundles";

  template <class Target>
  static constexpr Tiles tiles(const Pass& pass) {
    if (!pass.is_one_sweep || !(pass.fetches || pass.rereads) || pass.is_long) return {};
    if (!Target::is_gpu) return {{{.pack = Target::pack_bytes / pass.widest}}, 1};
    const Tile for_fetches{.pack = 2, .threads_per_processor = 768}, for_loads{.pack = 4, .threads_per_processor = 512};
    return {{pass.fetches ? for_fetches : for_loads}, 1};
  }

  template <class PassCode, int N, int, int, bool, bool, bool>
  using Functor = BundleKernel<typename Naming<PassCode>::Name, FrameOf<PassCode>, N>;

  static std::optional<Choice> fits(const BoundPass& pass, const Choice&);
  void plan(BoundPass& pass, const Choice& choice);
  std::string describe(const BoundPass& pass) const;
};

}  // namespace weft::detail
