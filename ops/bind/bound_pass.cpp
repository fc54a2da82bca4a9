#include <weft/ops/bind/bound_pass.hpp>
#include <weft/ops/bind/domain.hpp>
#include <weft/ops/bind/outputs.hpp>

#include <numeric>

namespace weft::detail {
namespace {

constexpr Index sample_share = 64;

Binding binding_of(const Extents& extents) { return detail::binding_of(Region{.extents = extents}); }

/// An index or an address: what its first element is, and what it grows by on each of its node's axes.
struct Affine {
  Index first = 0;
  Dimensions strides{};
};

/// The positions that the index `node` counts, in the window `n` on its shape.
Affine positions(std::span<const Node> nodes, const Node& node, int n, const Places& places) {
  if (n == node.in[1].node) {
    const AxisMap order = node.counted_axes();
    return {0,
            Region::packed(nullptr, node.type, (*places.whole)[node.in[1]].seen(order)).seen(order.inverse()).strides};
  }
  const Node& window = nodes[n];
  Affine affine = positions(nodes, node, window.in[0].node, places);
  Index& stride = affine.strides[window.sliced_axis()];
  const Index extent = places.whole->of_node(n)[window.sliced_axis()];
  affine.first += (window.is_reversal() ? extent - 1 : places.shapes.integer(window.in[1])) * stride;
  stride = extent == 1 ? 0 : window.is_reversal() ? -stride : stride;
  return affine;
}

Affine addresses(std::span<const Node> nodes, const Node& node, const Places& places) {
  for (int n = node.in[0].node;; n = nodes[n].in[0].node) {
    if (places.shapes.of_node(n).size() == 0) return {no_address};
    if (!nodes[n].is_view()) break;
  }
  const Region region = places.addressed(nodes, node.in[0].node).seen(node.in[0].map);
  Affine affine{reinterpret_cast<Index>(region.data), region.strides};
  for (Index& stride : affine.strides) stride *= size_of(region.type);
  return affine;
}

Affine affine_of(std::span<const Node> nodes, int n, const Places& places) {
  const Node& node = nodes[n];
  if (node.op == Op::address) return addresses(nodes, node, places);
  Affine affine = positions(nodes, node, node.in[0].node, places);
  if (!places.origins.empty())
    affine.first +=
        std::inner_product(affine.strides.begin(), affine.strides.end(), places.origins[n].begin(), Index{0});
  return affine;
}

/// It is bound as a region at address 0 whose offsets are its values.
Binding bind_affine(std::span<const Node> nodes, Edge source, const Places& places) {
  const Affine affine = affine_of(nodes, source.node, places);
  Binding binding = detail::binding_of(
      Region::strided(nullptr, Type::int64, places.shapes.of_node(source.node), affine.strides).seen(source.map));
  binding.number = affine.first;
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
  choose_sample();
  bindings.reserve(facts.slots);
  for (const Step& step : steps) {
    if (step.slot >= 0) bindings.push_back(bind(step));
    if (step.slot >= 0 && sampled_axis_ != no_axis) {
      Index& extent = extent_on(bindings.back(), sampled_axis_);
      extent = divide_up(extent, sample_share);
    }
    if (step.function.functor_size > 0) {
      functors.resize(facts.functor_size);
      std::copy_n(places.arguments[program.nodes[step.source.node].value].state, step.function.functor_size,
                  &functors[step.bits]);
    }
  }
  for (Binding& binding : bindings) {
    if (facts.outer_axes > 0 && binding.outer.product() == 0) binding.rows = 0, binding.outer = {1, 1, 1, 1};
  }
  // Ranks may differ in layout, and must number the rows that they share alike.
  const bool may_merge = !is_cut && facts.outer_axes > 0;
  if (facts.layers != 0) {
    arrange_layers();
  } else if (may_merge && std::ranges::any_of(bindings, [](const Binding& b) { return b.outer.product() != 1; })) {
    if (facts.is_element_wise && !facts.foldable) lengthen_rows();
    merge_axes(steps, bindings, last_axis);
  }
  is_regular = find_domain(steps, bindings, domain);
  domain.stores_apart = facts.joint_stores > 0 && !stores_together(facts, steps, places);
  given_rows = domain.rows;
  given_width = domain.wide;
  if (!is_regular || !facts.foldable) return;
  if (domain.rows > 1) {
    merge_axes(steps, bindings, max_rank);
    find_domain(steps, bindings, domain);
  }
  if (domain.rows == 1) recut_row(steps, bindings, domain, is_gpu ? 512 : 4096);
}

/// A sample is the start of the longest axis that is reduced. Ranks do not count each other's, so they take all rows.
void BoundPass::choose_sample() {
  const Step& last = steps.back();
  if (!last.function.samples || places.diversion_of(last) != nullptr) return;
  const AxisSet reduced = last.action == Action::across ? the_rows : every_axis & ~facts.layers;
  const Extents extents = places.shapes[steps[last.in[0]].source];
  Index longest = sample_share;
  for (int axis = 0; axis < max_rank; ++axis) {
    if (contains(reduced, axis) && extents[axis] > longest) longest = extents[sampled_axis_ = axis];
  }
}

Extents BoundPass::taken_of(const Extents& extents) const {
  return sampled_axis_ == no_axis ? extents
                                  : extents.with(sampled_axis_, divide_up(extents[sampled_axis_], sample_share));
}

/// As for a scale of each channel of some images, whose rows and columns are then all one.
void BoundPass::lengthen_rows() {
  AxisSet alike = every_axis;
  for (const Step& step : steps) {
    if (step.width == Width::one || !step.by_row) alike &= ~step.source.axes();
  }
  if (contains(alike, last_axis) && find_domain(steps, bindings, domain)) choose_columns(steps, bindings, alike);
}

void BoundPass::arrange_layers() {
  const AxisSet reduced = every_axis & ~facts.layers;
  const bool agrees = find_domain(steps, bindings, domain);
  const auto tells_apart = [&](const Step& step) {
    return (step.width == Width::one || !step.by_row) && (step.source.axes() & reduced) != 0;
  };
  if (agrees && !any_step(tells_apart)) choose_columns(steps, bindings, reduced);

  Extents all;
  for (const Step& step : steps) {
    if (!step.writes() || (*this)[step].all_rows() == 0) continue;
    const Extents own = places.shapes[steps[step.in[0]].source];
    for (int axis = 0; axis < max_rank; ++axis) all[axis] = std::max(all[axis], own[axis]);
  }
  domain.layers = all.count(facts.layers);
  find_domain(steps, bindings, domain);
  // Fewer rows might be split.
  domain.finishes_layers = agrees && domain.rows == domain.layers && domain.rows >= hardware.processors &&
                           !any_step([&](const Step& step) { return places.diversion_of(step) != nullptr; });
  for (const Step& step : steps) {
    if (!step.has_layers() || !domain.finishes_layers) continue;
    Binding result = detail::binding_of(places.of(step));
    result.cols = (*this)[step].cols;
    (*this)[step] = result;
  }
  layer_distances = merge_axes(steps, bindings, last_axis, facts.layers);
}

Binding BoundPass::bind(const Step& step) {
  const Node& node = program.nodes[step.source.node];
  const Extents extents = places.shapes[step.source];
  if (step.reads_memory() && step.sparse)
    return binding_of(Region::strided(nullptr, step.type, extents, {1, 1, 1, 1, 1, 1}));
  if (step.reads_memory()) bytes_read += taken_of(extents).size() * size_of(step.type);
  if (node.op == Op::address &&
      !any_step([&](const Step& s) { return s.action == Action::load && s.source.node == node.in[0].node; })) {
    const Node& read = program.nodes[node.in[0].node];
    const Extents whole = places.shapes.of_node(viewed_by(program.nodes.data(), node.in[0].node));
    bytes_read += whole.size() * size_of(read.type);
  }
  if (step.writes()) bytes_written += extents.size() * size_of(step.type);

  if (step.reads_memory() || step.action == Action::store) return binding_of(places.of(step));
  if (step.action == Action::index) return bind_affine(program.nodes, step.source, places);

  const auto operand = [&](int i) { return places.shapes[steps[step.in[i]].source]; };
  Binding binding = binding_of(step.action == Action::reduce || step.accumulates() ? operand(0) : extents);
  const bool has_halo =
      node.op == Op::period && !places.surroundings.empty() && places.cut_passes.is_shared[step.source.node];
  if (step.action == Action::scalar && !has_halo) {
    binding.number = node.op == Op::stride
                         ? affine_of(program.nodes, node.in[0].node, places).strides[highest_of(node.over)]
                         : places.whole->integer(step.source);
  }
  if (step.action == Action::slice) binding.number = places.shapes.integer(node.in[1]);
  if (step.action == Action::join || step.action == Action::take) binding.number = operand(0).cols();
  if (step.action == Action::outer) binding.depth = operand(1).cols();
  return binding;
}

void BoundPass::launch(const Kernel& kernel, const Grid& grid, const Domain& rows,
                       std::span<const Binding> operands) const {
  Grid whole = grid;
  // Lanes merge binned sums in parts, but scan them whole.
  if (facts.bins && facts.scans) whole.state_bytes = static_cast<int>(round_up(binned_size, 16));
  if (grid.teams > 0) kernel.launch(stream, whole, rows, operands, functors);
}

std::span<const Kernel> BoundPass::kernels_named(std::uint64_t hash) const {
  const auto is_its = [hash](const Kernel& kernel) { return kernel.schedule == hash; };
  const auto first = std::ranges::find_if(kernels, is_its);
  return {first, std::find_if_not(first, kernels.end(), is_its)};
}

}  // namespace weft::detail
