#include <weft/ops/distributed/census.hpp>
#include <weft/ops/distributed/teamwork.hpp>

#include <weft/ops/distributed/splits.hpp>

#include <algorithm>

namespace weft::detail {
namespace {

std::vector<int> axes_from_cut_of(const CallMarks& marks) {
  std::vector<int> axes(marks.arguments.size());
  for (std::size_t a = 0; a < axes.size(); ++a)
    axes[a] = marks.arguments[a] ? marks.dimensions[a] - marks.arguments[a].axis() : 0;
  return axes;
}

/// Whether the ranks may differ on whether the outputs suit the results. One that holds no rows sees no overlap.
bool outputs_need_check(const Program& program, const Splits& splits, const CallMarks& marks) {
  if (marks.outputs.size() != 1) return !marks.outputs.empty();
  const Split split = splits[program.results[0].edge];
  return !split.exists() || !marks.outputs[0].matches(marks.arguments[split.argument]);
}

/// The shapes choose between the forms of a program, so the ranks prepare for all.
Needs needs_of(const Executable& executable, const Teamwork& team) {
  const Splits splits(executable.program, team.axes_from_cut);
  const std::span<const Mark> marks = team.marks.arguments;
  Needs needs = splits.needs();
  needs.checks |= outputs_need_check(executable.program, splits, team.marks) ||
                  std::ranges::any_of(splits.partners(), [&](Splits::Partners both) {
                    return !marks[both.first].matches(marks[both.second]);
                  });
  for (const Executable* other : {executable.by_columns, executable.with_folds}) {
    if (other != nullptr) needs.include(needs_of(*other, team));
  }
  return needs;
}

Exchange::Terms terms_of(const Program& program, const Ranks& ranks, const Teamwork& team) {
  const Needs& needs = team.needs;
  Signature topic = Signature().add(team.confirms);
  for (const int axes : team.axes_from_cut) topic.add(axes);
  for (const Node& node : program.nodes)
    topic.add(node.function.key).add(static_cast<int>(node.op) << 8 | static_cast<int>(node.type));
  return {
      needs.communicates() && !team.dry, needs.only_sums || needs.gathers,
      Census::size(ranks, static_cast<int>(team.axes_from_cut.size()), needs.origins || needs.gathers, needs.gathers),
      topic};
}

}  // namespace

// Outputs that exist are not written until every rank has passed its checks. Nor are halos sent.
Teamwork::Teamwork(const Executable& executable, Ranks& ranks, const CallMarks& call_marks, bool is_dry)
    : marks(call_marks),
      axes_from_cut(axes_from_cut_of(call_marks)),
      needs(needs_of(executable, *this)),
      dry(is_dry),
      confirms(needs.halos || (needs.writes_early && !marks.outputs.empty())),
      exchange(ranks, terms_of(executable.program, ranks, *this)) {}

Mark Teamwork::mark_of_result(Split split, int rank) const {
  if (!split.exists()) return {};
  const Mark& mark = marks.arguments[split.argument];
  return split.is_trimmed ? mark.recut(split.axis_among(rank)) : mark.on_axis(split.axis_among(rank));
}

}  // namespace weft::detail
