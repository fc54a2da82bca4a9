#include <weft/ops/bind/outputs.hpp>

#include <weft/core/error.hpp>

#include <algorithm>
#include <functional>
#include <optional>
#include <string>

namespace weft::detail {
namespace {

std::string named(std::span<const Array> outputs, std::size_t r) {
  return "output " + std::to_string(r) + " '" + outputs[r].label() + "' of shape " + shape_text(outputs[r]);
}

std::optional<Matrix> as_matrix(const Array& output, Type type, Extents extents) {
  const Dimensions all = extents.all();
  Dimensions strides{};
  int axis = 0;
  const auto skip_ones = [&] {
    while (axis < output.rank && output.extents[axis] == 1) ++axis;
  };
  for (int i = 0; i < max_rank; ++i) {
    const Index extent = all[i];
    if (extent == 1) continue;
    skip_ones();
    if (axis == output.rank || output.extents[axis] != extent) return std::nullopt;
    strides[i] = output.strides[axis++];
  }
  skip_ones();
  if (axis != output.rank) return std::nullopt;
  return Matrix::strided(output.data, type, all, strides);
}

/// Where the node beneath a result's reorderings goes, for the result to lie in `matrix`.
Matrix beneath(const Program& program, Edge result, const Matrix& matrix) {
  const Node& node = program.nodes[result.node];
  if (node.op != Op::permute) return matrix.flip(result.flipped);
  return beneath(program, node.in[0], matrix.flip(result.flipped).permuted(Permutation{node.value}.inverse()));
}

/// Whether, within one pass, each element is read for the last time by the group that then writes it.
bool reads_before_writing(std::span<const Step> steps, const Step& read, const Step& write, const Places& places) {
  if (write.accumulates()) return true;  // The merge that writes it runs after the pass.
  if (read.sparse) return false;
  const Matrix from = places.of(read);
  const auto has_more_rows = [&](const Step& step) {
    if (!step.writes()) return false;
    const Dimensions written = places.shapes[steps[step.in[0]].source].all(), held = from.extents.all();
    return !std::equal(written.begin(), written.end() - 1, held.begin(), std::less_equal<>());
  };
  return read.action == Action::load && from == places.of(write) && read.width == write.width &&
         (read.width == Width::one || read.last_read <= &write - steps.data()) &&
         std::none_of(steps.begin(), steps.end(), has_more_rows);
}

}  // namespace

std::vector<Matrix> output_matrices(const Program& program, const Shapes& shapes, std::span<const Array> outputs,
                                    std::span<const Extents> extents) {
  std::vector<Matrix> matrices;
  matrices.reserve(outputs.size());
  for (std::size_t r = 0; r < outputs.size(); ++r) {
    const Term result = program.results[r];
    const auto matrix =
        as_matrix(outputs[r], program.nodes[result.edge.node].type, extents.empty() ? shapes[result.edge] : extents[r]);
    if (!matrix)
      throw ShapeError("weft::into: " + named(outputs, r) + " cannot take " +
                       (extents.empty() ? "" : "this rank's rows of ") + "a result of shape " + shapes.text(result));
    matrices.push_back(*matrix);
    if (overlaps_itself(outputs[r]))
      throw OverlapError("weft::into: " + named(outputs, r) + " has elements that share memory");
    for (std::size_t earlier = 0; earlier < r && outputs[r].data != nullptr; ++earlier) {
      if (overlap(outputs[earlier], outputs[r])) {
        throw OverlapError("weft::into: " + named(outputs, r) + " overlaps " + named(outputs, earlier));
      }
    }
  }
  return matrices;
}

std::vector<Matrix> result_matrices(const Program& program, const Shapes& shapes, std::span<const Array> outputs) {
  std::vector<Matrix> matrices = output_matrices(program, shapes, outputs);
  for (std::size_t r = 0; r < matrices.size(); ++r)
    matrices[r] = beneath(program, program.results[r].edge, matrices[r]);
  return matrices;
}

bool can_write_directly(const Program& program, const Places& places, int r, const Array& output) {
  bool written = false;
  for (const Pass& pass : program.passes) {
    const std::span<const Step> steps = program.steps_of(pass);
    const auto write = std::find_if(steps.begin(), steps.end(), [r](const Step& step) { return step.result == r; });
    if (!written && write == steps.end()) continue;
    for (const Step& read : steps) {
      const Node& node = program.nodes[viewed_by(program.nodes.data(), read.source).node];
      if (!read.reads_memory() || node.op != Op::array || !places.arguments[node.value].overlaps(output)) continue;
      if (written || !reads_before_writing(steps, read, *write, places)) return false;
    }
    written = true;
  }
  return true;
}

}  // namespace weft::detail
