// A plan: the passes of a program, each a list of steps that is run for every row.
#pragma once

#include <weft/ops/graph/node.hpp>

#include <cstdint>
#include <span>

namespace weft::detail {

enum class Action : std::uint8_t {
  // These give a value.
  load,     // the row of an argument, or of a value that an earlier pass stored
  index,    // like load, but the element's offset or address is itself the value
  scalar,   // a number that the host knows
  literal,  // a number known at compile time
  side,     // the whole of a side matrix, for a product
  convert,
  map,
  expand,   // the row of the sparse in[0], with its zeros
  reduce,   // in[0] reduced along the row, from the identity in[1] if there is one
  product,  // the row in[0] times the side matrix in[1]
  scan,     // these five are as in Op
  recurrence,
  slice,
  join,
  take,
  // These add the row to the group's private partial result, which is merged with the others' after the pass.
  total,  // one for all rows, or for each layer of them
  across,
  outer,
  scatter,  // whose partial results several groups may share
  // This writes the row.
  store,
};

/// How many values a step has in each row: one, one for each column of the data, or one for each of a side matrix's.
enum class Width : std::uint8_t { one, wide, narrow };

/// Whether such a step loads or stores several values for each row.
constexpr bool moves_row(Action action, Width width, bool by_row) {
  return width != Width::one && (action == Action::store || (action == Action::load && by_row));
}

/// Whether such a step sums the columns of the data across the rows.
constexpr bool sums_wide_across(Action action, Width width) { return action == Action::across && width == Width::wide; }

/// The first step of a recurrence, its `leader`, gives all the carries. `of_node` is the value of the step's node.
constexpr std::uint64_t carry_bits(std::uint64_t of_node, int leader) {
  return of_node + static_cast<std::uint64_t>(leader) * 2 * backwards;
}

/// Steps name each other by their position in the pass.
struct Step {
  Action action{};
  Type type{};
  Width width{};              // of a step that gives no value: that of in[0]
  bool folds_narrow = false;  // it reduces a narrow value
  bool by_row = false;        // false if it can be worked out once for all rows
  FunctionFacts function{};   // the cost grows by that of the operands that are computed with it
  std::uint64_t bits = 0;     // of a literal; where a functor's state is; 1 for a total in layers; or carry_bits()
  int arity = 0;
  int in[max_arity]{};
  Edge source;      // the value in the graph, with its axes in the pass's order
  int result = -1;  // the number of the program's Write that this step is, if any

  bool sparse = false;  // it loads a sparse argument, or computes from the entries of one
  int pattern = -1;     // the sparse load whose entries it visits; such a load names itself

  int only_if = -1;  // the step whose truth in a row is all that makes this one needed there

  bool kept = false;        // whether a streaming schedule holds the row's values in scratch
  bool prefetches = false;  // whether its sweep is the longest of the pass
  int reducer =
      -1;  // a step that is done in its sweep: the reduction of a kept value, or the store of a scan or a recurrence
  int last_read = -1;  // the last step for which a streaming schedule may compute this one
  int round = 0;       // the rounds of partial results that it waits for if its row is split; its own counts too
  int slot = -1;       // the position of its run-time Binding, if it has one

  constexpr bool computes() const { return action == Action::convert || action == Action::map; }
  constexpr bool moves_columns() const { return action >= Action::scan && action <= Action::take; }
  /// Whether one sweep gives it all its operands.
  constexpr bool sweeps_all() const { return computes() || action == Action::recurrence || action == Action::scatter; }
  constexpr bool combines_columns() const { return action >= Action::reduce && action <= Action::scan; }
  /// Whether it would need other segments of a split row.
  constexpr bool spans_row() const {
    return action == Action::product || (combines_columns() && width != Width::narrow && !folds_narrow);
  }
  /// Whether it can work on a segment of a row, given the partial results of the others.
  constexpr bool can_be_split() const {
    return !sparse && action != Action::expand && action != Action::scatter &&
           (action <= Action::scan || writes() || picks_one());
  }
  constexpr bool has_layers() const { return action == Action::total && bits != 0; }
  constexpr bool picks_one() const { return action == Action::take && width == Width::one; }
  constexpr bool moves_row() const { return detail::moves_row(action, width, by_row); }
  constexpr bool multiplies() const { return action == Action::product || action == Action::outer; }
  constexpr bool has_strides() const {
    return action == Action::load || action == Action::index || action == Action::store;
  }
  constexpr bool accumulates() const { return action >= Action::total && action <= Action::scatter; }
  constexpr bool sums_entries_across() const { return accumulates() && pattern >= 0; }
  constexpr bool sums_wide_across() const { return detail::sums_wide_across(action, width); }
  constexpr bool writes() const { return action >= Action::total; }
  constexpr bool reads_memory() const { return action == Action::load || action == Action::side; }
  constexpr bool bins() const { return function.purpose == Purpose::binned_sum; }
  /// Whether its partial results are BinnedLines.
  constexpr bool bins_lines() const {
    return bins() && pattern < 0 && (action == Action::across || action == Action::outer);
  }
  /// Of a step that reduces.
  constexpr Type state_type() const { return bins() ? Type::binned : long_type(type); }
  constexpr int state_bytes() const { return size_of(state_type()); }
};

struct Pass {
  int first_step = 0, steps = 0, slots = 0;
  bool accumulates = false;        // it has partial results to merge
  bool has_partial_lines = false;  // and some are more than one number
  bool sums_columns = false;       // some take in wide values, or have layers
  bool has_narrow = false, has_complex = false;
  bool multiplies = false, multiplies_floats = false;
  bool scans = false, recurs = false, shifts = false;
  bool bins = false;            // it has binned sums
  bool fetches = false;         // by addresses, in each column
  bool has_rare_steps = false;  // which only rows in doubt take
  bool rereads = false;         // rows on outer axes load what others load too
  bool is_one_sweep = false;    // it only reduces rows, all at once, and works out what follows from that
  bool has_rows = false;        // its values are not all vectors
  bool can_be_split = true;
  bool runs_on = false;         // it scans or reduces, and one sweep of each row in order can do it all
  bool keeps_to_rows = true;    // it needs only its own dense rows, in place, and its products are of reals
  bool sparse = false;          // some step reads a sparse argument
  bool two_widths = true;       // wide and narrow tell its widths apart, so that it can live in registers
  bool is_long = false;         // it computes so much that its code is not worth unrolling
  bool is_element_wise = true;  // but for totals, and it fetches nothing: it does the same on any part of a row
  bool foldable =
      true;  // it is element-wise but for totals, and broadcasts no array, so rows can be recut to any length
  bool only_streams = false;  // it has a step that is not for registers

  AxisSet layers = 0;  // the axes of the rows that its totals keep
  int outer_axes = 0;  // those that its values have before the last two
  int reads = 0;       // the loads and fetches of each column
  int outer_products = 0;
  int joint_stores = 0;                 // the last steps, if they are several stores that can share a sweep
  int cost = 0;                         // of each wide column
  int rounds = 0;                       // the most of any step
  int functor_size = 0;                 // the bytes of all functors with state
  int widest = 4;                       // the bytes of the largest element among its wide values
  int widest_moved = 1;                 // and among the rows that it loads and stores
  int wide_words = 0;                   // the 32-bit registers that one wide column needs at once
  int side_words = 0, outer_words = 0;  // and those for one pair of a wide and a narrow column

  /// Its rows are worked on as floats, but eight of their elements make one access of a GPU.
  constexpr bool moves_short_floats() const { return widest == 4 && widest_moved <= 2 && !multiplies && !sparse; }
  /// Only the streaming kernel has binned sums beside products, scans or layers.
  constexpr bool bins_plainly() const { return bins && !multiplies && !scans && layers == 0; }
  constexpr bool is_stencil() const { return shifts && foldable && !has_partial_lines; }
  /// As with a scale for each channel of some images, a load that has columns may get only one when axes are merged.
  constexpr bool may_repeat_loads() const { return is_element_wise && outer_axes > 0 && !foldable; }
};

inline constexpr int functor_alignment = 16;

/// A traced and planned program, as the run-time code sees it.
struct Program {
  std::span<const Node> nodes;
  std::span<const Check> checks;
  std::span<const Guard> guards;
  std::span<const Term> results;
  std::span<const Write> writes;
  std::span<const Step> steps;
  std::span<const Pass> passes;
  int guard_passes = 0;  // the first passes, which compute only what the guards need

  constexpr std::span<const Step> steps_of(const Pass& pass) const {
    return steps.subspan(pass.first_step, pass.steps);
  }
};

}  // namespace weft::detail
