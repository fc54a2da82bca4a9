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

template <class State>
auto* word_merger(std::uint64_t reduction) {
  if constexpr (is_complex<State>) {
    if (reduction == key_of<FirstMax>) return merge_words<State, FirstMax>;
  } else {
    if (reduction == key_of<Min>) return merge_words<State, Min>;
    if (reduction == key_of<Max>) return merge_words<State, Max>;
  }
  return reduction == key_of<Prod> ? merge_words<State, Prod> : merge_words<State, Sum>;
}

void convert_matrix(const Stream& stream, const Matrix& to, const Matrix& from) {
  const auto typed_matrix = [&](const Matrix& m) {
    return TypedArray{{m.data, max_rank, size_of(m.type), m.extents.all(), m.strides()},
                      static_cast<ElementType>(m.type),
                      own_memory(stream)};
  };
  assign_array("weft::distributed", stream, typed_matrix(to), typed_matrix(from));
}

}  // namespace

Partials::Partials(const Program& program, int pass, const Splits& splits, const Shapes& shapes) : pass_(pass) {
  for (const Step& step : program.steps_of(program.passes[pass])) {
    if (!splits.is_partial(step, pass)) continue;
    const Extents extents = shapes[Edge{step.source.node}];
    parts_.push_back({&step, &program.nodes[step.source.node], words_,
                      Matrix::packed(nullptr, long_type(step.type), extents, extents.cols)});
    words_ += extents.size() * state_bytes(step.type) / Index{sizeof(double)};
  }
}

Exchange::Message Partials::message() const {
  return {words_, [this](const double*, const double* earlier, double* later) {
            for (const Reduced& part : parts_) {
              const Type type = part.sent.type;
              const std::uint64_t reduction = part.node->function;
              auto* const merge = type == Type::complex128 ? word_merger<Complex<double>>(reduction)
                                  : type == Type::float64  ? word_merger<double>(reduction)
                                  : type == Type::uint64   ? word_merger<std::uint64_t>(reduction)
                                                           : word_merger<std::int64_t>(reduction);
              merge(earlier + part.first_word, later + part.first_word, part.sent.extents.size());
            }
          }};
}

void Partials::divert(std::byte* payload, Arena& arena, std::vector<Diversion>& diversions) {
  for (Reduced& part : parts_) {
    if (payload != nullptr) part.sent.data = payload + part.first_word * sizeof(double);
    const bool direct = part.step->accumulates() || part.step->type == part.sent.type;
    part.written = direct ? part.sent : arena.matrix(part.step->type, part.sent.extents);
    diversions.push_back({part.step, part.written});
  }
}

void Partials::pack(const Stream& stream) const {
  for (const Reduced& part : parts_) {
    if (part.written.type != part.sent.type) convert_matrix(stream, part.sent, part.written);
  }
}

void Partials::unpack(const Stream& stream, const Places& places, const Shapes& whole) const {
  std::vector<Merge> merges;
  for (const Reduced& part : parts_) {
    const Matrix home = places.home_of(*part.step);
    const Extents operand = whole[part.node->in[0]];
    if (!part.step->accumulates()) {
      convert_matrix(stream, home, part.sent);
    } else {
      merges.push_back({home, part.node->function, part.sent.data, part.sent.extents.cols,
                        part.node->op == Op::total ? operand.size() : operand.rows});
    }
  }
  merge_partials(stream, merges);
}

}  // namespace weft::detail
