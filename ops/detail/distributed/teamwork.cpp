#include <weft/ops/detail/distributed/census.hpp>
#include <weft/ops/detail/distributed/invocation.hpp>

namespace weft::detail {
namespace {

/// The shapes choose between the two forms of a sparse program, so the ranks prepare for both.
Needs needs_of(const Executable& executable, std::span<const int> distributed_ranks) {
  Needs needs = Splits(executable.program, distributed_ranks).needs();
  if (executable.by_columns != nullptr) needs.include(needs_of(*executable.by_columns, distributed_ranks));
  return needs;
}

Exchange::Terms terms_of(const Program& program, const Ranks& ranks, const Teamwork& team) {
  const Needs& needs = team.needs;
  Signature topic = Signature().add(team.confirms);
  for (const int rank : team.distributed_ranks) topic.add(rank);
  for (const Node& node : program.nodes)
    topic.add(node.function).add(static_cast<int>(node.op) << 8 | static_cast<int>(node.type));
  return {needs.communicates() && !team.dry, needs.only_sums || needs.gathers,
          Census::size(ranks, static_cast<int>(team.distributed_ranks.size()), needs.origins || needs.gathers,
                       needs.gathers),
          topic};
}

}  // namespace

// Outputs that exist are not written until every rank has passed its checks.
Teamwork::Teamwork(const Executable& executable, Ranks& ranks, std::span<const int> axes, bool has_into, bool is_dry)
    : distributed_ranks(axes),
      needs(needs_of(executable, axes)),
      dry(is_dry),
      confirms(needs.writes_early && has_into),
      exchange(ranks, terms_of(executable.program, ranks, *this)) {}

}  // namespace weft::detail
