// A distributed call in which no rank needs more than a halo of the others' rows.
#include <weft/ops/distributed/census.hpp>
#include <weft/ops/distributed/haloed_pass.hpp>
#include <weft/ops/distributed/partials.hpp>
#include <weft/ops/distributed/teamwork.hpp>
#include <weft/ops/run/guards.hpp>
#include <weft/ops/run/prepared.hpp>

#include <algorithm>
#include <deque>
#include <optional>

namespace weft::detail {
namespace {

/// A rank that holds one row must take the same form of the program as the others.
const Executable& as_on_all_ranks(const Executable& executable, std::span<const Argument> arguments) {
  if (executable.with_folds == nullptr) return executable;
  constexpr Index many = 1 << 20;
  std::vector<Argument> tall(arguments.begin(), arguments.end());
  for (Argument& argument : tall) {
    if (argument.is_distributed()) argument.array.extents[argument.cut_axis] = many;
  }
  return Shapes::unchecked(executable.program, tall).needs_folds() ? *executable.with_folds : executable;
}

class OwnRows final : public DistributedInvocation {
 public:
  OwnRows(const Executable& executable, const Stream& stream, std::span<const Argument> arguments, Teamwork& team)
      : executable_(choose_way(as_on_all_ranks(executable, arguments), arguments, stream)),
        program_(executable_.program),
        stream_(stream),
        arguments_(arguments),
        team_(team),
        census_(team.exchange, static_cast<int>(arguments.size()), team.needs.origins),
        splits_(program_, team.axes_from_cut),
        shapes_(Shapes::unchecked(program_, arguments)),
        all_rows_(arguments.begin(), arguments.end()) {
    if (!team.needs.trims) {
      splits_.require_alignment(shapes_);
      // Whether there are any rows is a question for all ranks together.
      assume_rows([&](int a) { return std::max<Index>(arguments[a].own_rows(), 1); });
    }
    for (int p = needs_guards(program_, shapes_) ? 0 : program_.guard_passes; p < std::ssize(program_.passes); ++p) {
      const int rounds = splits_.is_cut(p) ? program_.passes[p].rounds : 0;
      for (int round = 1; round <= rounds; ++round)
        partials_.emplace_back(program_, p, round, splits_, shapes_, team.exchange.ranks());
      partials_.emplace_back(program_, p, splits_, shapes_);
    }
    std::erase_if(partials_, [](const Partials& partials) { return partials.empty(); });
    const bool combines_after_checks = !partials_.empty() && partials_.back().pass() >= program_.guard_passes;
    confirms_ = team.confirms || ((team.needs.combines || team.needs.checks) && !combines_after_checks);
    if (team.needs.trims) trim_rows();
  }

  Array new_result(int r, int rank) const override {
    return detail::new_result(program_, shapes_, arguments_, r, rank);
  }

  Mark mark_of_result(int r, int rank) const override {
    return team_.mark_of_result(splits_[program_.results[r].edge], rank);
  }

  void run(std::span<const Array> outputs) override {
    if (!counted_) start_collectives();
    Prepared prepared(executable_, stream_, arguments_, shapes_, outputs, false);
    prepare_launches(prepared);

    auto next = partials_.begin();
    std::deque<HaloedPass> haloed;
    const Prepared::AfterPass combine = [&](int pass) {
      for (const HaloedPass& one : haloed) {
        if (one.pass() == pass) one.run();
      }
      if (next == partials_.end() || next->pass() != pass) return;
      next->pack(stream_);
      send();
      next++->unpack(stream_, prepared.places, *whole_);
    };
    prepared.places.cut_passes.share = [&](std::span<const Diversion> states) {
      next->pack(stream_, states);
      send();
      next++->unpack(stream_, states);
    };
    for (int p = 0; team_.needs.halos && p < std::ssize(program_.passes); ++p) {
      if (splits_.has_halos(p))
        haloed.emplace_back(executable_, p, splits_, prepared.places, census_, team_.exchange.ranks(), stream_,
                            prepared.arena);
    }
    prepared.start(combine);
    if (confirms_) send();
    // If another rank fails, an output that is not yet written must keep what only its mirror holds.
    prepared.finish(next == partials_.end() ? Intent::overwrite : Intent::write, combine);
  }

  std::string explain(std::span<const Array> outputs) override {
    Prepared prepared(executable_, stream_, arguments_, shapes_, outputs, true);
    prepare_launches(prepared);
    std::string text = prepared.explain();
    if (team_.needs.totals) text += "first a collective, to count the rows\n";
    if (confirms_) text += "a collective before the first write, so that no rank writes unless all can\n";
    for (int p = 0; p < std::ssize(program_.passes); ++p) {
      if (splits_.has_halos(p))
        text += "an exchange of halos during pass " + std::to_string(p - prepared.first_pass() + 1) + "\n";
    }
    for (const Partials& partials : partials_) {
      text += "a collective of " + std::to_string(partials.words() * sizeof(double)) +
              (partials.is_within_pass() ? " bytes within pass " : " bytes after pass ") +
              std::to_string(partials.pass() - prepared.first_pass() + 1) + "\n";
    }
    return team_.needs.communicates() ? text : text + "no communication\n";
  }

 private:
  /// Checks the shapes as if the distributed arguments had those numbers of rows.
  template <class Rows>
  void assume_rows(Rows rows) {
    for (int a = 0; a < std::ssize(arguments_); ++a) {
      if (arguments_[a].is_distributed()) all_rows_[a].array.extents[arguments_[a].cut_axis] = rows(a);
    }
    whole_.emplace(program_, all_rows_);
  }

  void start_collectives() {
    if (team_.needs.communicates()) plan_collectives();
    if (team_.needs.totals) send();
  }

  /// Only all ranks together know which of them a difference leaves with fewer rows. An explain takes that to be the
  /// last.
  void trim_rows() {
    if (team_.dry) {
      whole_.emplace(shapes_);
    } else {
      start_collectives();
    }
    const Ranks& ranks = team_.exchange.ranks();
    for (int n = 0; n < std::ssize(program_.nodes); ++n) {
      const Split split = splits_[own(program_.nodes.data(), n)];
      if (!split.exists() || (team_.dry && ranks.rank() == ranks.size() - 1)) continue;
      shapes_.set_extent(n, split.axis,
                         team_.dry ? arguments_[split.argument].own_rows()
                                   : census_.own_among(split.argument, whole_->of_node(n)[split.axis]));
    }
    if (!team_.dry) splits_.require_alignment(shapes_);
  }

  /// The other messages are empty.
  std::size_t message_of(std::size_t i) const {
    return i + (team_.needs.totals ? 1 : 0) + (confirms_ && partials_[i].pass() >= program_.guard_passes ? 1 : 0);
  }

  /// Messages that carry no results need not wait for any kernel.
  Stream messenger() const { return partials_.empty() ? host_stream() : stream_; }

  void plan_collectives() {
    for (int a = 0; a < std::ssize(arguments_); ++a) {
      if (arguments_[a].is_distributed()) census_.enter(a, arguments_[a].own_rows());
    }
    std::vector<Exchange::Message> messages(partials_.size() + (team_.needs.totals ? 1 : 0) + (confirms_ ? 1 : 0));
    for (std::size_t i = 0; i < partials_.size(); ++i) messages[message_of(i)] = partials_[i].message();
    Signature signature = signature_of(arguments_).add(program_.steps.size());
    // Ranks that disagreed on a distance would wait for halos that no one sends.
    for (const Node& node : program_.nodes) {
      if (team_.needs.halos && node.op == Op::scalar && node.type == Type::int64)
        signature.add(shapes_.scalar(node.value));
    }
    team_.exchange.plan(messenger(), std::move(messages), signature,
                        [arguments = arguments_] { return shapes_in_words(arguments); });
  }

  void send() {
    team_.exchange.send(messenger());
    if (std::exchange(counted_, true)) return;
    for (const auto& [a, b] : splits_.partners()) team_.marks.arguments[a].match(team_.marks.arguments[b]);
    assume_rows([&](int a) { return census_.total(a); });
  }

  void prepare_launches(Prepared& prepared) {
    Places& places = prepared.places;
    for (std::size_t i = 0; i < partials_.size(); ++i)
      partials_[i].divert(team_.dry ? nullptr : team_.exchange.payload(message_of(i)), prepared.arena,
                          places.diversions);
    if (team_.needs.totals) places.whole = &*whole_;
    for (int n = 0; team_.needs.origins && n < std::ssize(program_.nodes); ++n) {
      const Split split = splits_[own(program_.nodes.data(), n)];
      Dimensions& origin = places.origins.emplace_back();
      if (split.exists() && program_.nodes[n].op == Op::index) origin[split.axis] = census_.origin(split.argument);
    }
    for (int p = 0; p < std::ssize(program_.passes); ++p) places.cut_passes.is_cut.push_back(splits_.is_cut(p));
    for (int n = 0; n < std::ssize(program_.nodes); ++n) places.cut_passes.is_shared.push_back(splits_.crosses(n));
    prepared.add_launches([&](int pass) { return !team_.dry && splits_.has_halos(pass); });
  }

  const Executable& executable_;
  const Program& program_;
  const Stream& stream_;
  std::span<const Argument> arguments_;
  Teamwork& team_;
  Census census_;
  Splits splits_;
  Shapes shapes_;
  std::vector<Argument> all_rows_;
  std::optional<Shapes> whole_;
  std::vector<Partials> partials_;
  bool confirms_ = false, counted_ = false;
};

}  // namespace

std::unique_ptr<DistributedInvocation> on_own_rows(const Executable& executable, const Stream& stream,
                                                   std::span<const Argument> arguments, Teamwork& team) {
  return std::make_unique<OwnRows>(executable, stream, arguments, team);
}

}  // namespace weft::detail
