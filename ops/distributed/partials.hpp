// The reductions of one pass on their way through a collective.
#pragma once

#include <weft/core/detail/exchange.hpp>
#include <weft/ops/bind/arena.hpp>
#include <weft/ops/bind/places.hpp>
#include <weft/ops/distributed/splits.hpp>

#include <vector>

namespace weft::detail {

/// They travel as LongStates that are not yet finished.
class Partials {
 public:
  Partials(const Program& program, int pass, const Splits& splits, const Shapes& shapes);

  int pass() const { return pass_; }
  bool empty() const { return parts_.empty(); }
  Index words() const { return words_; }

  /// It refers to this object.
  Exchange::Message message() const;

  /// Has the pass write to the payload of that message, or to scratch beside it.
  void divert(std::byte* payload, Arena& arena, std::vector<Diversion>& diversions);

  /// After the pass.
  void pack(const Stream& stream) const;

  /// After the collective: finishes them, and writes them where they belong. `whole` has the extents of all rows.
  void unpack(const Stream& stream, const Places& places, const Shapes& whole) const;

 private:
  struct Reduced {
    const Step* step;
    const Node* node;
    Index first_word;
    Region sent, written{};
  };

  int pass_;
  std::vector<Reduced> parts_;
  Index words_ = 0;
};

}  // namespace weft::detail
