#include <weft/ops/bind/places.hpp>

#include <algorithm>

namespace weft::detail {

Region Places::shown_by(std::span<const Node> program, int view, const Region& region) const {
  const Node& node = program[view];
  const Region all = region.seen(node.in[0].map);
  if (node.op != Op::window) return all;
  const int axis = node.sliced_axis();
  if (node.is_reversal()) return all.reversed(axis);
  const bool is_surrounded = !surroundings.empty() && cut_passes.is_shared[view];
  return all.part(axis, shapes.integer(node.in[1]), is_surrounded ? all.extents[axis] : shapes.of_node(view)[axis]);
}

Region Places::addressed(std::span<const Node> program, int n) const {
  if (program[n].is_view()) return shown_by(program, n, addressed(program, program[n].in[0].node));
  const auto elsewhere = std::ranges::find(surroundings, n, &std::pair<int, Region>::first);
  return elsewhere != surroundings.end() ? elsewhere->second : nodes[n];
}

bool CutPasses::has(int pass) const { return !is_cut.empty() && is_cut[pass]; }

Region Places::home_of(const Step& step) const {
  return step.result >= 0 ? results[step.result] : nodes[step.source.node];
}

const Region* Places::diversion_of(const Step& step) const {
  const auto found = std::ranges::find(diversions, &step, &Diversion::step);
  return found != diversions.end() ? &found->to : nullptr;
}

Region Places::of(const Step& step) const {
  const Region* const diverted = diversion_of(step);
  return (diverted != nullptr ? *diverted : home_of(step)).seen(step.source.map);
}

}  // namespace weft::detail
