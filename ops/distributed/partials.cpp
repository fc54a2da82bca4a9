#include <weft/ops/distributed/partials.hpp>

#include <weft/core/assign.hpp>
#include <weft/ops/functions/key.hpp>
#include <weft/ops/functions/reproducible_reductions.hpp>
#include <weft/ops/schedules/merge.hpp>

#include <algorithm>

namespace weft::detail {
namespace {

void convert_region(const Stream& stream, const Region& to, const Region& from) {
  const auto typed = [&](const Region& m) {
    return TypedArray{{m.data, max_rank, size_of(m.type), m.extents.of, m.strides},
                      static_cast<ElementType>(m.type),
                      own_memory(stream)};
  };
  assign_array("weft::distributed", stream, typed(to), typed(from));
}

}  // namespace

Partials::Partials(const Program& program, int pass, const Splits& splits, const Shapes& shapes) : pass_(pass) {
  for (const Step& step : program.steps_of(program.passes[pass])) {
    if (splits.is_partial(step, pass)) add(program, step, shapes.of_node(step.source.node));
  }
}

// A scan has a line of states for each rank, in which the others have the identity.
Partials::Partials(const Program& program, int pass, int round, const Splits& splits, const Shapes& shapes,
                   const Ranks& ranks)
    : pass_(pass), rank_(ranks.rank()) {
  const std::span<const Step> steps = program.steps_of(program.passes[pass]);
  Extents written{{}};
  for (const Step& step : steps) {
    if (!step.writes()) continue;
    const Extents own = shapes[steps[step.in[0]].source];
    const bool is_empty = own.count(every_axis & ~matrix_axes) == 0;
    for (int axis = 0; axis < last_axis; ++axis) {
      written[axis] = std::max(written[axis], !is_empty ? own[axis] : axis == rows_axis ? 0 : 1);
    }
  }
  for (const Step& step : steps) {
    if (!step.spans_row() || step.round != round || !splits.crosses(step.source.node)) continue;
    const Index each = step.action == Action::product ? shapes[step.source].cols() : 1;
    add(program, step,
        Extents::of_matrix(step.action == Action::scan ? ranks.size() : 1, written.count(the_rows) * each));
  }
}

void Partials::add(const Program& program, const Step& step, const Extents& extents) {
  parts_.push_back(
      {&step, &program.nodes[step.source.node], words_, Region::packed(nullptr, step.state_type(), extents)});
  words_ += extents.size() * step.state_bytes() / Index{sizeof(double)};
}

Exchange::Message Partials::message() const {
  return {words_, [this](const double*, const double* earlier, double* later) {
            for (const Reduced& part : parts_) {
              const auto merge = [&]<class R, class T>(R, T) {
                merge_words<R, typename R::template StateFor<T>>(earlier + part.first_word, later + part.first_word,
                                                                 part.sent.extents.size());
              };
              Mergeable::visit(part.node->function.key, part.sent.type, merge);
              MergeableReproducibly::visit(part.node->function.key, Type::float64, merge);
            }
          }};
}

void Partials::divert(std::byte* payload, Arena& arena, std::vector<Diversion>& diversions) {
  for (Reduced& part : parts_) {
    if (payload != nullptr) part.sent.data = payload + part.first_word * sizeof(double);
    if (is_within_pass()) continue;
    const bool direct = part.step->accumulates() || part.step->type == part.sent.type;
    part.written = direct ? part.sent : arena.region(part.step->type, part.sent.extents);
    diversions.push_back({part.step, part.written});
  }
}

void Partials::pack(const Stream& stream) const {
  for (const Reduced& part : parts_) {
    if (part.written.type != part.sent.type) convert_region(stream, part.sent, part.written);
  }
}

void Partials::unpack(const Stream& stream, const Places& places, const Shapes& whole) const {
  std::vector<Merge> merges;
  for (const Reduced& part : parts_) {
    const Region home = places.home_of(*part.step);
    if (!part.step->accumulates()) {
      convert_region(stream, home, part.sent);
    } else {
      merges.push_back({home, part.node->function.key, part.sent, whole[part.node->in[0]].count(part.node->over)});
    }
  }
  merge_partials(stream, merges);
}

void Partials::pack(const Stream& stream, std::span<const Diversion> states) const {
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const Region& sent = parts_[i].sent;
    const bool has_lines = sent.extents[rows_axis] > 1;
    const Merge of_nothing{.to = sent, .reduction = parts_[i].node->function.key, .groups = 0};
    if (has_lines) merge_partials(stream, {&of_nothing, 1});
    const Region own = states[i].to.matrix().transposed().region();
    copy_region(stream, {sent.part(rows_axis, has_lines ? rank_ : 0, 1), own});
  }
}

void Partials::unpack(const Stream& stream, std::span<const Diversion> states) const {
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const Reduced& part = parts_[i];
    const Matrix own = states[i].to.matrix().transposed();
    const Merge of_earlier{.to = own.region(),
                           .reduction = part.node->function.key,
                           .partials = part.sent,
                           .groups = rank_,
                           .group_bytes = own.cols * size_of(own.type)};
    part.node->op == Op::scan ? merge_partials(stream, {&of_earlier, 1})
                              : copy_region(stream, {own.region(), part.sent});
  }
}

}  // namespace weft::detail
