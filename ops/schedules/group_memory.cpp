#include <weft/ops/schedules/group_memory.hpp>

#include <weft/backends/binned_line.hpp>
#include <weft/ops/schedules/bins.hpp>
#include <weft/ops/schedules/operands.hpp>

#include <algorithm>
#include <utility>

namespace weft::detail {
namespace {

/// How many partial results each layer has, for the groups to share them evenly.
Index parts_of_layer(const BoundPass& pass, Index groups) {
  constexpr Index least_turns = 8, least_stretch_bytes = 32768;
  const Domain& domain = pass.domain;
  // A CPU's thread takes neighbouring rows of each period.
  const Index row_bytes =
      pass.facts.widest * (runs_down_the_rows(pass.steps, pass.bindings) ? 1 : std::max<Index>(domain.wide, 1));
  const Index turns = std::max(least_turns, pass.is_gpu ? 0 : least_stretch_bytes / row_bytes);
  const bool takes_one_turn = pass.is_gpu && least_turns * domain.layers <= groups;
  const Index parts = takes_one_turn ? groups / domain.layers : divide_up(turns * groups, domain.layers);
  return std::max<Index>(std::min(parts, domain.rows * domain.segments / domain.layers), 1);
}

}  // namespace

Index GroupMemory::take(BoundPass& pass, Index bytes) {
  const Index offset = std::exchange(bytes_, bytes_ + bytes);
  // A page between threads keeps one core's prefetcher from pulling in lines that another is writing.
  pass.domain.group_bytes = pass.is_gpu || bytes_ == 0 ? bytes_ : bytes_ + 4096;
  return offset;
}

void GroupMemory::add(BoundPass& pass, const Step& step, Index pack, Index alignment) {
  Binding& binding = pass[step];
  if (step.action == Action::scatter) binding.number = take(pass, round_up(update_bytes(pass, step), alignment));
  if (step.action == Action::scatter || step.has_layers()) return;
  const Index cols = step.action == Action::total ? 1 : binding.cols;
  binding.row_stride = round_up(cols, step.bins_lines() ? std::max<Index>(pack, BinnedLine::block) : pack);
  binding.col_stride = cols == 1 ? 0 : 1;
  binding.dense = !step.kept || cols != 1;
  const Index column_bytes =
      step.kept ? Index{pass.domain.batch} * size_of(step.type) : binding.depth * step.state_bytes();
  placed_.push_back({&step, take(pass, round_up(binding.row_stride * column_bytes, alignment))});
}

void GroupMemory::allocate(BoundPass& pass, Index sets) {
  std::byte* const memory = pass.domain.tiles = pass.arena.allocate(sets * pass.domain.group_bytes);
  for (const auto& [step, offset] : placed_) {
    if (memory != nullptr) pass[*step].data = memory + offset;
    if (step->accumulates()) add_merge(pass, *step, sets, pass.domain.group_bytes);
  }
  if (pass.facts.layers != 0) pass.domain.period = pass.domain.layers * parts_of_layer(pass, sets);
  for (const Step& step : pass.steps) {
    if (step.has_layers() && !pass.domain.finishes_layers) add_layers(pass, step);
    if (step.action != Action::scatter) continue;
    const BinCopies copies(pass, step, sets);
    bins_.push_back(copies.zeroed);
    if (copies.merge) merges_.push_back(*copies.merge);
  }
}

void GroupMemory::add_layers(BoundPass& pass, const Step& step) {
  const Domain& domain = pass.domain;
  pass[step].data = pass.arena.allocate(domain.period * step.state_bytes());
  add_merge(pass, step, pass[step].all_rows() == 0 ? 0 : domain.period / domain.layers,
            domain.layers * step.state_bytes());
}

void GroupMemory::clear(const Stream& stream) const {
  for (const std::span<std::byte> bins : bins_) zero_bytes(stream, bins.data(), bins.size());
}

void GroupMemory::merge(const Stream& stream) const { merge_partials(stream, merges_); }

Index GroupMemory::merged_sets() const { return merges_.empty() ? -1 : merges_[0].groups; }

void GroupMemory::add_merge(const BoundPass& pass, const Step& step, Index sets, Index set_bytes) {
  const Binding& partial = pass[step];
  const Node& node = pass.program.nodes[step.source.node];
  const bool by_column = step.action == Action::outer && step.pattern >= 0;
  const bool is_finished = pass.places.diversion_of(step) == nullptr;
  const Region to = pass.places.of(step);
  const Index count = step.function.samples ? pass.taken_of(pass.places.shapes[pass.steps[step.in[0]].source]).size() /
                                                  std::max<Index>(to.extents.size(), 1)
                                            : pass.places.shapes[node.in[0]].count(node.over);
  const Dimensions lines{0, 0, 0, 0, by_column ? partial.depth : partial.row_stride, 1};
  merges_.push_back({.to = step.action == Action::outer && !by_column ? to.matrix().transposed().region() : to,
                     .reduction = step.function.key,
                     .partials = {.data = partial.data, .strides = step.has_layers() ? pass.layer_distances : lines},
                     .count = is_finished ? count : 1,
                     .groups = sets,
                     .group_bytes = set_bytes,
                     .in_binned_lines = step.bins_lines()});
}

}  // namespace weft::detail
