// What a schedule is: one way to run a pass.
#pragma once

#include <weft/ops/bind/bound_pass.hpp>
#include <weft/ops/graph/list.hpp>
#include <weft/ops/schedules/group_memory.hpp>

#include <concepts>
#include <optional>
#include <string>
#include <utility>

namespace weft::detail {

/// The kernel that a schedule would launch, and its grid if that is known yet.
struct Choice {
  const Kernel* kernel = nullptr;
  Grid grid{};
  bool shares_rows = false;  // it keeps the machine busy however few they are
};

template <class S>
concept Schedule = requires(S schedule, BoundPass& pass, const Choice& choice) {
  /// Something if it can run the pass, and better than the choice that the schedules before it have made.
  { S::fits(std::as_const(pass), choice) } -> std::same_as<std::optional<Choice>>;
  /// Takes all the memory that the pass needs, and runs nothing.
  schedule.plan(pass, choice);
  std::as_const(schedule).run(std::as_const(pass));
  /// For `explain`.
  { std::as_const(schedule).describe(std::as_const(pass)) } -> std::same_as<std::string>;
};

using Tiles = List<Tile, 16>;

/// One that has kernels of its own also has a `name`, the `tiles<Target>(pass)` to compile, and for each of those a
/// `Functor` of the pass's Code and the tile's fields. nvcc cannot name a kernel by a whole tile.
template <class S>
concept HasKernels = Schedule<S> && requires {
  S::name;
};

/// The base of a schedule that launches a kernel, and then merges its partial results.
class KernelLaunch {
 public:
  void run(const BoundPass& pass) const;

 protected:
  /// How a CPU runs the kernel, after the words for what its packs hold.
  std::string describe_threads(const BoundPass& pass) const;
  /// What is special about the grid, and the merge.
  std::string describe_grid() const;

  const Kernel* kernel_ = nullptr;
  Grid grid_;
  GroupMemory memory_;
};

/// "1 row", "2 rows".
std::string counted(Index count, const char* noun);

}  // namespace weft::detail
