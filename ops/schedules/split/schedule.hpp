// The schedule for rows that are long, and too few to fill the machine. It cuts each into segments, which the pass's
// streaming kernel takes for rows.
//
// A reduction or a scan then needs other segments' results, so the pass takes several launches. In one the segments
// offer their partial results, in the next a group combines those of each row, and later ones take them. Each launch
// runs only the steps that it needs. On a GPU, scans alone take one launch, in which segments wait for those before
// them. A product is a reduction for each of its columns. For a sum across the rows, one group takes a segment of them
// all.
//
// Rows that are cut between ranks run the same way, and the ranks share what each has combined.
#pragma once

#include <weft/ops/schedules/streaming/schedule.hpp>

#include <vector>

namespace weft::detail {

class SplitSchedule : public Sweeping {
 public:
  static std::optional<Choice> fits(const BoundPass& pass, const Choice& rival);
  void plan(BoundPass& pass, const Choice& choice);
  void run(const BoundPass& pass) const;
  std::string describe(const BoundPass& pass) const;

  static bool can_cut(const BoundPass& pass);

 protected:
  static void cut_rows(BoundPass& pass, Index width);

  /// After all other memory has been taken. Rows that are not split need only one launch.
  void plan_launches(BoundPass& pass, bool is_split);

 private:
  struct Stage {
    std::vector<Binding> bindings;
    bool sweeps = false;              // if not, a group takes a whole row
    std::vector<Diversion> shared{};  // what the ranks share after it
  };

  Index segment_width(const BoundPass& pass) const;
  void share_lines(BoundPass& pass);
  void add_stage(const BoundPass& pass, int round, Duty part, bool writes);

  bool chains_ = false;
  Index shared_bytes_ = 0;
  std::vector<Stage> stages_;
};

}  // namespace weft::detail
