// The schedule for a pass that reads sparse rows: the streaming kernel, with the rows shared out by their entries.
#pragma once

#include <weft/ops/schedules/streaming/schedule.hpp>

#include <span>
#include <string>

namespace weft::detail {

/// The program as it is, or if its sums across sparse rows would not fit on chip, its form that goes by columns.
const Executable& choose_way(const Executable& executable, std::span<const Argument> arguments, const Stream& stream);

class SparseSchedule : public Sweeping {
 public:
  static std::optional<Choice> fits(const BoundPass& pass, const Choice&) {
    return pass.facts.sparse ? std::optional(streaming_choice(pass)) : std::nullopt;
  }
  void plan(BoundPass& pass, const Choice& choice);

  /// On a GPU, a second launch with larger groups takes the long rows.
  void run(const BoundPass& pass) const;

  /// It ends with a line for each way in which the pass reads a matrix.
  std::string describe(const BoundPass& pass) const;

 private:
  /// Binds them, unless the call is dry, and finds how to share the rows.
  void bind_matrices(BoundPass& pass);
  Grid choose_grid(const BoundPass& pass) const;

  Index entries_ = 0;
  Index lines_ = 0;  // the bytes of the partial results of sums across the entries
};

}  // namespace weft::detail
