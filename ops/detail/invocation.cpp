#include <weft/ops/detail/invocation.hpp>

#include <weft/ops/detail/launch.hpp>
#include <weft/ops/detail/outputs.hpp>

#include <cstdlib>
#include <vector>

namespace weft::detail {

/// All the memory and launches of a call.
struct Invocation::Prepared {
  Prepared(const Invocation& call, std::span<const Array> outputs, bool dry)
      : arena(call.stream_, dry), places{call.shapes_, call.arguments_, {}, {}} {
    const Program& program = call.executable_.program;
    place_arguments(program);
    places.results = result_matrices(program, call.shapes_, outputs);
    for (int r = 0; r < static_cast<int>(outputs.size()); ++r) {
      if (can_write_directly(program, places, r, outputs[r])) continue;
      Matrix& result = places.results[r];
      deferred.push_back({result, arena.matrix(result.type, result.extents)});
      result = deferred.back().from;
    }
    place_stored_values(program);
    launches.reserve(program.passes.size());
    for (int p = 0; p < static_cast<int>(program.passes.size()); ++p) {
      launches.emplace_back(call.executable_, p, places, call.stream_, arena);
    }
  }

  void place_arguments(const Program& program) {
    places.nodes.resize(program.nodes.size());
    for (int n = 0; n < static_cast<int>(program.nodes.size()); ++n) {
      const Node& node = program.nodes[n];
      if (node.op != Op::array) continue;
      const Array& array = places.arguments[node.value].array;
      places.nodes[n] =
          Matrix::strided(array.data, node.type, places.shapes[Edge{n}], array.strides[0], array.strides[1]);
    }
  }

  // Later passes find a value where it is first written: in a result, or else in scratch.
  void place_stored_values(const Program& program) {
    std::vector<bool> placed(program.nodes.size());
    for (const Step& step : program.steps) {
      const int n = step.source.node;
      if (!step.writes() || placed[n] || program.nodes[n].op == Op::array) continue;
      places.nodes[n] =
          step.result >= 0 ? places.results[step.result] : arena.matrix(step.type, places.shapes[Edge{n}]);
      placed[n] = true;
    }
  }

  Arena arena;
  Places places;
  std::vector<Launch> launches;
  std::vector<MatrixCopy> deferred;  // results that wait in scratch until all inputs have been read
};

Invocation::Invocation(const Executable& executable, const Stream& stream, std::span<const Argument> arguments)
    : executable_(executable), stream_(stream), arguments_(arguments), shapes_(executable.program, arguments) {}

Array Invocation::new_result(int r) const {
  const Term result = executable_.program.results[r];
  const Extents extents = shapes_[result.edge];
  Array array{.rank = result.rank,
              .element_size = size_of(executable_.program.nodes[result.edge.node].type),
              .extents = {extents.rows, extents.cols},
              .strides = {extents.cols, 1}};
  for (const Argument& argument : arguments_) {
    const Array& first = argument.array;
    if (first.rank != 2 || first.extents[0] <= 1 || first.extents[1] <= 1) continue;
    if (std::abs(first.strides[0]) < std::abs(first.strides[1])) array.strides = {1, extents.rows};
    break;
  }
  return array;
}

void Invocation::run(std::span<const Array> outputs) const {
  const Prepared prepared(*this, outputs, false);
  for (const Argument& argument : arguments_) acquire(argument.array, stream_, Intent::read);
  for (const Array& output : outputs) acquire(output, stream_, Intent::overwrite);
  for (const Launch& launch : prepared.launches) launch.run(stream_);
  for (const MatrixCopy& copy : prepared.deferred) copy_matrix(stream_, copy);
}

std::string Invocation::explain(std::span<const Array> outputs) const {
  const Prepared prepared(*this, outputs, true);
  const std::size_t passes = prepared.launches.size();
  std::string text = std::to_string(passes) + (passes == 1 ? " pass, " : " passes, ") +
                     std::to_string(prepared.arena.bytes()) + " bytes of scratch\n";
  for (std::size_t p = 0; p < passes; ++p)
    text += "pass " + std::to_string(p + 1) + ": " + prepared.launches[p].describe();
  if (!prepared.deferred.empty())
    text += "then a copy from scratch to each output that overlaps an input still to be read\n";
  return text;
}

}  // namespace weft::detail
