#include <weft/ops/detail/invocation.hpp>

#include <weft/ops/detail/guards.hpp>
#include <weft/ops/detail/launch.hpp>
#include <weft/ops/detail/outputs.hpp>

#include <cstdlib>
#include <optional>
#include <vector>

namespace weft::detail {

namespace {

/// Column-major if the strides rise from axis to axis. An array with fewer than two long axes has no order.
std::optional<Order> order_of_strides(const Array& array) {
  std::optional<Order> order;
  int previous = -1;
  for (int axis = 0; axis < array.rank; ++axis) {
    if (array.extents[axis] <= 1) continue;
    if (previous >= 0 && std::abs(array.strides[axis]) <= std::abs(array.strides[previous])) return Order::row_major;
    if (previous >= 0) order = Order::column_major;
    previous = axis;
  }
  return order;
}

}  // namespace

/// All the memory and launches of a call.
struct Invocation::Prepared {
  Prepared(const Invocation& call, std::span<const Array> outputs, bool dry)
      : arena(call.stream_, dry), places{call.shapes_, call.arguments_, {}, {}} {
    const Program& program = call.executable_.program;
    guarded = needs_guards(program, call.shapes_);
    const int skipped = guarded ? 0 : program.guard_passes;
    guard_launches = program.guard_passes - skipped;
    place_arguments(program);
    place_views(program, true);
    places.results = result_matrices(program, call.shapes_, outputs);
    for (int r = 0; r < static_cast<int>(outputs.size()); ++r) {
      if (can_write_directly(program, places, r, outputs[r])) continue;
      Matrix& result = places.results[r];
      deferred.push_back({result, arena.matrix(result.type, result.extents)});
      result = deferred.back().from;
    }
    place_stored_values(program, program.steps.subspan(program.passes[skipped].first_step));
    place_views(program, false);
    launches.reserve(program.passes.size());
    for (int p = skipped; p < static_cast<int>(program.passes.size()); ++p) {
      launches.emplace_back(call.executable_, p, places, call.stream_, arena);
    }
  }

  void place_arguments(const Program& program) {
    places.nodes.resize(program.nodes.size());
    for (std::size_t n = 0; n < program.nodes.size(); ++n) {
      const Node& node = program.nodes[n];
      if (node.op == Op::array) places.nodes[n] = matrix_of(node, places.arguments[node.value].array);
    }
  }

  /// The views of arguments come first, for the checks of overlap that decide where other values are stored.
  void place_views(const Program& program, bool of_arguments) {
    for (int n = 0; n < static_cast<int>(program.nodes.size()); ++n) {
      const Node& node = program.nodes[n];
      const Node& source = program.nodes[viewed_by(program.nodes.data(), Edge{n}).node];
      if (!node.is_view() || (source.op == Op::array) != of_arguments) continue;
      const Matrix whole = places.nodes[node.in[0].node].flip(node.in[0].flipped);
      places.nodes[n] = node.op == Op::permute ? whole.permuted({node.value})
                                               : whole.some_columns(places.shapes.integer(node.in[1]).value_or(0),
                                                                    places.shapes[Edge{n}].cols);
    }
  }

  // Later passes find a value where it is first written: in a result, or else in scratch.
  void place_stored_values(const Program& program, std::span<const Step> steps) {
    std::vector<bool> placed(program.nodes.size());
    for (const Step& step : steps) {
      const int n = step.source.node;
      if (!step.writes() || placed[n] || program.nodes[n].op == Op::array || program.nodes[n].is_view()) continue;
      places.nodes[n] =
          step.result >= 0 ? places.results[step.result] : arena.matrix(step.type, places.shapes[Edge{n}]);
      placed[n] = true;
    }
  }

  Arena arena;
  Places places;
  std::vector<Launch> launches;
  bool guarded = false;
  int guard_launches = 0;
  std::vector<MatrixCopy> deferred;  // results that wait in scratch until all inputs have been read
};

Invocation::Invocation(const Executable& executable, const Stream& stream, std::span<const Argument> arguments)
    : executable_(choose_way(executable, arguments, stream)),
      stream_(stream),
      arguments_(arguments),
      shapes_(executable_.program, arguments) {}

Array Invocation::new_result(int r, int rank) const {
  const Edge result = executable_.program.results[r].edge;
  Array array = shapes_.shape({result, rank});
  array.element_size = size_of(executable_.program.nodes[result.node].type);
  std::optional<Order> order;
  for (const Argument& argument : arguments_) order = order ? order : order_of_strides(argument.array);
  set_contiguous_strides(array, order.value_or(Order::row_major));
  return array;
}

void Invocation::run(std::span<const Array> outputs) const {
  const Prepared prepared(*this, outputs, false);
  for (const Argument& argument : arguments_) acquire(argument.array, stream_, Intent::read);
  const std::span<const Launch> launches = prepared.launches;
  for (const Launch& launch : launches.first(prepared.guard_launches)) launch.run(stream_);
  if (prepared.guarded) enforce_guards(executable_.program, prepared.places, stream_);
  for (const Array& output : outputs) acquire(output, stream_, Intent::overwrite);
  for (const Launch& launch : launches.subspan(prepared.guard_launches)) launch.run(stream_);
  for (const MatrixCopy& copy : prepared.deferred) copy_matrix(stream_, copy);
}

std::string Invocation::explain(std::span<const Array> outputs) const {
  const Prepared prepared(*this, outputs, true);
  const std::size_t passes = prepared.launches.size();
  std::string text = std::to_string(passes) + (passes == 1 ? " pass, " : " passes, ") +
                     std::to_string(prepared.arena.bytes()) + " bytes of scratch\n";
  for (int p = 1; const Launch& launch : prepared.launches) {
    text += "pass " + std::to_string(p) + ": " + launch.describe(executable_.program, prepared.places);
    if (p++ == prepared.guard_launches) text += "then a wait, to check the indices\n";
  }
  if (!prepared.deferred.empty())
    text += "then a copy from scratch to each output that overlaps an input still to be read\n";
  return text;
}

}  // namespace weft::detail
