// A pass that shifts, or takes a difference, along the distributed axis.
//
// It runs in three pieces. The inner rows need no other rank, and run while the halos travel. The rows at each end then
// find their neighbours in a slab, which has a copy of them beside the halo. A block with no inner rows is one slab,
// and so is that of a pass whose other work cannot be cut.
#pragma once

#include <weft/ops/distributed/census.hpp>
#include <weft/ops/distributed/halo.hpp>
#include <weft/ops/distributed/splits.hpp>
#include <weft/ops/run/launch.hpp>

#include <deque>
#include <optional>
#include <vector>

namespace weft::detail {

class HaloedPass {
 public:
  /// Takes all memory, and keeps references to all but the census.
  HaloedPass(const Executable& executable, int pass, const Splits& splits, const Places& places, const Census& census,
             Ranks& ranks, const Stream& stream, Arena& arena);

  int pass() const { return pass_; }
  void run() const;

 private:
  /// What lies in memory, and is shifted.
  struct Source {
    int node;
    Reach reach;
  };

  struct Piece {
    Piece(Index first_row, const Places& all)
        : first(first_row), shapes(all.shapes), places{shapes,    all.arguments, all.nodes,      all.results,
                                                       all.whole, all.origins,   all.diversions, all.cut_passes} {}

    Index first;
    Shapes shapes;
    Places places;
    std::vector<Region> slabs;  // for each source, unless the piece is the inner one
    std::optional<Launch> launch;
  };

  Split split_of(int node) const { return splits_[own(program_.nodes.data(), node)]; }
  /// Those that this rank has, or 0 of a replicated node.
  Index rows_of(int node) const;
  void find_sources();
  bool can_be_cut() const;
  void add_piece(bool has_slabs, Index first, Index count);
  void cut_places(Piece& piece, Index count) const;
  void divert_partials();

  const Program& program_;
  int pass_;
  const Splits& splits_;
  const Places& places_;
  Ranks& ranks_;
  const Stream& stream_;
  Arena& arena_;
  std::vector<Source> sources_;
  std::vector<Halo> halos_;
  std::deque<Piece> pieces_;
  std::vector<Merge> merges_;  // of the pieces' partial results
};

}  // namespace weft::detail
