// The rows of other ranks that a shift along the distributed axis reaches.
#pragma once

#include <weft/backends/pool.hpp>
#include <weft/backends/ranks.hpp>
#include <weft/ops/bind/region.hpp>

#include <vector>

namespace weft::detail {

/// How many rows before its own, and after them, a rank needs.
struct Reach {
  Index before = 0, after = 0;
};

/// That of one array. Beyond its ends it goes on with the rows of the other end.
class Halo {
 public:
  /// `starts` has the first row of each rank, and then the number of all.
  Halo(const Stream& stream, const Region& block, int axis, Reach reach, const std::vector<Index>& starts, int rank);

  /// Queues the copies of what other ranks need, and tells what is then to be sent and received.
  void pack(const Stream& stream, std::vector<Ranks::Transfer>& transfers) const;

  /// After those: fills `slab` with the rows from the `first`, which counts from the block's own.
  void unpack(const Stream& stream, const Region& slab, Index first) const;

 private:
  /// Some rows that lie together, and where they belong beside this rank's block, or in it.
  struct Stretch {
    Region rows;
    Index first = 0;
    int peer = -1;
  };

  Region buffer(const Stream& stream, Index rows);

  Region block_;
  int axis_;
  std::vector<Stretch> held_, sent_;
  std::vector<Block> memory_;
};

}  // namespace weft::detail
