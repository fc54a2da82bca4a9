#include <weft/ops/distributed/haloed_pass.hpp>

#include <weft/backends/event.hpp>
#include <weft/ops/functions/addresses.hpp>

#include <algorithm>
#include <limits>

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
  Index fewest = std::numeric_limits<Index>::max();
  for (const Source& source : sources_) {
    const Split split = split_of(source.node);
    const Index total = places.whole->of_node(source.node)[split.axis];
    std::vector<Index> starts;
    for (int rank = 0; rank <= ranks.size(); ++rank)
      starts.push_back(std::min(census.below(split.argument, rank), total));
    halos_.emplace_back(stream, places.nodes[source.node], split.axis, source.reach, starts, ranks.rank());
    most = wider(most, source.reach);
    fewest = std::min(fewest, rows_of(source.node));
  }
  Index rows = 0;
  for (const Step& step : program_.steps_of(program_.passes[pass])) rows = std::max(rows, rows_of(step.source.node));
  if (const Index end = fewest - most.after; end > most.before && can_be_cut()) {
    add_piece(false, most.before, end - most.before);
    if (most.before > 0) add_piece(true, 0, most.before);
    if (rows > end) add_piece(true, end, rows - end);
    divert_partials();
  } else {
    add_piece(true, 0, std::max(rows, fewest));
  }
  for (Piece& piece : pieces_) piece.launch.emplace(executable, pass, piece.places, stream, arena);
}

Index HaloedPass::rows_of(int node) const {
  return split_of(node).exists() ? places_.shapes.of_node(node)[split_of(node).axis] : 0;
}

// An address reaches as far as all the shifts that have been added to it.
void HaloedPass::find_sources() {
  const std::span<const Step> steps = program_.steps_of(program_.passes[pass_]);
  std::vector<Source> sums(steps.size(), {-1, {}});
  for (std::size_t s = 0; s < steps.size(); ++s) {
    const Step& step = steps[s];
    const Node& node = program_.nodes[step.source.node];
    Source& sum = sums[s];
    if (step.action == Action::map && step.function == facts_of<Advance>) {
      sum = sums[step.in[0]];
      if (!splits_.leaves_block(node.in[2].node)) continue;
      const Index distance = places_.whole->integer(program_.nodes[node.in[1].node].in[1]);
      (distance > 0 ? sum.reach.before : sum.reach.after) += std::abs(distance);
    } else {
      const int read = node.op == Op::address ? node.in[0].node : step.source.node;
      sum = {viewed_by(program_.nodes.data(), read), {0, splits_.overhang(step)}};
      if (sum.reach.after == 0) continue;
    }
    const auto known = std::ranges::find(sources_, sum.node, &Source::node);
    known == sources_.end() ? sources_.push_back(sum) : void(known->reach = wider(known->reach, sum.reach));
  }
}

bool HaloedPass::can_be_cut() const {
  const auto objects = [&](const Step& step) {
    if (split_of(step.source.node).exists()) return step.sparse;
    return step.writes() && !(step.accumulates() && splits_.is_partial(step, pass_));
  };
  return !splits_.is_cut(pass_) && std::ranges::none_of(program_.steps_of(program_.passes[pass_]), objects);
}

void HaloedPass::add_piece(bool has_slabs, Index first, Index count) {
  Piece& piece = pieces_.emplace_back(first, places_);
  Places& places = piece.places;
  cut_places(piece, count);
  for (const Source& source : sources_) {
    const int axis = split_of(source.node).axis;
    Region around = places_.nodes[source.node];
    if (has_slabs) {
      const Index rows = piece.shapes.of_node(source.node)[axis];
      const Index all = rows == 0 ? 0 : source.reach.before + rows + source.reach.after;
      around = piece.slabs.emplace_back(arena_.region(around.type, around.extents.with(axis, all)));
    }
    const Index start = has_slabs ? source.reach.before : first;
    if (around.data != nullptr) around.data += start * around.strides[axis] * size_of(around.type);
    places.surroundings.emplace_back(source.node, around);
  }
  for (const Step& step : program_.steps_of(program_.passes[pass_])) {
    if (step.action != Action::load || splits_.overhang(step) == 0) continue;
    const Region start = places.addressed(program_.nodes, step.source.node);
    places.nodes[step.source.node] =
        Region::strided(start.data, start.type, piece.shapes.of_node(step.source.node), start.strides);
  }
}

void HaloedPass::cut_places(Piece& piece, Index count) const {
  Places& places = piece.places;
  const auto rows = [&](int node) { return std::clamp<Index>(rows_of(node) - piece.first, 0, count); };
  const auto cut = [&](Region& region, int node) {
    if (split_of(node).exists()) region = region.part(split_of(node).axis, piece.first, rows(node));
  };
  for (int n = 0; n < std::ssize(program_.nodes); ++n) {
    if (!split_of(n).exists()) continue;
    cut(places.nodes[n], n);
    piece.shapes.set_extent(n, split_of(n).axis, rows(n));
    places.origins[n][split_of(n).axis] += piece.first;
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
      auto& diversions = pieces_[i].places.diversions;
      std::ranges::find(diversions, &step, &Diversion::step)->to.data = states + i * bytes;
    }
    merges_.push_back(
        {*whole, step.function.key, Region::packed(states, whole->type, whole->extents), 1, count, bytes});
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
