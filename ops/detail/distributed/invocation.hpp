// One rank's part in a call with distributed arguments. It runs the same kernels as any other call.
#pragma once

#include <weft/core/detail/exchange.hpp>
#include <weft/ops/detail/distributed/splits.hpp>
#include <weft/ops/detail/frame.hpp>

#include <memory>
#include <span>
#include <string>

namespace weft::detail {

/// What is known of such a call before anything can fail.
struct Teamwork {
  /// `distributed_ranks` is as for Splits, and must outlive this. A `dry` call is an explain, which no other rank
  /// joins.
  Teamwork(const Executable& executable, Ranks& ranks, std::span<const int> distributed_ranks, bool has_into, bool dry);

  std::span<const int> distributed_ranks;
  Needs needs;
  bool dry;
  bool confirms;  // a collective comes before the first write
  Exchange exchange;
};

/// It has the calls of an Invocation.
class DistributedInvocation {
 public:
  virtual ~DistributedInvocation() = default;

  virtual Array new_result(int r, int rank) const = 0;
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
