#include <weft/ops/schedules/schedule.hpp>

#include <algorithm>

namespace weft::detail {

std::string counted(Index count, const char* noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

void KernelLaunch::run(const BoundPass& pass) const {
  memory_.clear(pass.stream);
  pass.launch(*kernel_, grid_, pass.domain, pass.bindings);
  memory_.merge(pass.stream);
}

std::string KernelLaunch::describe_threads(const BoundPass& pass) const {
  return ", packs of " + std::to_string(kernel_->tile.pack) + ", " + counted(grid_.teams, "thread") +
         (std::ranges::any_of(pass.bindings, &Binding::uncached) ? "; a result is too large for the cache" : "");
}

std::string KernelLaunch::describe_grid() const {
  std::string text;
  if (grid_.interleave > 1) text += "; " + counted(grid_.interleave, "row") + " side by side";
  if (grid_.overlap > 0) text += "; teams overlap by " + counted(grid_.overlap, "row");
  if (grid_.cluster > 1) text += "; clusters of " + counted(grid_.cluster, "team");
  if (memory_.merged_sets() >= 0) text += "; then a merge of " + counted(memory_.merged_sets(), "partial result");
  return text;
}

}  // namespace weft::detail
