// The reductions of one pass, or of one round within it, on their way through a collective.
#pragma once

#include <weft/core/detail/exchange.hpp>
#include <weft/ops/bind/arena.hpp>
#include <weft/ops/bind/places.hpp>
#include <weft/ops/distributed/splits.hpp>

#include <vector>

namespace weft::detail {

/// They travel as states that are not yet finished.
class Partials {
 public:
  Partials(const Program& program, int pass, const Splits& splits, const Shapes& shapes);

  /// Those that the `ranks` share in a round of a pass whose rows are cut.
  Partials(const Program& program, int pass, int round, const Splits& splits, const Shapes& shapes, const Ranks& ranks);

  bool is_within_pass() const { return rank_ >= 0; }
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

  /// The same two within a pass, as for CutPasses::share.
  void pack(const Stream& stream, std::span<const Diversion> states) const;
  void unpack(const Stream& stream, std::span<const Diversion> states) const;

 private:
  struct Reduced {
    const Step* step;
    const Node* node;
    Index first_word;
    Region sent, written{};
  };

  void add(const Program& program, const Step& step, const Extents& extents);

  int pass_, rank_ = -1;
  std::vector<Reduced> parts_;
  Index words_ = 0;
};

}  // namespace weft::detail
