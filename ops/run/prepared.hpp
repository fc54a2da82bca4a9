// All the memory and launches of a call.
#pragma once

#include <weft/ops/bind/arena.hpp>
#include <weft/ops/bind/places.hpp>
#include <weft/ops/run/fold.hpp>
#include <weft/ops/run/launch.hpp>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace weft::detail {

/// The shape and strides of a new array for result `r`, in the layout of the first argument that has one.
Array new_result(const Program& program, const Shapes& shapes, std::span<const Argument> arguments, int r, int rank);

class Prepared {
 public:
  /// Finds a place for every value, and keeps references to all its arguments. A `dry` call takes no memory.
  Prepared(const Executable& executable, const Stream& stream, std::span<const Argument> arguments,
           const Shapes& shapes, std::span<const Array> outputs, bool dry);

  /// Binds the passes to `places`, but for those that an AfterPass is to run.
  void add_launches(const std::function<bool(int pass)>& is_left_out = {});

  /// The number, in the program, of the first pass that runs.
  int first_pass() const { return first_pass_; }

  using AfterPass = std::function<void(int pass)>;

  /// Makes the access calls for the arguments, and checks the indices in them.
  void start(const AfterPass& after_pass = {}) const;

  /// Makes those for the outputs, with that intent, and queues the other passes.
  void finish(Intent intent, const AfterPass& after_pass = {}) const;

  std::string explain() const;

  Arena arena;
  Places places;

 private:
  static constexpr int after_all = -1;

  void place_arguments();
  void place_views(bool of_arguments);
  void place_stored_values();
  void run_passes(int first, int end, const AfterPass& after_pass) const;
  void run_folds(int pass) const;

  const Executable& executable_;
  const Program& program_;
  const Stream& stream_;
  std::span<const Array> outputs_;
  int first_pass_;
  std::vector<std::optional<Launch>> launches_;
  std::vector<std::pair<int, Fold>> folds_;  // each after the pass that stores its terms, or for a result after_all
  std::vector<RegionCopy> deferred_;         // results that wait in scratch until all inputs have been read
};

}  // namespace weft::detail
