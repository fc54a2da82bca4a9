// The run-time choices for a pass that reads sparse rows.
#pragma once

#include <weft/backends/stream.hpp>
#include <weft/ops/bind/frame.hpp>
#include <weft/ops/bind/places.hpp>

#include <span>
#include <string>

namespace weft::detail {

/// The program as it is, or if its sums across sparse rows would not fit on chip, its form that goes by columns.
const Executable& choose_way(const Executable& executable, std::span<const Argument> arguments, const Stream& stream);

class SparseRows {
 public:
  /// Binds the sparse matrices, unless the call is `dry`, and finds how to share the rows. `domain.rows` and the widths
  /// must be known.
  SparseRows(std::span<const Step> steps, std::span<Binding> bindings, Domain& domain, const Program& program,
             const Places& places, const Stream& stream, bool dry);

  Index bytes_read() const { return bytes_read_; }

  /// `domain.group_bytes` must be known.
  Grid choose_grid(std::span<const Binding> bindings, const Tile& tile, const Domain& domain, bool is_gpu,
                   const Hardware& hardware) const;

  /// Runs the kernel. On a GPU, a second launch with larger groups takes the long rows.
  void run(const Stream& stream, const Kernel& kernel, const Grid& grid, Domain domain,
           std::span<const Binding> bindings) const;

  /// A line for each way in which the pass reads a matrix.
  std::string describe(const Program& program, const Places& places) const;

 private:
  std::span<const Step> steps_;
  Index entries_ = 0, bytes_read_ = 0;
  Index lines_ = 0;  // the bytes of the partial results of sums across the entries
};

}  // namespace weft::detail
