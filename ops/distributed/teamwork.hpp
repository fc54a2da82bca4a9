// One rank's part in a call with distributed arguments. It runs the same kernels as any other call.
#pragma once

#include <weft/core/detail/exchange.hpp>
#include <weft/core/detail/mark.hpp>
#include <weft/ops/bind/frame.hpp>
#include <weft/ops/bind/shapes.hpp>
#include <weft/ops/distributed/needs.hpp>

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace weft::detail {

/// The marks of a call's arguments, their numbers of axes, and the marks of the outputs in its `into`.
struct CallMarks {
  std::span<const Mark> arguments;
  std::span<const int> dimensions;
  std::span<const Mark> outputs;
};

/// What is known of such a call before anything can fail.
struct Teamwork {
  /// The marks must outlive this. A `dry` call is an explain, which no other rank joins.
  Teamwork(const Executable& executable, Ranks& ranks, const CallMarks& marks, bool dry);

  /// For a result with `rank` axes.
  Mark mark_of_result(Split split, int rank) const;

  CallMarks marks;
  std::vector<int> axes_from_cut;  // as for Splits
  Needs needs;
  bool dry;
  bool confirms;  // a collective comes before the first write
  Exchange exchange;
};

/// It has the calls of an Invocation, and tells how each result is distributed.
class DistributedInvocation {
 public:
  virtual ~DistributedInvocation() = default;

  virtual Array new_result(int r, int rank) const = 0;
  virtual Mark mark_of_result(int r, int rank) const = 0;
  virtual void run(std::span<const Array> outputs) = 0;
  virtual std::string explain(std::span<const Array> outputs) = 0;
};

/// Each keeps references to all four. In the first, each rank works on its own rows, and their reductions are combined
/// after each pass. In the second, each gathers all rows, runs the whole program, and keeps its own rows of the
/// results.
std::unique_ptr<DistributedInvocation> on_own_rows(const Executable&, const Stream&, std::span<const Argument>,
                                                   Teamwork&);
std::unique_ptr<DistributedInvocation> on_gathered_rows(const Executable&, const Stream&, std::span<const Argument>,
                                                        Teamwork&);

}  // namespace weft::detail
