// Cuts a graph into passes, at compile time.
//
// Most values are computed in the pass that uses them and never reach memory. Four kinds must be stored first: a
// reduction across rows, a computed side matrix, an operation along an axis that is not the pass's last, and what a
// view shows or an address leads to. Each stored value and each result is a task, whose level is the number of stored
// values on its deepest path. Tasks of one level that read the same rows share a pass. What passes of several levels
// need is computed in each, unless it is cheaper to store it. A sample has a short pass of its own, before the
// others of its level.
#pragma once

#include <weft/ops/graph/graph.hpp>
#include <weft/ops/plan/pass_analysis.hpp>
#include <weft/ops/plan/plan.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

namespace weft::detail {

/// Room for all the orders in which passes want the axes of the nodes of `graph`.
constexpr int value_bound(const Graph& graph) {
  int orders = 2;
  for (const Node& node : graph.nodes) {
    if ((node.axes & ~matrix_axes) == 0 && node.layers() == 0) continue;
    for (int i = 0; i < node.arity; ++i) orders += node.in[i].map.is_plain() ? 0 : 2;
  }
  return std::min(orders, 32) * graph.nodes.size;
}

/// Enough room for the steps of any plan of `graph`, up to a size that compilers can evaluate.
constexpr int step_bound(const Graph& graph) {
  int tasks = graph.writes.size;
  for (const Node& node : graph.nodes)
    tasks += node.op == Op::product ? 2 : node.op >= Op::reduce || node.op == Op::address ? 1 : 0;
  return std::min((graph.guards.size > 0 ? 2 : 1) * tasks * (value_bound(graph) + 1), 16384);
}

template <int Nodes, int MaxValues, int MaxSteps>
class Planner {
 public:
  static constexpr int max_tasks = Nodes + Graph::max_writes;

  List<Step, MaxSteps> steps;
  List<Pass, 2 * max_tasks> passes;
  int guard_passes = 0;

  /// `keep_costly` asks for costly values that several sweeps need to be kept in scratch, not computed again.
  constexpr Planner(const Graph& graph, bool keep_costly)
      : nodes_(graph.nodes.items), keep_costly_(keep_costly), is_rare_(graph.folds) {
    for (int n = 0; n < Nodes; ++n) survey(n), about_[n].is_elementwise = graph.is_elementwise(n);
    for (const Guard& guard : graph.guards) {
      need_stored(guard.least.node);
      need_stored(guard.greatest.node);
    }
    plan_tasks();
    guard_passes = passes.size;
    for (int r = 0; r < graph.writes.size; ++r) add_task(written_for(nodes_, graph.writes[r].edge).node, r);
    plan_tasks();
  }

 private:
  static constexpr int never = 1 << 30;

  struct Task {
    int node = 0, result = -1, level = 0;
    bool accumulates = false;
    int leader = 0;  // the task that stands for its pass
    // Of a leader: the layers of its pass, and whether that only stores element-wise values, and so could have any.
    AxisSet layers = 0;
    bool is_plain = false;
  };

  struct About {
    int level = 0;               // of the pass that would store the node
    int ready[max_rank + 1]{};   // the first level whose pass can use it, for one more than the axis that it has last
    std::uint64_t matrices = 0;  // a bit for each of those in memory that computing it reads
    bool multiplies = false;     // and whether that takes a matrix product, or a sweep of sparse entries
    AxisSet loaded_along = 0;    // the axes of its rows on which a pass loads it, although it could compute it
    bool is_elementwise = false, has_task = false;
    int first_level = never;  // that computes it
    bool is_kept = false;     // by that level, for the later ones
    int first_value = -1;
  };

  /// A node with its axes in the order of some pass.
  struct Value {
    Edge edge;
    int next = -1;            // of the same node
    int walk = 0;             // the last that reached it
    int step = 0;             // in the pass being emitted
    int reader = -1, of = 0;  // a task that reads it, of the level being grouped if `of` says so
  };

  constexpr void plan_tasks() {
    int top = 0;
    for (const Task& task : tasks_) top = std::max(top, task.level);
    // A task can only call for tasks of lower levels.
    for (int level = top; level >= 0 && (top > 0 || has_samples_); --level)
      for_each_task(level, &Planner::find_operands);
    for (int level = top; level > 0; --level) for_each_task(level, &Planner::weigh);
    for (int level = 0; level <= top; ++level) {
      ++grouping_;
      rowless_ = -1;
      for_each_task(level, &Planner::group);
      for_each_task(level, &Planner::emit_if<true>);
      for_each_task(level, &Planner::emit_if<false>);
    }
    for (int n = 0; n < Nodes && tasks_.size > 0; ++n)
      about_[n].has_task = about_[n].is_kept = false, about_[n].first_level = never;
    tasks_.size = 0;
  }

  constexpr void for_each_task(int level, void (Planner::*work)(int)) {
    for (int t = 0; t < tasks_.size; ++t) {
      if (tasks_[t].level == level) (this->*work)(t);
    }
  }

  /// Whether a pass that has that axis of the node last has the node's own rows.
  static constexpr bool has_own_rows(const Node& node, int column) {
    return column == (node.has_cols() ? last_axis : no_axis);
  }

  constexpr bool must_load(int n, int column) const {
    const Node& node = nodes_[n];
    if (column != no_axis && contains(about_[n].loaded_along, column)) return true;
    if (node.op == Op::expand) return column == no_axis;  // A sparse matrix can be read by columns too.
    return node.is_in_memory() || (node.works_along_rows() && !has_own_rows(node, column));
  }

  constexpr bool is_loaded(Edge e, int level) const {
    const About& about = about_[e.node];
    return must_load(e.node, e.map[last_axis]) || (about.is_kept && level > about.first_level);
  }

  static constexpr bool takes_rows(const Node& node) { return node.op != Op::expand && node.works_along_rows(); }

  /// Operand `i` of `e`, in the pass that computes `e`.
  constexpr Edge operand(Edge e, int i) const {
    const Node& node = nodes_[e.node];
    return node.in[i].seen(takes_rows(node) ? e.map.with(last_axis, last_axis) : e.map);
  }

  /// How many of its operands the pass that computes a node has row by row.
  static constexpr int streamed_operands(const Node& node) {
    if (node.op == Op::scatter) return node.arity - 1;
    return node.is_known_to_host() ? 0 : node.op == Op::product || node.op == Op::slice ? 1 : node.arity;
  }

  /// The operand that must lie in memory, or -1.
  static constexpr int read_whole(const Node& node) {
    return node.op == Op::product ? node.in[1].node : node.op == Op::address ? node.in[0].node : -1;
  }

  /// The node that must lie in memory for node `n` to be loaded.
  constexpr int stored_for(int n) const {
    n = viewed_by(nodes_, n);
    return nodes_[n].op == Op::fold ? nodes_[n].in[0].node : n;
  }

  constexpr int level_once_stored(int n) const {
    n = stored_for(n);
    return nodes_[n].op == Op::array ? 0 : about_[n].level + (nodes_[n].function.samples ? 0 : 1);
  }

  /// The first level that could compute the node with that axis last.
  constexpr int level_along(const Node& node, int column) const {
    int level = read_whole(node) >= 0 ? level_once_stored(read_whole(node)) : 0;
    for (int i = 0; i < streamed_operands(node); ++i)
      level = std::max(level, about_[node.in[i].node].ready[column == no_axis ? 0 : node.in[i].map[column] + 1]);
    return level;
  }

  /// Whether node `n` follows from whole rows, and is broadcast along them again, as the strength of a force is. A pass
  /// along another axis must load something for it anyway, and would work it out again for each of those columns.
  constexpr bool is_spread_along_rows(int n) const {
    const Node& node = nodes_[n];
    if (!node.needs_whole_rows || node.has_cols() || !node.is_elementwise() || std::popcount(node.axes) < 2 ||
        node.function.purpose == Purpose::several)
      return false;
    return std::any_of(nodes_ + n + 1, nodes_ + Nodes, [n](const Node& user) {
      return user.is_elementwise() && user.has_cols() &&
             std::any_of(user.in, user.in + user.arity, [n](Edge e) { return e.node == n; });
    });
  }

  constexpr void survey(int n) {
    const Node& node = nodes_[n];
    About& about = about_[n];
    about.level = level_along(node, last_axis);
    has_samples_ |= node.function.samples;
    const bool is_spread = is_spread_along_rows(n);
    for (int column = no_axis; column <= last_axis; ++column) {
      if (column != no_axis && !contains(node.axes, column)) continue;
      if (is_spread && column != no_axis && level_along(node, column) > about.level) about.loaded_along |= only(column);
      about.ready[column + 1] = must_load(n, column) ? level_once_stored(n)
                                : takes_rows(node)   ? about.level
                                                     : level_along(node, column);
    }
    if (node.is_in_memory() || node.op == Op::address) {
      const int read = viewed_by(nodes_, node.op == Op::address ? node.in[0].node : n);
      if (node.has_cols() && node.axes != the_columns) about.matrices = std::uint64_t{1} << read % 64;
      return;
    }
    const Purpose purpose = node.function.purpose;
    about.multiplies = node.op == Op::product || purpose == Purpose::product_term || purpose == Purpose::where_stored;
    for (int i = 0; i < streamed_operands(node); ++i) {
      const Edge in = node.in[i];
      if (must_load(in.node, in.map[last_axis]) && !nodes_[in.node].is_in_memory()) continue;
      about.matrices |= about_[in.node].matrices;
      about.multiplies |= about_[in.node].multiplies;
    }
  }

  /// A reduction that is returned twice is copied from where it is first stored.
  constexpr void add_task(int n, int result) {
    const bool accumulates = nodes_[n].crosses_rows() && !about_[n].has_task;
    const int level = accumulates ? about_[n].level : about_[n].ready[nodes_[n].has_cols() ? last_axis + 1 : 0];
    const Node& node = nodes_[n];
    tasks_.push({n, result, level, accumulates, tasks_.size, accumulates ? node.layers() : 0,
                 !accumulates && node.has_cols() && about_[n].is_elementwise});
    about_[n].has_task = true;
  }

  constexpr void need_stored(int n) {
    n = stored_for(n);
    if (nodes_[n].op != Op::array && !about_[n].has_task) add_task(n, -1);
  }

  constexpr Value& value_of(Edge e) {
    int& first = about_[e.node].first_value;
    for (int v = first; v >= 0; v = values_[v].next) {
      if (values_[v].edge.map == e.map) return values_[v];
    }
    return values_[first = values_.push({e, first})];
  }

  /// Calls `visit(edge, is_loaded)` for all that the task's pass loads or computes, users first, and marks them with
  /// the current walk. It leaves out the operands of a value for which `visit` gives false.
  template <class Visit>
  constexpr void walk(int t, Visit visit) {
    const Task task = tasks_[t];
    for (int i = 0; task.accumulates && i < streamed_operands(nodes_[task.node]); ++i)
      value_of(nodes_[task.node].in[i]).walk = walk_;
    if (!task.accumulates) value_of(own(nodes_, task.node)).walk = walk_;
    for (int n = task.node; n >= 0; --n) {
      for (int v = about_[n].first_value; v >= 0; v = values_[v].next) {
        if (values_[v].walk != walk_) continue;
        const Edge e = values_[v].edge;
        const bool loaded = is_loaded(e, task.level);
        if (!visit(e, loaded) || loaded) continue;
        for (int i = 0; i < streamed_operands(nodes_[n]); ++i) value_of(operand(e, i)).walk = walk_;
      }
    }
  }

  constexpr void find_operands(int t) {
    ++walk_;
    walk(t, [&](Edge e, bool loaded) {
      const Node& node = nodes_[e.node];
      if (loaded) need_stored(e.node);
      if (!loaded && read_whole(node) >= 0) need_stored(read_whole(node));
      if (!loaded && has_own_rows(node, e.map[last_axis]))
        about_[e.node].first_level = std::min(about_[e.node].first_level, tasks_[t].level);
      return true;
    });
  }

  /// Has an earlier pass store what it made of whole rows, if the task would otherwise multiply again, or read a matrix
  /// only for that. Sweeping a row that it reads anyway costs less than the memory would.
  constexpr void weigh(int t) {
    const auto is_candidate = [&](Edge e) {
      const Node& node = nodes_[e.node];
      return about_[e.node].first_level < tasks_[t].level && node.function.purpose != Purpose::several &&
             has_own_rows(node, e.map[last_axis]) &&
             (node.op == Op::product || (!node.has_cols() && about_[e.node].matrices != 0));
    };
    std::uint64_t read_anyway = 0;
    ++walk_;
    walk(t, [&](Edge e, bool loaded) {
      if (loaded && nodes_[e.node].is_in_memory()) read_anyway |= about_[e.node].matrices;
      return !is_candidate(e);
    });
    ++walk_;
    walk(t, [&](Edge e, bool loaded) {
      About& about = about_[e.node];
      if (loaded || !is_candidate(e)) return true;
      if (!about.multiplies && (about.matrices & ~read_anyway) == 0) return false;
      about.is_kept = true;
      if (!about.has_task) tasks_.push({e.node, -1, about.first_level, false, tasks_.size});
      about.has_task = true;
      return false;
    });
  }

  /// The value whose rows `e` has, or some columns of them.
  constexpr Edge with_rows_of(Edge e) const {
    const Node& node = nodes_[e.node];
    if (node.op == Op::address) return with_rows_of(node.in[0].seen(e.map));
    const bool cuts_rows = node.op == Op::window && node.over == the_columns && has_own_rows(node, e.map[last_axis]);
    return cuts_rows ? with_rows_of(node.in[0].seen(e.map.with(last_axis, last_axis))) : e;
  }

  constexpr void group(int t) {
    if (nodes_[tasks_[t].node].function.samples) return;
    bool any_rows = false;
    ++walk_;
    walk(t, [&](Edge e, bool) {
      if (!e.has_rows()) return true;
      Value& value = value_of(with_rows_of(e));
      if (std::exchange(value.of, grouping_) != grouping_) value.reader = t;
      join(t, value.reader);
      return any_rows = true;
    });
    if (!any_rows) join(t, rowless_ = rowless_ < 0 ? t : rowless_);
  }

  constexpr void join(int t, int other) {
    const int from = tasks_[t].leader, to = tasks_[other].leader;
    const Task one = tasks_[from];
    Task& both = tasks_[to];
    if (from == to || (one.layers != both.layers && !one.is_plain && !both.is_plain)) return;
    both.layers |= one.layers;
    both.is_plain &= one.is_plain;
    for (Task& task : tasks_) task.leader = task.leader == from ? to : task.leader;
  }

  template <bool Samples>
  constexpr void emit_if(int t) {
    if (tasks_[t].leader == t && nodes_[tasks_[t].node].function.samples == Samples) emit_pass(t);
  }

  // Values come first, then accumulations, then stores, so that an input is overwritten as late as possible.
  constexpr void emit_pass(int leader) {
    first_step_ = steps.size;
    ++walk_;
    for (int t = 0; t < tasks_.size; ++t) {
      if (tasks_[t].leader == leader) walk(t, [](Edge, bool) { return true; });
    }
    for (int n = 0; n < Nodes; ++n) {
      for (int v = about_[n].first_value; v >= 0; v = values_[v].next) {
        if (values_[v].walk == walk_) values_[v].step = emit_value(values_[v].edge, tasks_[leader].level);
      }
    }
    for (const bool accumulates : {true, false}) {
      for (const Task& task : tasks_) {
        if (task.leader == leader && task.accumulates == accumulates) emit_task(task);
      }
    }
    Pass pass = analyse_pass(std::span<Step>(steps.items).subspan(first_step_, steps.size - first_step_), keep_costly_,
                             is_rare_);
    pass.first_step = first_step_;
    passes.push(pass);
  }

  constexpr int emit(const Step& step) { return steps.push(step) - first_step_; }

  constexpr Step step_for(Edge e, Action action) const {
    return {.action = action, .type = nodes_[e.node].type, .source = e, .sparse = nodes_[e.node].sparse};
  }

  constexpr int emit_value(Edge e, int level) {
    if (is_loaded(e, level)) return emit(step_for(e, Action::load));
    const Node& node = nodes_[e.node];
    Step step = step_for(e, action_of(node));
    step.function = node.function;
    if (node.op == Op::literal || node.op == Op::recurrence) step.bits = node.value;
    for (int i = 0; i < streamed_operands(node); ++i) step.in[step.arity++] = value_of(operand(e, i)).step;
    if (node.op == Op::product) step.in[step.arity++] = emit(step_for(node.in[1], Action::side));
    return emit(step);
  }

  constexpr void emit_task(const Task& task) {
    const Node& node = nodes_[task.node];
    Step step = step_for(own(nodes_, task.node), task.accumulates ? action_of(node) : Action::store);
    step.sparse = false;
    step.result = task.result;
    if (task.accumulates) step.function = node.function, step.bits = node.layers() != 0;
    for (int i = 0; i < (task.accumulates ? streamed_operands(node) : 1); ++i)
      step.in[step.arity++] = value_of(task.accumulates ? node.in[i] : step.source).step;
    emit(step);
  }

  static constexpr Action action_of(const Node& node) {
    switch (node.op) {  // clang-format off
      case Op::literal: return Action::literal;
      case Op::index: case Op::address: return Action::index;
      case Op::convert: return Action::convert;
      case Op::map: return Action::map;
      case Op::expand: return Action::expand;
      case Op::reduce: return !node.crosses_rows() ? Action::reduce : node.has_cols() ? Action::across : Action::total;
      case Op::product: return Action::product;
      case Op::outer: return Action::outer;
      case Op::scatter: return Action::scatter;
      case Op::scan: return Action::scan;
      case Op::recurrence: return Action::recurrence;
      case Op::slice: return Action::slice;
      case Op::join: return Action::join;
      case Op::take: return Action::take;
      default: return node.is_in_memory() ? Action::load : Action::scalar;
    }  // clang-format on
  }

  const Node* nodes_;
  bool keep_costly_, is_rare_, has_samples_ = false;
  About about_[Nodes]{};
  List<Value, MaxValues> values_;
  List<Task, max_tasks> tasks_;
  int walk_ = 0, grouping_ = 0;
  int rowless_ = -1;  // a task of the level being grouped that has only one row
  int first_step_ = 0;
};

}  // namespace weft::detail
