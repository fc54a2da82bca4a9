#include <weft/ops/distributed/splits.hpp>

#include <weft/core/error.hpp>
#include <weft/ops/functions/key.hpp>
#include <weft/ops/functions/reproducible_reductions.hpp>

#include <algorithm>

namespace weft::detail {

void Needs::include(const Needs& other) {
  gathers |= other.gathers;
  halos |= other.halos;
  trims |= other.trims;
  combines |= other.combines;
  only_sums &= other.only_sums;
  totals |= other.totals;
  origins |= other.origins;
  writes_early |= other.writes_early;
  checks |= other.checks;
}

Splits::Splits(const Program& program, std::span<const int> axes_from_cut)
    : program_(program),
      crosses_(program.nodes.size()),
      cut_passes_(program.passes.size()),
      counts_rows_(program.nodes.size()) {
  splits_.reserve(program.nodes.size());
  for (int n = 0; const Node& node : program.nodes) {
    const int rank = node.op == Op::array ? axes_from_cut[node.value] : 0;
    splits_.push_back(rank > 0 ? Split{highest_of(node.axes) + 1 - rank, static_cast<int>(node.value)} : infer(n));
    ++n;
  }
  bool written = false, combined = false;
  for (int p = 0; p < std::ssize(program.passes); ++p) {
    const std::span<const Step> steps = program.steps_of(program.passes[p]);
    survey_rows(p);
    for (const Step& step : steps) survey(step, p);
    needs_.halos |= has_halos(p);
    // A rank could fail before it, and leave its neighbours waiting.
    needs_.gathers |= has_halos(p) && p < program.guard_passes;
    combined |= cut_passes_[p] && p >= program.guard_passes;
    if (combined || p < program.guard_passes) continue;
    for (const Step& step : steps)
      (is_partial(step, p) ? combined : written) |= is_partial(step, p) || step.result >= 0;
  }
  needs_.writes_early = written && combined;
  survey_checks();
  survey_gradients();
}

// A replicated argument that was broadcast along the cut axis has its gradient summed over all rows, after the passes.
void Splits::survey_gradients() {
  const auto differ = [&](Edge a, Edge b) { return (*this)[a].axis != (*this)[b].axis; };
  for (const Write& write : program_.writes)
    needs_.gathers |= !write.is_part && differ(write.edge, program_.results[write.result].edge);
  for (const Check& check : program_.checks) {
    const Split longer = (*this)[check.a.edge];
    const bool counts = check.kind == Check::folds ||
                        (check.kind == Check::unbroadcast && longer.exists() && contains(check.axes, longer.axis));
    needs_.gathers |= counts && differ(check.a.edge, check.b.edge);
  }
}

void Splits::survey_checks() {
  for (const Guard& guard : program_.guards)
    needs_.checks |= crosses_[guard.least.node] && guard.positions_of != guard.of.edge;
  // The indices of a sparse matrix are checked again if they have been written.
  for (int n = 0; const Node& node : program_.nodes) needs_.checks |= splits_[n++].exists() && node.sparse;
  for (const Meeting& meeting : meetings_) {
    const Split cut = (*this)[meeting.cut], other = (*this)[meeting.other];
    if (other.axis == meeting.other_axis) {
      if (cut.argument != other.argument && !needs_.trims) partners_.emplace_back(cut.argument, other.argument);
    } else {
      // A block that was left unmarked passes for a replicated array on a rank that holds one row of it.
      needs_.checks |= meeting.other.has(meeting.other_axis);
    }
  }
}

Split Splits::infer(int n) {
  const Node& node = program_.nodes[n];
  if (node.arity == 0) return {};
  const Split first = (*this)[node.in[0]];
  const bool in_columns = first.axis == last_axis, is_over_cut = first.exists() && contains(node.over, first.axis);
  for (const Edge in : std::span(node.in, node.arity)) counts_rows_[n] = counts_rows_[n] || counts_rows_[in.node];
  const bool has_counted_bounds = node.arity == 3 && (counts_rows_[node.in[1].node] || counts_rows_[node.in[2].node]);
  switch (node.op) {
    case Op::length:
      counts_rows_[n] = is_over_cut;
      return {};
    case Op::period:
    case Op::stride:
      crosses_[n] = is_over_cut && program_.nodes[node.in[0].node].op != Op::index;
      counts_rows_[n] = false;
      // A halo goes on with the first row of the array, after its last.
      needs_.gathers |= node.op == Op::period && is_over_cut && first.is_trimmed;
      return {};
    case Op::index:
    case Op::address:
    case Op::stored:
      return first;
    case Op::fold:
      needs_.gathers |= first.axis != (*this)[node.in[1]].axis;
      return (*this)[node.in[1]];
    case Op::scatter:
      crosses_[n] = common(node, node.arity, false).exists();
      needs_.gathers |= counts_rows_[node.in[node.arity - 1].node];
      return {};
    case Op::recurrence: {
      const Split split = common(node, node.arity, false);
      needs_.gathers |= split.axis == last_axis;
      return split;
    }
    case Op::reduce:
      crosses_[n] = is_over_cut;
      return crosses_[n] ? Split() : first;
    case Op::product:
      return contract(node, n, last_axis);
    case Op::outer:
      if (!first.exists() || first.axis >= rows_axis) return contract(node, n, rows_axis);
      // A gradient may sum over the rows of a whole stack.
      needs_.gathers |= (*this)[node.in[1]].axis != first.axis;
      crosses_[n] = common(node, 2, true).exists();
      return {};
    case Op::scan:
      crosses_[n] = in_columns;
      return first;
    case Op::slice:
    case Op::window: {
      const bool is_cut = node.op == Op::slice ? in_columns : is_over_cut;
      if (is_cut && node.trims()) {
        needs_.gathers |= node.op == Op::slice;
        crosses_[n] = needs_.trims = needs_.halos = needs_.totals = needs_.origins = true;
        return {first.axis, first.argument, first.crossing, true};
      }
      needs_.gathers |= is_cut || has_counted_bounds;
      return is_cut && !node.is_reversal() ? Split() : first;
    }
    case Op::join:
      needs_.gathers |= in_columns || (*this)[node.in[1]].axis == last_axis;
      return common(node, 2, true);
    case Op::take: {
      const Split rows = common(node, 2, true), indices = (*this)[node.in[1]];
      needs_.gathers |= in_columns || (rows.exists() && indices.axis == last_axis);
      return rows.exists() ? rows : indices;
    }
    default:
      return common(node, node.arity, false);
  }
}

/// For operands that broadcast.
Split Splits::common(const Node& node, int operands, bool without_columns) {
  const auto is_cut = [&](Edge e) { return (*this)[e].exists() && !(without_columns && (*this)[e].axis == last_axis); };
  const Edge* const cut = std::find_if(node.in, node.in + operands, is_cut);
  if (cut == node.in + operands) return {};
  Split split = (*this)[*cut];
  for (const Edge other : std::span(node.in, operands)) {
    if (is_cut(other) && (*this)[other].axis != split.axis) {
      needs_.gathers = true;
      split.crossing = (*this)[other].argument;
    }
    meetings_.push_back({*cut, other, split.axis, split.axis, true});
  }
  return split;
}

/// A matrix product sums over `first_axis` of one operand and the rows of the other.
Split Splits::contract(const Node& node, int n, int first_axis) {
  Split from_first = (*this)[node.in[0].transposed(first_axis == rows_axis)];
  const Split second = (*this)[node.in[1]];
  const bool left = from_first.axis == last_axis, right = second.axis == rows_axis;
  if (left) meetings_.push_back({node.in[0], node.in[1], first_axis, rows_axis, false});
  if (right) meetings_.push_back({node.in[1], node.in[0], rows_axis, first_axis, false});
  crosses_[n] = left && right;
  needs_.gathers |= from_first.exists() && second.exists() && !crosses_[n];
  if (second.axis == last_axis) from_first.crossing = second.argument;
  return from_first.exists() && !left ? from_first : second.axis == last_axis ? second : Split();
}

// A rank checks its own indices, and the next collective tells the others.
bool Splits::is_only_for_guards(int n) const {
  return std::ranges::none_of(program_.nodes, [n](const Node& node) {
    return std::any_of(node.in, node.in + node.arity, [n](Edge e) { return e.node == n; });
  });
}

bool Splits::has_halos(int pass) const {
  return std::ranges::any_of(program_.steps_of(program_.passes[pass]),
                             [&](const Step& step) { return leaves_block(step.source.node) || overhang(step) > 0; });
}

int Splits::overhang(const Step& step) const {
  const Node& read = program_.nodes[step.source.node];
  if (step.action != Action::load && read.op != Op::address) return 0;
  int rows = 0;
  for (int n = read.op == Op::address ? read.in[0].node : step.source.node; program_.nodes[n].is_view();
       n = program_.nodes[n].in[0].node)
    rows += crosses_[n] ? static_cast<int>(program_.nodes[program_.nodes[n].in[1].node].value) : 0;
  return rows;
}

bool Splits::is_partial(const Step& step, int pass) const {
  const int n = step.source.node;
  if (!step.writes() || !crosses_[n] || program_.nodes[n].trims() ||
      (pass < program_.guard_passes && is_only_for_guards(n)))
    return false;
  return step.accumulates() ||
         (!cut_passes_[pass] && program_.steps_of(program_.passes[pass])[step.in[0]].action != Action::load);
}

// What is made of cut rows and only stored can be combined after its pass. Otherwise the ranks share it within the
// pass.
void Splits::survey_rows(int pass) {
  const std::span<const Step> steps = program_.steps_of(program_.passes[pass]);
  const auto is_unfinished = [&](const Step& step) { return step.combines_columns() && crosses_[step.source.node]; };
  bool goes_on = false, can_share = program_.passes[pass].can_be_split;
  for (const Step& step : steps) {
    for (const int in : std::span(step.in, step.arity))
      goes_on |= is_unfinished(steps[in]) && step.action != Action::store;
    // A user's reduction is known only to the kernel.
    const bool is_known = Mergeable::has(step.function.key) || MergeableReproducibly::has(step.function.key);
    goes_on |= is_unfinished(step) && (step.action == Action::scan || !is_known || step.function.counts || step.bins());
    const Split split = (*this)[step.source];
    const bool has_own_axes = step.accumulates() || step.action == Action::side;
    can_share &= (has_own_axes || !split.exists() || (split.axis == last_axis && step.width != Width::narrow)) &&
                 (!is_unfinished(step) || (is_known && step.spans_row()));
  }
  cut_passes_[pass] = goes_on && can_share;
  needs_.gathers |= goes_on && !can_share;
}

void Splits::survey(const Step& step, int pass) {
  const Node& node = program_.nodes[step.source.node];
  const bool is_shared = cut_passes_[pass] && step.spans_row() && crosses_[step.source.node];
  if (is_shared || is_partial(step, pass)) {
    needs_.combines = true;
    needs_.only_sums &= kind_of(node.type) >= reals && node.function.purpose == Purpose::sum;
    needs_.totals |= is_shared && node.function.counts;
  }
  if (step.action == Action::scalar) needs_.totals |= counts_rows_[step.source.node];
  if (step.action == Action::index && node.op == Op::index) {
    needs_.origins |= (*this)[node.in[1]].seen(node.counted_axes()).exists();
    needs_.totals |= needs_.origins;
  }
}

void Splits::require_alignment(const Shapes& shapes) const {
  for (const Meeting& meeting : meetings_) {
    const Index own = shapes[meeting.cut][meeting.cut_axis], other = shapes[meeting.other][meeting.other_axis];
    const bool is_cut = (*this)[meeting.other].axis == meeting.other_axis;
    if (is_cut ? own == other : other == 1 && meeting.broadcasts) continue;
    const auto described = [&](Edge e) { return shapes.describe({e, max_rank}); };
    throw ShapeError("weft::distributed: " + described(meeting.cut) + " meets " + described(meeting.other) +
                     (is_cut ? ", but this rank holds different numbers of their rows"
                             : " along the distributed rows, so that must be distributed too"));
  }
}

}  // namespace weft::detail
