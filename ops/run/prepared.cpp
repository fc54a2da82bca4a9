#include <weft/ops/run/prepared.hpp>

#include <weft/ops/bind/outputs.hpp>
#include <weft/ops/graph/graph.hpp>
#include <weft/ops/run/guards.hpp>

#include <algorithm>
#include <bitset>
#include <cstdlib>
#include <optional>
#include <utility>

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

Array new_result(const Program& program, const Shapes& shapes, std::span<const Argument> arguments, int r, int rank) {
  const Edge result = program.results[r].edge;
  Array array = shapes.shape({result, rank});
  array.element_size = size_of(program.nodes[result.node].type);
  std::optional<Order> order;
  for (const Argument& argument : arguments) order = order ? order : order_of_strides(argument.array);
  set_contiguous_strides(array, order.value_or(Order::row_major));
  return array;
}

Prepared::Prepared(const Executable& executable, const Stream& stream, std::span<const Argument> arguments,
                   const Shapes& shapes, std::span<const Array> outputs, bool dry)
    : arena(stream, dry),
      places{shapes, arguments},
      executable_(executable),
      program_(executable.program),
      stream_(stream),
      outputs_(outputs),
      first_pass_(needs_guards(program_, shapes) ? 0 : program_.guard_passes) {
  place_arguments();
  place_views(true);
  places.results = write_regions(program_, shapes, outputs);
  for (int r = 0; r < std::ssize(program_.writes); ++r) {
    Region& result = places.results[r];
    const Write& write = program_.writes[r];
    if (!write.is_part && shapes[write.edge] != shapes[program_.results[write.result].edge]) {
      const Extents& longer = shapes.of_node(written_for(program_.nodes.data(), write.edge).node);
      const Fold fold(arena, result.type, longer, result.extents);
      folds_.emplace_back(after_all, fold);
      deferred_.push_back({std::exchange(result, fold.terms()), fold.sums()});
      continue;
    }
    if (can_write_directly(program_, places, r, outputs[write.result])) continue;
    deferred_.push_back({result, arena.region_like(result)});
    result = deferred_.back().from;
  }
  place_stored_values();
  place_views(false);
}

void Prepared::place_arguments() {
  places.nodes.resize(program_.nodes.size());
  for (std::size_t n = 0; n < program_.nodes.size(); ++n) {
    const Node& node = program_.nodes[n];
    if (node.op == Op::array) places.nodes[n] = region_of(node, places.arguments[node.value].array);
  }
}

/// The views of arguments come first, for the checks of overlap that decide where other values are stored.
void Prepared::place_views(bool of_arguments) {
  for (int n = 0; n < static_cast<int>(program_.nodes.size()); ++n) {
    const Node& node = program_.nodes[n];
    const Node& source = program_.nodes[viewed_by(program_.nodes.data(), n)];
    if (!node.is_view() || (source.op == Op::array) != of_arguments) continue;
    places.nodes[n] = places.shown_by(program_.nodes, n, places.nodes[node.in[0].node]);
  }
}

// Later passes find a value where it is first written: in a result, or else in scratch.
void Prepared::place_stored_values() {
  std::bitset<Graph::capacity> placed;
  for (int n = 0; n < std::ssize(program_.nodes); ++n) {
    const Node& node = program_.nodes[n];
    if (node.op != Op::fold) continue;
    const int terms = node.in[0].node;
    const Fold fold(arena, node.type, places.shapes.of_node(terms), places.shapes.of_node(n));
    places.nodes[terms] = fold.terms(), places.nodes[n] = fold.sums();
    placed[terms] = placed[n] = true;
    const auto stores_terms = [terms](const Step& step) { return step.writes() && step.source.node == terms; };
    for (int p = first_pass_; p < std::ssize(program_.passes); ++p) {
      if (std::ranges::any_of(program_.steps_of(program_.passes[p]), stores_terms)) folds_.emplace_back(p, fold);
    }
  }
  for (const Step& step : program_.steps.subspan(program_.passes[first_pass_].first_step)) {
    const int n = step.source.node;
    if (!step.writes() || placed[n] || program_.nodes[n].op == Op::array || program_.nodes[n].is_view()) continue;
    places.nodes[n] =
        step.result >= 0 ? places.results[step.result] : arena.region(step.type, places.shapes.of_node(n));
    placed[n] = true;
  }
}

void Prepared::add_launches(const std::function<bool(int pass)>& is_left_out) {
  launches_.resize(program_.passes.size() - first_pass_);
  for (int p = first_pass_; p < std::ssize(program_.passes); ++p) {
    if (!is_left_out || !is_left_out(p)) launches_[p - first_pass_].emplace(executable_, p, places, stream_, arena);
  }
}

void Prepared::run_passes(int first, int end, const AfterPass& after_pass) const {
  for (int p = first; p < end; ++p) {
    if (const auto& launch = launches_[p - first_pass_]) launch->run();
    if (after_pass) after_pass(p);
    run_folds(p);
  }
}

void Prepared::run_folds(int pass) const {
  for (const auto& [after, fold] : folds_) {
    if (after == pass) fold.run(stream_);
  }
}

void Prepared::start(const AfterPass& after_pass) const {
  if (first_pass_ < program_.guard_passes) refuse_capture(stream_, "waits to check its indices");
  for (const Argument& argument : places.arguments) acquire(argument.array, stream_, Intent::read);
  run_passes(first_pass_, program_.guard_passes, after_pass);
  if (first_pass_ < program_.guard_passes) enforce_guards(program_, places, stream_);
}

void Prepared::finish(Intent intent, const AfterPass& after_pass) const {
  for (const Array& output : outputs_) acquire(output, stream_, intent);
  run_passes(program_.guard_passes, static_cast<int>(program_.passes.size()), after_pass);
  run_folds(after_all);
  for (const RegionCopy& copy : deferred_) copy_region(stream_, copy);
}

std::string Prepared::explain() const {
  std::string text = std::to_string(launches_.size()) + (launches_.size() == 1 ? " pass, " : " passes, ") +
                     std::to_string(arena.bytes()) + " bytes of scratch\n";
  for (int p = 1; const auto& launch : launches_) {
    text += "pass " + std::to_string(p) + ": " + launch->describe();
    if (p++ == program_.guard_passes - first_pass_) text += "then a wait, to check the indices\n";
  }
  const auto last_folds = std::ranges::count(folds_, after_all, &std::pair<int, Fold>::first);
  if (last_folds < std::ssize(folds_))
    text += "between those, a sum in scratch wherever an extent of 1 was broadcast\n";
  if (last_folds > 0) text += "then a sum in scratch for each gradient whose argument broadcast an extent of 1\n";
  if (std::ssize(deferred_) > last_folds)
    text += "then a copy from scratch to each output that overlaps an input still to be read\n";
  return text;
}

}  // namespace weft::detail
