// The schedule for wide side matrices. It takes a block of rows at a time, and gives each matrix product to a GEMM. The
// pass's own streaming kernel does the steps before, between and after those, with the others switched off.
//
// Complex products take the same real GEMM, and as many operations as a complex one would: a row of n complex numbers
// is one of 2n reals.
#pragma once

#include <weft/ops/schedules/streaming/schedule.hpp>

#include <span>
#include <vector>

namespace weft::detail {

class GemmSchedule : public Sweeping {
 public:
  static std::optional<Choice> fits(const BoundPass& pass, const Choice& rival);
  void plan(BoundPass& pass, const Choice& choice);
  void run(const BoundPass& pass) const;
  std::string describe(const BoundPass& pass) const {
    return "GEMM on blocks of " + counted(block_rows_, "row") + "; the other steps " + describe_sweeps(pass) +
           describe_grid();
  }

 private:
  /// Rows that a GEMM reads. They lie in `block`, or in `whole`, or are copied from that to `block`.
  struct Rows {
    Matrix whole, block;

    Matrix at(Index first, Index count) const {
      return block.data != nullptr ? block.some_rows(0, count) : whole.some_rows(first, count);
    }
  };

  /// `to` is `left` times `right`, the side matrix; or for a sum across rows, transpose(left) times `right`.
  struct Product {
    int stage = 0;  // it follows the launch with this number
    bool across = false;
    Rows left, right;
    Matrix to, sums, result;  // the last two are for a sum across rows
    Matrix complex_side;      // if there is one, `right` is its real form
  };

  void plan_stages();
  /// Takes the memory of a block, and binds to it the values that a GEMM reads or writes.
  void plan_products(BoundPass& pass);
  void run_product(const Stream& stream, const Product& product, Index first, Index count) const;

  std::span<const Step> steps_;
  Index block_rows_ = 0;
  std::vector<int> stage_of_;               // for each step, the first launch that can have its value
  std::vector<std::vector<bool>> enabled_;  // for each launch, the steps that it runs
  std::vector<Product> products_;
};

}  // namespace weft::detail
