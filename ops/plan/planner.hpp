// Cuts a graph into passes, at compile time.
//
// Most values are computed in the pass that uses them and never reach memory. Four kinds must be stored first: a
// reduction across rows, a computed side matrix, an operation on whole rows that is wanted flipped, and what a view
// shows. Each stored value and each result is a task, whose level is the number of stored values on its deepest path.
// Tasks of one level that read the same rows share a pass.
#pragma once

#include <weft/ops/graph/graph.hpp>
#include <weft/ops/plan/pass_analysis.hpp>
#include <weft/ops/plan/plan.hpp>

#include <algorithm>

namespace weft::detail {

/// Enough room for the steps of any plan of `graph`, up to a size that compilers can evaluate.
constexpr int step_bound(const Graph& graph) {
  int tasks = graph.results.size;
  for (const Node& node : graph.nodes) tasks += node.op == Op::product ? 2 : node.op >= Op::along ? 1 : 0;
  return std::min((graph.guards.size > 0 ? 2 : 1) * tasks * (2 * graph.nodes.size + 1), 4096);
}

template <int Nodes, int MaxSteps>
class Planner {
 public:
  static constexpr int max_tasks = Nodes + Graph::max_results;

  List<Step, MaxSteps> steps;
  List<Pass, 2 * max_tasks> passes;
  int guard_passes = 0;

  /// `keep_costly` asks for costly values that several sweeps need to be kept in scratch, not computed again.
  constexpr Planner(const Graph& graph, bool keep_costly) {
    for (int n = 0; n < Nodes; ++n) nodes_[n] = graph.nodes[n];
    for (int n = 0; n < Nodes; ++n) assign_levels(n);
    for (const Guard& guard : graph.guards) {
      need_stored(guard.least);
      need_stored(guard.greatest);
    }
    plan_tasks(keep_costly);
    guard_passes = passes.size;
    for (int r = 0; r < graph.results.size; ++r) add_task(written_for(nodes_, graph.results[r].edge), r);
    plan_tasks(keep_costly);
  }

 private:
  struct Task {
    int node = 0, result = -1, level = 0;
    bool accumulates = false;
    int leader = 0;  // the task that stands for its pass
  };

  /// A value for each node in each orientation.
  template <class T>
  struct ByEdge {
    T items[Nodes][2]{};
    constexpr T& operator[](Edge e) { return items[e.node][e.flipped]; }
  };

  constexpr void plan_tasks(bool keep_costly) {
    int top = 0;
    for (const Task& task : tasks_) top = std::max(top, task.level);
    // A task can only call for tasks of lower levels.
    for (int level = top; level >= 0; --level) group_tasks(level);
    for (int level = 0; level <= top; ++level) {
      for (int t = 0; t < tasks_.size; ++t) {
        if (tasks_[t].level == level && tasks_[t].leader == t) emit_pass(t, keep_costly);
      }
    }
    tasks_.size = 0;
  }

  constexpr bool has_rows(Edge e) const { return e.flipped ? nodes_[e.node].cols : nodes_[e.node].rows; }

  /// Operand `i` of `e`, in the orientation in which `e` is wanted.
  constexpr Edge operand(Edge e, int i) const {
    const Edge in = nodes_[e.node].in[i];
    return in.flip(e.flipped && (has_rows(in) || has_rows(in.flip())));
  }

  constexpr bool comes_from_memory(Edge e) const {
    const Node& node = nodes_[e.node];
    return node.op == Op::array || node.is_view() || node.crosses_rows() || (e.flipped && node.op >= Op::along);
  }

  /// The value whose rows `e` has, or some columns of them.
  constexpr Edge with_rows_of(Edge e) const {
    return nodes_[e.node].op == Op::window && !e.flipped ? with_rows_of(nodes_[e.node].in[0]) : e;
  }

  /// How many operands of `e` the pass that uses `e` computes row by row.
  constexpr int streamed_operands(Edge e) const {
    const Node& node = nodes_[e.node];
    if (comes_from_memory(e) || node.reads_only_shape()) return 0;
    return node.op == Op::product || node.op == Op::slice ? 1 : node.arity;
  }

  constexpr int level_once_stored(Edge e) const {
    const int n = viewed_by(nodes_, e).node;
    return nodes_[n].op == Op::array ? 0 : level_[n] + 1;
  }

  constexpr void assign_levels(int n) {
    const Node& node = nodes_[n];
    for (const bool flipped : {false, true}) {
      const Edge e{n, flipped};
      int level = 0;
      for (int i = 0; i < node.arity && !node.reads_only_shape(); ++i) {
        const bool side = node.op == Op::product && i == 1;
        level = std::max(level, side ? level_once_stored(node.in[i]) : ready_[operand(e, i)]);
      }
      if (!flipped) level_[n] = level;
      ready_[e] = comes_from_memory(e) ? level_once_stored(e) : level;
    }
  }

  constexpr bool has_task(int n) const {
    return std::any_of(tasks_.begin(), tasks_.end(), [n](const Task& task) { return task.node == n; });
  }

  /// A reduction that is returned twice is copied from where it is first stored.
  constexpr void add_task(int n, int result) {
    const bool accumulates = nodes_[n].crosses_rows() && !has_task(n);
    const int level = accumulates ? level_[n] : ready_[Edge{n}];
    tasks_.push({n, result, level, accumulates, tasks_.size});
  }

  constexpr void need_stored(Edge e) {
    const int n = viewed_by(nodes_, e).node;
    if (nodes_[n].op != Op::array && !has_task(n)) add_task(n, -1);
  }

  /// Marks all that the task's pass must load or compute.
  constexpr void mark(const Task& task, ByEdge<bool>& used) const {
    for (int i = 0; task.accumulates && i < nodes_[task.node].arity; ++i) used[nodes_[task.node].in[i]] = true;
    if (!task.accumulates) used[Edge{task.node}] = true;
    for (int n = task.node; n >= 0; --n) {
      for (const Edge e : {Edge{n, false}, Edge{n, true}}) {
        for (int i = 0; used[e] && i < streamed_operands(e); ++i) used[operand(e, i)] = true;
      }
    }
  }

  constexpr void group_tasks(int level) {
    ByEdge<int> reader;  // 1 + a task that reads this
    int rowless = 0;     // likewise for tasks that have only one row
    for (int t = 0; t < tasks_.size; ++t) {
      if (tasks_[t].level != level) continue;
      ByEdge<bool> used;
      mark(tasks_[t], used);
      bool any_rows = false;
      for (int i = 0; i < 2 * Nodes; ++i) {
        const Edge e{i / 2, i % 2 == 1};
        if (!used[e]) continue;
        if (comes_from_memory(e)) {
          need_stored(e);
        } else if (nodes_[e.node].op == Op::product) {
          need_stored(nodes_[e.node].in[1]);
        }
        if (has_rows(e)) join(t, reader[with_rows_of(e)]);
        any_rows |= has_rows(e);
      }
      if (!any_rows) join(t, rowless);
    }
  }

  constexpr void join(int t, int& reader) {
    if (reader == 0) reader = t + 1;
    const int from = tasks_[t].leader, to = tasks_[reader - 1].leader;
    for (Task& task : tasks_) task.leader = task.leader == from ? to : task.leader;
  }

  // Values come first, then accumulations, then stores, so that an input is overwritten as late as possible.
  constexpr void emit_pass(int leader, bool keep_costly) {
    first_step_ = steps.size;
    ByEdge<bool> used;
    for (const Task& task : tasks_) {
      if (task.leader == leader) mark(task, used);
    }
    for (int i = 0; i < 2 * Nodes; ++i) {
      const Edge e{i / 2, i % 2 == 1};
      if (used[e]) step_of_[e] = emit_value(e);
    }
    for (const bool accumulates : {true, false}) {
      for (const Task& task : tasks_) {
        if (task.leader == leader && task.accumulates == accumulates) emit_task(task);
      }
    }
    Pass pass = analyse_pass(std::span<Step>(steps.items).subspan(first_step_, steps.size - first_step_), keep_costly);
    pass.first_step = first_step_;
    passes.push(pass);
  }

  constexpr int emit(const Step& step) { return steps.push(step) - first_step_; }

  constexpr Step step_like(Edge e, Action action) const {
    return {.action = action,
            .type = nodes_[e.node].type,
            .width = has_rows(e.flip()) ? Width::wide : Width::one,
            .by_row = has_rows(e),
            .stacked = nodes_[e.node].stacked,
            .source = e,
            .sparse = nodes_[e.node].sparse};
  }

  constexpr int emit_value(Edge e) {
    if (comes_from_memory(e)) return emit(step_like(e, Action::load));
    const Node& node = nodes_[e.node];
    Step step = step_like(e, action_of(node.op));
    step.function = node.function;
    step.cost = node.cost;
    step.foreign = node.foreign;
    if (node.op == Op::literal) step.bits = node.value;
    for (int i = 0; i < streamed_operands(e); ++i) step.in[step.arity++] = step_of_[operand(e, i)];
    if (node.op == Op::product) {
      const Node& side = nodes_[node.in[1].node];
      step.in[step.arity++] =
          emit({.action = Action::side, .type = side.type, .source = node.in[1], .sparse = side.sparse});
    }
    return emit(step);
  }

  constexpr void emit_task(const Task& task) {
    const Node& node = nodes_[task.node];
    Step step = step_like(task.accumulates ? node.in[0] : Edge{task.node}, Action::store);
    if (task.accumulates) {
      step.action = action_of(node.op);
      step.function = node.function;
      for (int i = 0; i < node.arity; ++i) step.in[step.arity++] = step_of_[node.in[i]];
    } else {
      step.in[step.arity++] = step_of_[step.source];
    }
    step.source = Edge{task.node};
    step.result = task.result;
    emit(step);
  }

  static constexpr Action action_of(Op op) {
    constexpr Action in_order_of_op[] = {
        Action::load,  Action::scalar, Action::literal, Action::index,  Action::scalar, Action::convert,
        Action::map,   Action::expand, Action::reduce,  Action::across, Action::total,  Action::product,
        Action::outer, Action::scan,   Action::slice,   Action::join,   Action::take};
    return in_order_of_op[static_cast<int>(op)];
  }

  Node nodes_[Nodes]{};
  int level_[Nodes]{};   // the level of the pass that would store the node
  ByEdge<int> ready_;    // the first level whose pass can use it
  ByEdge<int> step_of_;  // its step in the pass being emitted
  List<Task, max_tasks> tasks_;
  int first_step_ = 0;
};

}  // namespace weft::detail
