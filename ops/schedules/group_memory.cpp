#include <weft/ops/schedules/group_memory.hpp>

#include <utility>

namespace weft::detail {

Index GroupMemory::take(BoundPass& pass, Index bytes) {
  const Index offset = std::exchange(bytes_, bytes_ + bytes);
  // A page between threads keeps one core's prefetcher from pulling in lines that another is writing.
  pass.domain.group_bytes = pass.is_gpu || bytes_ == 0 ? bytes_ : bytes_ + 4096;
  return offset;
}

void GroupMemory::add(BoundPass& pass, const Step& step, Index pack, Index alignment) {
  Binding& binding = pass[step];
  const Index cols = step.action == Action::total ? 1 : binding.cols;
  binding.row_stride = round_up(cols, pack);
  binding.col_stride = cols == 1 ? 0 : 1;
  binding.dense = !step.kept || cols != 1;
  const Index column_bytes =
      step.kept ? Index{pass.domain.batch} * size_of(step.type) : binding.depth * state_bytes(step.type);
  placed_.push_back({&step, take(pass, round_up(binding.row_stride * column_bytes, alignment))});
}

void GroupMemory::allocate(BoundPass& pass, Index sets) {
  std::byte* const memory = pass.domain.tiles = pass.arena.allocate(sets * pass.domain.group_bytes);
  for (const auto& [step, offset] : placed_) {
    if (memory != nullptr) pass[*step].data = memory + offset;
    if (step->accumulates()) add_merge(pass, *step, sets, pass.domain.group_bytes);
  }
}

void GroupMemory::add_merge(const BoundPass& pass, const Step& step, Index sets, Index set_bytes) {
  const Binding& partial = pass[step];
  const Node& node = pass.program.nodes[step.source.node];
  const bool by_column = step.action == Action::outer && step.pattern >= 0;
  const bool is_finished = pass.places.diversion_of(step) == nullptr;
  merges_.push_back({.to = pass.places.of(step).matrix().transposed(step.action == Action::outer && !by_column),
                     .reduction = step.function.key,
                     .partials = partial.data,
                     .pitch = by_column ? partial.depth : partial.row_stride,
                     .count = is_finished ? pass.places.shapes[node.in[0]].count(node.over) : 1,
                     .groups = sets,
                     .group_bytes = set_bytes});
}

}  // namespace weft::detail
