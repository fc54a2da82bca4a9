// One call of a compiled program. Every check and allocation comes before the first write.
#pragma once

#include <weft/backends/stream.hpp>
#include <weft/core/detail/array.hpp>
#include <weft/ops/bind/frame.hpp>
#include <weft/ops/bind/shapes.hpp>

#include <optional>
#include <span>
#include <string>

namespace weft::detail {

class Invocation {
 public:
  /// Keeps references to all three. Throws ShapeError or RangeError if the arguments do not fit the program.
  Invocation(const Executable& executable, const Stream& stream, std::span<const Argument> arguments);

  /// The form of the program that suits the arguments.
  const Program& program() const { return executable_->program; }
  const Shapes& shapes() const { return *shapes_; }

  /// The shape and strides of a new array for result `r`, in the layout of the first argument that has one.
  Array new_result(int r, int rank) const;

  /// Takes an output for each result. Throws ShapeError or OverlapError if they do not suit, and RangeError for an
  /// index in the data that is out of range.
  void run(std::span<const Array> outputs) const;

  /// What run() would do, in words.
  std::string explain(std::span<const Array> outputs) const;

 private:
  const Executable* executable_;
  const Stream& stream_;
  std::span<const Argument> arguments_;
  std::optional<Shapes> shapes_;
};

}  // namespace weft::detail
