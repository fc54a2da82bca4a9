// A CPU's schedule for element-wise passes whose operands are contiguous along different axes, as in x + transpose(x).
// A thread takes a tile at a time. It turns the operands that are not contiguous along the rows in its scratch, and
// runs the pass's streaming kernel on the tile.
#pragma once

#include <weft/ops/schedules/streaming/schedule.hpp>

#include <span>
#include <vector>

namespace weft::detail {

class TiledSchedule : public Sweeping {
 public:
  static std::optional<Choice> fits(const BoundPass& pass, const Choice& rival);
  void plan(BoundPass& pass, const Choice& choice);
  void run(const BoundPass& pass) const;
  std::string describe(const BoundPass& pass) const;

 private:
  Index count_of_tiles() const;
  /// `tile` is room for the pass's bindings.
  void run_tile(const BoundPass& pass, Index number, Index thread, bool resumes, std::span<Binding> tile) const;

  // The pass has those of one tile.
  Domain domain_;
  std::vector<Binding> bindings_;
  Index tile_rows_ = 0, tile_cols_ = 0;
};

}  // namespace weft::detail
