// One pass, bound to memory and ready to run.
#pragma once

#include <weft/backends/stream.hpp>
#include <weft/core/detail/scratch.hpp>
#include <weft/ops/detail/frame.hpp>
#include <weft/ops/detail/matrix.hpp>
#include <weft/ops/detail/shapes.hpp>
#include <weft/ops/schedules/merge.hpp>

#include <span>
#include <string>
#include <vector>

namespace weft::detail {

/// The scratch memory of one call. A dry one only counts, for `explain`.
class Arena {
 public:
  Arena(const Stream& stream, bool dry) : stream_(stream), dry_(dry) {}

  std::byte* allocate(Index bytes);

  /// A row-major matrix whose rows start at multiples of `alignment` elements.
  Matrix matrix(Type type, Extents extents, Index alignment = 1);

  Index bytes() const { return bytes_; }

 private:
  const Stream& stream_;
  bool dry_;
  Index bytes_ = 0;
  std::vector<Scratch> blocks_;
};

/// Where the values of a call are, each in its node's own orientation.
struct Places {
  const Shapes& shapes;
  std::span<const Argument> arguments;
  std::vector<Matrix> nodes;  // for the arguments and all that is stored
  std::vector<Matrix> results;

  /// What a load reads or a step writes, in the pass's orientation.
  Matrix of(const Step& step) const {
    return (step.result >= 0 ? results[step.result] : nodes[step.source.node]).flip(step.source.flipped);
  }
};

class Launch {
 public:
  /// Takes all the memory that the pass needs, and runs nothing.
  Launch(const Executable& executable, int pass, const Places& places, const Stream& stream, Arena& arena);

  void run(const Stream& stream) const;

  /// The schedule and the bytes moved, in words.
  std::string describe() const;

 private:
  Binding bind(const Step& step, const Program& program, const Places& places);
  void make_sides_dense(const Places& places, Arena& arena);
  std::vector<Index> lay_out_private_memory();
  void add_merge(const Step& step, const Places& places);

  std::span<const Step> steps_;
  bool is_gpu_;
  std::vector<Binding> bindings_;
  Domain domain_, unfolded_;
  const Kernel* kernel_ = nullptr;
  Grid grid_;
  std::vector<MatrixCopy> side_copies_;
  std::vector<Merge> merges_;
  Index bytes_read_ = 0, bytes_written_ = 0;
};

}  // namespace weft::detail
