#include <weft/ops/distributed/haloed_pass.hpp>

#include <weft/backends/event.hpp>
#include <weft/ops/functions/addresses.hpp>

#include <algorithm>

namespace weft::detail {
namespace {

Reach wider(Reach a, Reach b) { return {std::max(a.before, b.before), std::max(a.after, b.after)}; }

}  // namespace

HaloedPass::HaloedPass(const Executable& executable, int pass, const Splits& splits, const Places& places,
                       const Census& census, Ranks& ranks, const Stream& stream, Arena& arena)
    : program_(executable.program),
      pass_(pass),
      splits_(splits),
      places_(places),
      ranks_(ranks),
      stream_(stream),
      arena_(arena) {
  find_sources();
  Reach most;
  Index rows = 0;
  for (const Source& source : sources_) {
    const Split split = split_of(source.node);
    std::vector<Index> starts;
    for (int rank = 0; rank <= ranks.size(); ++rank) starts.push_back(census.below(split.argument, rank));
    halos_.emplace_back(stream, places.nodes[source.node], split.axis, source.reach, starts, ranks.rank());
    most = wider(most, source.reach);
    rows = places.shapes.of_node(source.node)[split.axis];
  }
  if (const Index inner = rows - most.before - most.after; inner > 0 && can_be_cut(rows)) {
    add_piece(false, most.before, inner);
    if (most.before > 0) add_piece(true, 0, most.before);
    if (most.after > 0) add_piece(true, rows - most.after, most.after);
    divert_partials();
  } else {
    add_piece(true, 0, std::nullopt);
  }
  for (Piece& piece : pieces_) piece.launch.emplace(executable, pass, *piece.places, stream, arena);
}

// An address reaches as far as all the shifts that have been added to it.
void HaloedPass::find_sources() {
  const std::span<const Step> steps = program_.steps_of(program_.passes[pass_]);
  std::vector<Source> sums(steps.size(), {-1, {}});
  for (std::size_t s = 0; s < steps.size(); ++s) {
    const Step& step = steps[s];
    const Node& node = program_.nodes[step.source.node];
    if (node.op == Op::address) sums[s].node = viewed_by(program_.nodes.data(), node.in[0].node);
    if (step.action != Action::map || step.function != facts_of<Advance>) continue;
    Source& sum = sums[s] = sums[step.in[0]];
    if (!splits_.leaves_block(node.in[2].node)) continue;
    const Index distance = places_.whole->integer(program_.nodes[node.in[1].node].in[1]);
    (distance > 0 ? sum.reach.before : sum.reach.after) += std::abs(distance);
    const auto known = std::ranges::find(sources_, sum.node, &Source::node);
    known == sources_.end() ? sources_.push_back(sum) : void(known->reach = wider(known->reach, sum.reach));
  }
}

bool HaloedPass::can_be_cut(Index rows) const {
  const auto objects = [&](const Step& step) {
    const Split split = split_of(step.source.node);
    if (split.exists()) return step.sparse || places_.shapes.of_node(step.source.node)[split.axis] != rows;
    return step.writes() && !(step.accumulates() && splits_.is_partial(step, pass_));
  };
  return !splits_.is_cut(pass_) && std::ranges::none_of(program_.steps_of(program_.passes[pass_]), objects);
}

/// Without a `count`, it has all rows.
HaloedPass::Piece& HaloedPass::add_piece(bool has_slabs, Index first, std::optional<Index> count) {
  Piece& piece = pieces_.emplace_back(Piece{first, {places_.arguments.begin(), places_.arguments.end()}});
  for (Argument& argument : piece.arguments) {
    if (count && argument.is_distributed()) argument.array.extents[argument.cut_axis] = *count;
  }
  Places& places = piece.places.emplace(Places{piece.shapes.emplace(Shapes::unchecked(program_, piece.arguments)),
                                               places_.arguments, places_.nodes, places_.results, places_.whole,
                                               places_.origins, places_.diversions, places_.cut_passes});
  if (count) cut_places(piece, *count);
  for (const Source& source : sources_) {
    const int axis = split_of(source.node).axis;
    Region around = places_.nodes[source.node];
    if (has_slabs) {
      const Index rows = count.value_or(around.extents[axis]);
      const Index all = rows == 0 ? 0 : source.reach.before + rows + source.reach.after;
      around = piece.slabs.emplace_back(arena_.region(around.type, around.extents.with(axis, all)));
    }
    const Index start = has_slabs ? source.reach.before : first;
    if (around.data != nullptr) around.data += start * around.strides[axis] * size_of(around.type);
    places.surroundings.emplace_back(source.node, around);
  }
  return piece;
}

void HaloedPass::cut_places(Piece& piece, Index count) const {
  Places& places = *piece.places;
  const auto cut = [&](Region& region, int node) {
    const Split split = split_of(node);
    if (split.exists()) region = region.part(split.axis, piece.first, count);
  };
  for (int n = 0; n < std::ssize(program_.nodes); ++n) {
    cut(places.nodes[n], n);
    if (split_of(n).exists()) places.origins[n][split_of(n).axis] += piece.first;
  }
  for (std::size_t w = 0; w < program_.writes.size(); ++w)
    cut(places.results[w], written_for(program_.nodes.data(), program_.writes[w].edge).node);
}

void HaloedPass::divert_partials() {
  const Index count = std::ssize(pieces_);
  for (const Step& step : program_.steps_of(program_.passes[pass_])) {
    const Region* const whole = places_.diversion_of(step);
    if (whole == nullptr) continue;
    const Index bytes = whole->extents.size() * size_of(whole->type);
    std::byte* const states = arena_.allocate(count * bytes);
    for (Index i = 0; i < count; ++i) {
      auto& diversions = pieces_[i].places->diversions;
      std::ranges::find(diversions, &step, &Diversion::step)->to.data = states + i * bytes;
    }
    merges_.push_back({whole->matrix(), step.function.key, states, whole->extents.cols(), 1, count, bytes});
  }
}

void HaloedPass::run() const {
  std::vector<Ranks::Transfer> transfers;
  for (const Halo& halo : halos_) halo.pack(stream_, transfers);
  wait_for(stream_);
  ranks_.transfer(transfers, [&] {
    if (pieces_[0].slabs.empty()) pieces_[0].launch->run();
  });
  for (const Piece& piece : pieces_) {
    for (std::size_t i = 0; i < piece.slabs.size(); ++i)
      halos_[i].unpack(stream_, piece.slabs[i], piece.first - sources_[i].reach.before);
    if (!piece.slabs.empty()) piece.launch->run();
  }
  merge_partials(stream_, merges_);
}

}  // namespace weft::detail
