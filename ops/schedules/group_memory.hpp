// The scratch that each group of a launch has to itself, and the merge of the partial results in it.
#pragma once

#include <weft/ops/bind/bound_pass.hpp>
#include <weft/ops/schedules/merge.hpp>

#include <span>
#include <vector>

namespace weft::detail {

/// The elements in the largest pack of any target.
inline constexpr Index max_pack = 16;

class GroupMemory {
 public:
  /// Makes room for more, and gives its offset.
  Index take(BoundPass& pass, Index bytes);

  /// Makes room for the kept rows or the partial results of a step, in rows of a multiple of `pack` elements.
  void add(BoundPass& pass, const Step& step, Index pack, Index alignment);

  /// Takes that many copies of it all, and binds the steps to the first. Totals in layers get what suits so many.
  void allocate(BoundPass& pass, Index sets);

  /// Has merge() also merge partial results that lie elsewhere, where the step's binding says.
  void add_merge(const BoundPass& pass, const Step& step, Index sets, Index set_bytes);

  /// Before the launch. A kernel starts its other partial results itself.
  void clear(const Stream& stream) const;

  void merge(const Stream& stream) const;

  /// How many partial results it merges into one, or -1 if there is no merge.
  Index merged_sets() const;

 private:
  struct Placed {
    const Step* step;
    Index offset;
  };

  void add_layers(BoundPass& pass, const Step& step);

  Index bytes_ = 0;
  std::vector<Placed> placed_;
  std::vector<Merge> merges_;
  std::vector<std::span<std::byte>> bins_;
};

}  // namespace weft::detail
