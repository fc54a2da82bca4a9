// A GPU's schedule for small products and mixed layouts: kernel.hpp tells how.
#pragma once

#include <weft/ops/schedules/on_chip/kernel.hpp>
#include <weft/ops/schedules/schedule.hpp>

namespace weft::detail {

class OnChipSchedule : public KernelLaunch {
 public:
  static constexpr const char* name = "on chip";

  /// `narrow` is the squares of an outer product that a warp holds.
  template <class Target>
  static constexpr Tiles tiles(const Pass& pass) {
    const bool gains = pass.multiplies || (pass.is_element_wise && pass.has_rows);
    Tiles tiles;
    if (!Target::is_gpu || !gains || !pass.keeps_to_rows || pass.is_long) return tiles;
    if (pass.outer_products > 0 && !Target::has_matrix_instruction) return tiles;
    const int pack = Target::pack_bytes / (pass.moves_short_floats() ? 2 : pass.widest);
    tiles.push({.pack = pack, .threads_per_processor = pass.multiplies ? 640 : 1024});
    if (pass.outer_products == 1) tiles.push({.pack = pack, .narrow = 4, .threads_per_processor = 384});
    return tiles;
  }

  template <class PassCode, int N, int, int Held, bool, bool, bool>
  using Functor = OnChipKernel<typename Naming<PassCode>::Name, FrameOf<PassCode>, N, Held>;

  static std::optional<Choice> fits(const BoundPass& pass, const Choice& rival);
  void plan(BoundPass& pass, const Choice& choice);
  std::string describe(const BoundPass& pass) const;
};

}  // namespace weft::detail
