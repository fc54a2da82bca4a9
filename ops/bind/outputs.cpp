#include <weft/ops/bind/outputs.hpp>

#include <weft/core/error.hpp>

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <utility>

namespace weft::detail {
namespace {

std::string named(std::span<const Array> outputs, std::size_t r) {
  return "output " + std::to_string(r) + " '" + outputs[r].label() + "' of shape " + shape_text(outputs[r]);
}

std::optional<Region> as_region(const Array& output, Type type, const Extents& extents) {
  Dimensions strides{};
  int axis = 0;
  const auto skip_ones = [&] {
    while (axis < output.rank && output.extents[axis] == 1) ++axis;
  };
  for (int i = 0; i < max_rank; ++i) {
    const Index extent = extents[i];
    if (extent == 1) continue;
    skip_ones();
    if (axis == output.rank || output.extents[axis] != extent) return std::nullopt;
    strides[i] = output.strides[axis++];
  }
  skip_ones();
  if (axis != output.rank) return std::nullopt;
  return Region::strided(output.data, type, extents, strides);
}

/// Whether, within one pass, each element is read for the last time by the group that then writes it.
bool reads_before_writing(const Pass& pass, std::span<const Step> steps, const Step& read, const Step& write,
                          const Places& places) {
  // The merge that writes it runs after the pass, but layers may need none.
  if (write.accumulates()) return !write.has_layers();
  if (read.sparse || !read.reads_memory()) return false;
  const Region from = places.of(read);
  const auto has_more_rows = [&](const Step& step) {
    if (!step.writes()) return false;
    const Dimensions written = places.shapes[steps[step.in[0]].source].of, held = from.extents.of;
    return !std::equal(written.begin(), written.end() - 1, held.begin(), std::less_equal<>());
  };
  return read.action == Action::load && from == places.of(write) && read.width == write.width &&
         (read.width == Width::one || read.last_read <= &write - steps.data() ||
          stores_together(pass, steps, places)) &&
         std::none_of(steps.begin(), steps.end(), has_more_rows);
}

}  // namespace

std::vector<Region> output_regions(const Program& program, const Shapes& shapes, std::span<const Array> outputs,
                                   std::span<const Extents> extents) {
  std::vector<Region> regions;
  regions.reserve(outputs.size());
  for (std::size_t r = 0; r < outputs.size(); ++r) {
    const Term result = program.results[r];
    const auto region =
        as_region(outputs[r], program.nodes[result.edge.node].type, extents.empty() ? shapes[result.edge] : extents[r]);
    if (!region)
      throw ShapeError("weft::into: " + named(outputs, r) + " cannot take " +
                       (extents.empty() ? "" : "this rank's rows of ") + "a result of shape " + shapes.text(result));
    regions.push_back(*region);
    if (overlaps_itself(outputs[r]))
      throw OverlapError("weft::into: " + named(outputs, r) + " has elements that share memory");
    for (std::size_t earlier = 0; earlier < r && outputs[r].data != nullptr; ++earlier) {
      if (overlap(outputs[earlier], outputs[r])) {
        throw OverlapError("weft::into: " + named(outputs, r) + " overlaps " + named(outputs, earlier));
      }
    }
  }
  return regions;
}

std::vector<Region> write_regions(const Program& program, const Shapes& shapes, std::span<const Array> outputs) {
  std::vector<Region> regions = output_regions(program, shapes, outputs);
  regions.resize(program.writes.size());
  // From the last, so that a result's region lasts until its first part takes that place or a later one.
  Index end = 0;
  for (int w = static_cast<int>(program.writes.size()) - 1, result = -1; w >= 0; --w) {
    const Write& write = program.writes[w];
    Region region = regions[write.result];
    if (write.is_part) {
      region = region.seen(program.results[write.result].edge.map.inverse());
      if (std::exchange(result, write.result) != write.result) end = region.extents.cols();
      const Index width = shapes[write.edge].cols();
      region = region.part(last_axis, end -= width, width);
    }
    regions[w] = region.seen(written_for(program.nodes.data(), write.edge).map.inverse());
  }
  return regions;
}

bool stores_together(const Pass& pass, std::span<const Step> steps, const Places& places) {
  const auto is_like_last = [&](const Step& step) {
    return places.shapes[step.source] == places.shapes[steps.back().source];
  };
  return pass.joint_stores > 0 && std::ranges::all_of(steps.last(pass.joint_stores), is_like_last);
}

bool can_write_directly(const Program& program, const Places& places, int r, const Array& output) {
  const auto overlaps = [&](int n) {
    const Node& node = program.nodes[viewed_by(program.nodes.data(), n)];
    return node.op == Op::array && places.arguments[node.value].overlaps(output);
  };
  bool written = false;
  for (const Pass& pass : program.passes) {
    const std::span<const Step> steps = program.steps_of(pass);
    const auto write = std::find_if(steps.begin(), steps.end(), [r](const Step& step) { return step.result == r; });
    if (!written && write == steps.end()) continue;
    for (const Step& read : steps) {
      const Node& node = program.nodes[read.source.node];
      if (node.op == Op::address ? !overlaps(node.in[0].node) : !read.reads_memory() || !overlaps(read.source.node))
        continue;
      if (written || !reads_before_writing(pass, steps, read, *write, places)) return false;
    }
    written = true;
  }
  return true;
}

}  // namespace weft::detail
