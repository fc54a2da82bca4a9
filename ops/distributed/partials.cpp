#include <weft/ops/distributed/partials.hpp>

#include <weft/core/assign.hpp>
#include <weft/ops/functions/key.hpp>
#include <weft/ops/functions/reductions.hpp>
#include <weft/ops/schedules/merge.hpp>

#include <cstring>

namespace weft::detail {
namespace {

template <class State, class R>
void merge_words(const double* earlier, double* later, Index count) {
  constexpr Index words = sizeof(State) / sizeof(double);  // NOLINT(bugprone-sizeof-expression)
  for (Index i = 0; i < count * words; i += words) {
    State both[2];
    std::memcpy(&both[0], earlier + i, sizeof(State));
    std::memcpy(&both[1], later + i, sizeof(State));
    both[0] = R::merge(both[0], both[1]);
    std::memcpy(later + i, &both[0], sizeof(State));
  }
}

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
    if (!splits.is_partial(step, pass)) continue;
    const Extents extents = shapes.of_node(step.source.node);
    parts_.push_back(
        {&step, &program.nodes[step.source.node], words_, Region::packed(nullptr, long_type(step.type), extents)});
    words_ += extents.size() * state_bytes(step.type) / Index{sizeof(double)};
  }
}

Exchange::Message Partials::message() const {
  return {words_, [this](const double*, const double* earlier, double* later) {
            for (const Reduced& part : parts_) {
              Mergeable::visit(part.node->function.key, part.sent.type, [&]<class R, class T>(R, T) {
                merge_words<LongState<T>, R>(earlier + part.first_word, later + part.first_word,
                                             part.sent.extents.size());
              });
            }
          }};
}

void Partials::divert(std::byte* payload, Arena& arena, std::vector<Diversion>& diversions) {
  for (Reduced& part : parts_) {
    if (payload != nullptr) part.sent.data = payload + part.first_word * sizeof(double);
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
      merges.push_back({home.matrix(), part.node->function.key, part.sent.data, part.sent.extents.cols(),
                        whole[part.node->in[0]].count(part.node->over)});
    }
  }
  merge_partials(stream, merges);
}

}  // namespace weft::detail
