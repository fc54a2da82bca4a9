// The schedule for wide side matrices. It takes a block of rows at a time, and gives each matrix product to a GEMM. The
// pass's own streaming kernel does the steps before, between and after those, with the others switched off.
//
// Where the side matrices are small, each of a CPU's threads takes blocks of its own through all of that. Then none
// waits for another, and the hidden layers of a network never leave a core's cache.
#pragma once

#include <weft/ops/schedules/gemm/product.hpp>
#include <weft/ops/schedules/streaming/schedule.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace weft::detail {

class GemmSchedule : public Sweeping {
 public:
  static std::optional<Choice> fits(const BoundPass& pass, const Choice& rival);
  void plan(BoundPass& pass, const Choice& choice);
  void run(const BoundPass& pass) const;
  std::string describe(const BoundPass& pass) const;

 private:
  void plan_stages();
  void plan_blocks(const BoundPass& pass);
  /// Takes the memory of a block, and binds to it the values that a GEMM reads or writes.
  void plan_products(BoundPass& pass);
  /// `block` is room for the pass's bindings.
  void run_blocks(const BoundPass& pass, const Worker& worker, Share share, std::span<Binding> block) const;
  Index workers() const { return std::max<Index>(threads_, 1); }

  std::span<const Step> steps_;
  Index block_rows_ = 0;
  Index threads_ = 0;                       // those that work alone, if any do
  std::vector<int> stage_of_;               // for each step, the first launch that can have its value
  std::vector<std::vector<bool>> enabled_;  // for each launch, the steps that it runs
  std::vector<WorkMatrix> blocks_;          // for each step, if a GEMM reads or writes it there
  std::vector<BlockProduct> products_;
};

}  // namespace weft::detail
