#include <weft/ops/bind/bound_pass.hpp>
#include <weft/ops/bind/domain.hpp>

#include <numeric>

namespace weft::detail {
namespace {

Binding binding_of(const Extents& extents) { return detail::binding_of(Region{.extents = extents}); }

/// An index is bound as a region at address 0 whose offsets are the positions that it counts.
Binding bind_index(std::span<const Node> nodes, Edge source, const Places& places) {
  const Node& node = nodes[source.node];
  const AxisMap order = node.counted_axes();
  const Dimensions strides =
      Region::packed(nullptr, node.type, (*places.whole)[node.in[1]].seen(order)).seen(order.inverse()).strides;
  Binding binding = detail::binding_of(
      Region::strided(nullptr, node.type, places.shapes.of_node(source.node), strides).seen(source.map));
  if (!places.origins.empty())
    binding.number = std::inner_product(strides.begin(), strides.end(), places.origins[source.node].begin(), Index{0});
  for (int n = node.in[0].node; n != node.in[1].node; n = nodes[n].in[0].node)
    binding.number += places.shapes.integer(nodes[n].in[1]) * strides[nodes[n].sliced_axis()];
  return binding;
}

}  // namespace

Binding binding_of(const Region& region) {
  const auto outer = [](const Dimensions& all) { return OuterAxes{all[0], all[1], all[2], all[3]}; };
  return {{.data = region.data,
           .rows = region.extents[rows_axis],
           .cols = region.extents.cols(),
           .row_stride = region.strides[rows_axis],
           .col_stride = region.strides[last_axis]},
          outer(region.extents.of),
          outer(region.strides)};
}

BoundPass::BoundPass(const Executable& executable, int number, const Places& call_places, const Stream& call_stream,
                     Arena& call_arena)
    : program(executable.program),
      facts(program.passes[number]),
      steps(program.steps_of(facts)),
      kernels(executable.kernels[number]),
      places(call_places),
      stream(call_stream),
      arena(call_arena),
      is_gpu(executable.is_gpu),
      is_cut(call_places.cut_passes.has(number)),
      hardware(executable.hardware(stream)) {
  bindings.reserve(facts.slots);
  for (const Step& step : steps) {
    if (step.slot >= 0) bindings.push_back(bind(step));
  }
  for (Binding& binding : bindings) {
    if (facts.has_outer_axes && binding.outer.product() == 0) binding.rows = 0, binding.outer = {1, 1, 1, 1};
  }
  // Ranks may differ in layout, and must number the rows that they share alike.
  if (!is_cut && facts.has_outer_axes &&
      std::ranges::any_of(bindings, [](const Binding& b) { return b.outer.product() != 1; }))
    merge_axes(steps, bindings, last_axis);
  is_regular = find_domain(steps, bindings, domain);
  given_rows = domain.rows;
  given_width = domain.wide;
  if (!is_regular || !facts.foldable) return;
  if (domain.rows > 1) {
    merge_axes(steps, bindings, max_rank);
    find_domain(steps, bindings, domain);
  }
  if (domain.rows == 1) recut_row(steps, bindings, domain, is_gpu ? 512 : 4096);
}

Binding BoundPass::bind(const Step& step) {
  const Node& node = program.nodes[step.source.node];
  const Extents extents = places.shapes[step.source];
  if (step.reads_memory() && step.sparse)
    return binding_of(Region::strided(nullptr, step.type, extents, {1, 1, 1, 1, 1, 1}));
  if (step.reads_memory()) bytes_read += extents.size() * size_of(step.type);
  if (step.writes()) bytes_written += extents.size() * size_of(step.type);

  if (step.reads_memory() || step.action == Action::store) return binding_of(places.of(step));
  if (step.action == Action::index) return bind_index(program.nodes, step.source, places);

  const auto operand = [&](int i) { return places.shapes[steps[step.in[i]].source]; };
  Binding binding = binding_of(step.action == Action::reduce || step.accumulates() ? operand(0) : extents);
  if (step.action == Action::scalar) binding.number = places.whole->integer(step.source);
  if (step.action == Action::slice) binding.number = places.shapes.integer(node.in[1]);
  if (step.action == Action::join || step.action == Action::take) binding.number = operand(0).cols();
  if (step.action == Action::outer) binding.depth = operand(1).cols();
  return binding;
}

}  // namespace weft::detail
