// A CPU's schedule for short or column-major rows: kernel.hpp tells how.
#pragma once

#include <weft/ops/schedules/abreast/kernel.hpp>
#include <weft/ops/schedules/schedule.hpp>

#include <algorithm>

namespace weft::detail {

class AbreastSchedule : public KernelLaunch {
 public:
  static constexpr const char* name = "abreast";

  template <class Target>
  static constexpr Tiles tiles(const Pass& pass) {
    const bool suits = !Target::is_gpu && is_vector_width<2> && !pass.only_streams && !pass.foldable &&
                       !pass.has_complex && (!pass.bins || pass.bins_plainly());
    // The states of a scan fill one register, as does each word of binned ones.
    return {{{.pack = Target::pack_bytes / std::max(pass.widest, pass.scans || pass.bins ? 8 : 0)}}, suits ? 1 : 0};
  }

  template <class PassCode, int N, int, int, bool, bool, bool>
  using Functor = AbreastKernel<PassCode, N>;

  static std::optional<Choice> fits(const BoundPass& pass, const Choice&);
  void plan(BoundPass& pass, const Choice& choice);
  std::string describe(const BoundPass& pass) const;
};

}  // namespace weft::detail
