// Where the values of a call are, each with its node's own axes.
#pragma once

#include <weft/ops/bind/region.hpp>
#include <weft/ops/bind/shapes.hpp>
#include <weft/ops/plan/plan.hpp>

#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace weft::detail {

/// A step that writes only this rank's part of a reduction, unfinished and elsewhere.
struct Diversion {
  const Step* step;
  Region to;
};

/// The passes whose rows are cut between ranks, so that their reductions and scans need those of the others.
struct CutPasses {
  std::vector<bool> is_cut{};     // for each pass
  std::vector<bool> is_shared{};  // for each node: whether its steps in those take part; or of a period or a window,
                                  // whether it is on the cut axis

  /// Takes this rank's state of each row for some such steps, and leaves that of all ranks, or for a scan that of the
  /// earlier ones.
  std::function<void(std::span<const Diversion> states)> share{};

  bool has(int pass) const;
};

struct Places {
  const Shapes& shapes;
  std::span<const Argument> arguments;
  std::vector<Region> nodes{};    // for the arguments, all that is stored, and the views of those
  std::vector<Region> results{};  // for each Write

  // For a call on distributed rows.
  const Shapes* whole = &shapes;
  std::vector<Dimensions> origins{};  // if an index needs it: for each node, where in the whole its block starts
  std::vector<Diversion> diversions{};
  CutPasses cut_passes{};
  /// Nodes whose addresses lead elsewhere, to where they have the rows of other ranks around them.
  std::vector<std::pair<int, Region>> surroundings{};

  /// What that view shows of its operand's `region`.
  Region shown_by(std::span<const Node> program, int view, const Region& region) const;

  /// Where the addresses of node `n` lead. Among surroundings, the extent of the cut axis is not the node's.
  Region addressed(std::span<const Node> program, int n) const;

  Region home_of(const Step& step) const;
  const Region* diversion_of(const Step& step) const;

  /// What a load reads or a step writes, with its axes in the pass's order.
  Region of(const Step& step) const;
};

}  // namespace weft::detail
