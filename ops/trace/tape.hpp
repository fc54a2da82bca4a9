// What a derivative must know beyond the graph. Like the placeholders, it exists only at compile time.
//
// A shift, a gather or a scatter reaches the graph as arithmetic on addresses and bits, and a norm as its careful
// steps. So while a program is traced for its derivative, each notes what its result means. Other nodes speak for
// themselves.
#pragma once

#include <weft/ops/graph/graph.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <stdexcept>

namespace weft::detail {

/// How results change with their operands. In brackets are the further values that an Entry has.
enum class Rule : std::uint8_t {
  weighted,  // by each operand's change times its weight, summed over the axes that the result lacks [weights, or none
             // for 1]
  map,       // these six are as in Op
  reduce,
  product,
  outer,
  scan,
  take,
  roll,      // [distance]
  shift,     // with the nearest element beyond the ends [distance]
  shift_in,  // with the second operand there [distance]
  flip,
  slice,       // [begin, end]
  pad,         // with zeros around it [begin, end, a value of the result's shape]
  join,        // [the part whose order the rows have]
  gather,      // [indices]
  scatter,     // [a value of the terms' shape, ids, the number of bins]
  recurrence,  // of the starts, and then the other operands
  solve,       // a tridiagonal system
  gradient,    // the operand, summed to the shape of an argument [that argument]
};

/// Records an operation again, on other operands.
using Replay = void (*)(Graph&, std::span<const Edge> in, std::span<Edge> out);

/// Records the partial derivatives of a function.
using PartialsOf = Operands (*)(Graph&, Edge result, std::span<const Edge> operands);

struct Note {
  Rule rule{};
  int axis = last_axis;
  AxisMap view = AxisMap::keeping();
  FunctionFacts function{};
  std::uint64_t value = 0;
  Replay replay = nullptr;
};

/// A span that a braced list converts to.
struct Edges : std::span<const Edge> {
  constexpr Edges() = default;
  constexpr Edges(std::span<const Edge> edges) : std::span<const Edge>(edges) {}
  constexpr Edges(std::initializer_list<Edge> edges) : std::span<const Edge>(edges.begin(), edges.size()) {}
};

/// Its edges all see their axes in one order. An operand that is a number may have no edge.
struct Entry : Note {
  std::span<const Edge> results{}, operands{}, further{};
};

/// The operations on reals and complex numbers since it was made, each after those that give its operands.
///
/// Neither it nor a sweep allocates: at some depths of a constant evaluation, nvcc skips the destructors of locals.
class Tape {
 public:
  static constexpr int most_operands = 256;

  constexpr explicit Tape(Graph& graph) : graph_(graph), first_node_(graph.nodes.size) {}
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;

  constexpr int size() const { return size_; }
  constexpr const Entry& operator[](int i) const { return entries_[i]; }
  constexpr int position_of(Edge result) const { return entered_[result.node] - 1; }

  /// A value that the graph has met before keeps the entry that it has, which is as true.
  constexpr void note(const Note& note, Edges results, Edges operands, Edges further) {
    for (const Edge operand : operands) enter(operand);
    for (const Edge result : results) {
      if (lacks_entry(result)) return add(note, results, operands, further);
    }
  }

  /// Adds the entries of `value` and of all that it follows from. A chain may be too long for a recursion.
  constexpr void enter(Edge value) {
    int depth = 0;
    if (lacks_entry(value)) waiting_[depth++] = value.node;
    while (depth > 0) {
      const int n = waiting_[depth - 1];
      const Node& node = graph_.nodes[n];
      int i = 0;
      while (i < node.arity && !lacks_entry(node.in[i])) ++i;
      if (i < node.arity) {
        waiting_[depth++] = node.in[i].node;
      } else {
        add({.rule = rule_of(node), .function = node.function}, {graph_.own(n)},
            std::span<const Edge>(node.in).first(node.arity), {});
        --depth;
      }
    }
  }

  constexpr void learn(const FunctionFacts& function, PartialsOf partials) {
    if (find(function) < 0) known_.push({function.key, partials});
  }

  /// The position of a function among those whose derivatives it has learnt, or -1.
  constexpr int find(const FunctionFacts& function) const {
    for (int i = 0; i < known_.size; ++i) {
      if (known_[i].key == function.key) return i;
    }
    return -1;
  }

  constexpr PartialsOf partials(int position) const { return known_[position].partials; }

  /// While the step of a recurrence is replayed: a value with all its places.
  Edge places{};

 private:
  static constexpr int most_edges = 4 * Graph::capacity;

  struct Known {
    std::uint64_t key = 0;
    PartialsOf partials = nullptr;
  };

  constexpr bool lacks_entry(Edge e) const {
    return e.node >= first_node_ && entered_[e.node] == 0 && kind_of(graph_.type(e)) >= reals &&
           !graph_.nodes.overflowed;
  }

  constexpr std::span<const Edge> keep(Edges edges) {
    for (const Edge e : edges) edges_.push(e);
    return edges_.span().last(edges.size());
  }

  constexpr void add(const Note& note, Edges results, Edges operands, Edges further) {
    const std::size_t all = edges_.size + results.size() + operands.size() + further.size();
    graph_.nodes.overflowed |= all > most_edges || operands.size() > most_operands;
    if (graph_.nodes.overflowed) return;
    entries_[size_++] = {note, keep(results), keep(operands), keep(further)};
    for (const Edge result : results) {
      if (entered_[result.node] == 0) entered_[result.node] = size_;
    }
  }

  static constexpr Rule rule_of(const Node& node) {
    if (node.op <= Op::literal || node.op == Op::convert || node.op == Op::stored) return Rule::weighted;
    if (node.op == Op::map && node.function.purpose != Purpose::reads_memory) return Rule::map;
    switch (node.op) {  // clang-format off
      case Op::reduce: return Rule::reduce;
      case Op::product: return Rule::product;
      case Op::outer: return Rule::outer;
      case Op::scan: return Rule::scan;
      case Op::take: return Rule::take;
      default: throw std::logic_error("weft: an operation has not noted what its result means");
    }  // clang-format on
  }

  Graph& graph_;
  int first_node_, size_ = 0;
  Entry entries_[Graph::capacity]{};
  List<Edge, most_edges> edges_;
  int entered_[Graph::capacity]{};  // for each node, one more than the position of its entry
  int waiting_[Graph::capacity]{};
  List<Known, 128> known_;
};

/// Gives `result`.
constexpr Edge noted(Graph& graph, const Note& note, Edge result, Edges operands, Edges further = {}) {
  if (graph.tape != nullptr) graph.tape->note(note, {result}, operands, further);
  return result;
}

}  // namespace weft::detail
