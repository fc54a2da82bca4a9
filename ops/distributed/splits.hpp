// Which axis of each value of a program is cut between the ranks, and what they must therefore tell each other. It
// follows from the program and from which arguments are distributed, never from extents.
#pragma once

#include <weft/ops/bind/shapes.hpp>
#include <weft/ops/distributed/needs.hpp>
#include <weft/ops/plan/plan.hpp>

#include <span>
#include <utility>
#include <vector>

namespace weft::detail {

class Splits {
 public:
  /// Two arguments, of which each rank must hold equally many rows.
  using Partners = std::pair<int, int>;

  /// For each argument, the number of its axes from the distributed one to the last, or 0. Keeps a reference to the
  /// program.
  Splits(const Program& program, std::span<const int> axes_from_cut);

  Split operator[](Edge e) const { return splits_[e.node].seen(e.map); }
  /// Their `checks` leave out those of the partners and of the outputs.
  const Needs& needs() const { return needs_; }
  std::span<const Partners> partners() const { return partners_; }

  /// Whether the step, of that pass, writes only this rank's part of a reduction.
  bool is_partial(const Step& step, int pass) const;

  /// Whether the ranks share partial results within that pass, which then goes on from them.
  bool is_cut(int pass) const { return cut_passes_[pass]; }
  /// Whether that pass shifts, or takes a difference, along the cut axis.
  bool has_halos(int pass) const;
  /// How many rows beyond this rank's the step reads, by a load or as its addresses stand.
  int overhang(const Step& step) const;
  /// Whether the node is the stride of an address on that axis.
  bool leaves_block(int node) const { return program_.nodes[node].op == Op::stride && crosses_[node]; }
  /// Whether the node reduces or scans along it, or is a period, such a stride or a difference's window there.
  bool crosses(int node) const { return crosses_[node]; }

  /// Throws ShapeError where a cut axis meets one that is not cut alike.
  void require_alignment(const Shapes& shapes) const;

 private:
  /// Two axes, of operands as a node sees them, whose indices run together.
  struct Meeting {
    Edge cut, other;
    int cut_axis, other_axis;
    bool broadcasts;
  };

  Split infer(int n);
  Split common(const Node& node, int operands, bool without_columns);
  Split contract(const Node& node, int n, int first_axis);
  void survey(const Step& step, int pass);
  void survey_rows(int pass);
  void survey_checks();
  void survey_gradients();
  bool is_only_for_guards(int n) const;

  const Program& program_;
  std::vector<Split> splits_;
  std::vector<bool> crosses_, cut_passes_;
  std::vector<bool> counts_rows_;  // a host integer that depends on how many there are of all ranks
  std::vector<Meeting> meetings_;
  std::vector<Partners> partners_;
  Needs needs_;
};

}  // namespace weft::detail
