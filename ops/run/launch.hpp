// One pass, bound to memory and ready to run.
#pragma once

#include <weft/backends/stream.hpp>
#include <weft/ops/bind/arena.hpp>
#include <weft/ops/bind/frame.hpp>
#include <weft/ops/bind/matrix.hpp>
#include <weft/ops/bind/places.hpp>
#include <weft/ops/schedules/merge.hpp>
#include <weft/ops/schedules/row_blocks.hpp>
#include <weft/ops/schedules/sparse_rows.hpp>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace weft::detail {

class Launch {
 public:
  /// Takes all the memory that the pass needs, and runs nothing.
  Launch(const Executable& executable, int pass, const Places& places, const Stream& stream, Arena& arena);

  void run(const Stream& stream) const;

  /// The schedule and the bytes moved, in words.
  std::string describe(const Program& program, const Places& places) const;

 private:
  Binding bind(const Step& step, const Program& program, const Places& places);
  /// Whether the step has memory that is private to each group.
  bool is_private(const Step& step) const;
  /// Whether its partial results are instead those of each team, which then takes so many bytes.
  bool is_on_chip(const Step& step) const { return is_gpu_ && step.sums_entries_across(); }
  Index team_bytes(const Step& step) const;
  /// How many copies of that private memory there are.
  Index private_sets() const { return grid_.groups() / kernel_->tile.groups_together(); }
  void make_sides_dense(const Places& places, Arena& arena);
  std::vector<Index> lay_out_private_memory();
  void add_merge(const Step& step, const Places& places);

  std::span<const Step> steps_;
  bool is_gpu_;
  std::vector<Binding> bindings_;
  Domain domain_, unfolded_;
  const Kernel* kernel_ = nullptr;
  Grid grid_;
  std::optional<RowBlocks> blocks_;
  std::optional<SparseRows> sparse_;
  std::vector<MatrixCopy> side_copies_;
  std::vector<Merge> merges_;
  Index bytes_read_ = 0, bytes_written_ = 0;
};

}  // namespace weft::detail
