// Temporary memory for the kernels of one operation.
#pragma once

#include <weft/backends/pool.hpp>
#include <weft/backends/stream.hpp>

#include <cstddef>

namespace weft::detail {

/// Throws Error if `stream` is being captured in a graph, whose replays could not repeat `what`.
void refuse_capture(const Stream& stream, const char* what);

/// Block::pooled, or under capture Block::for_graph. Throws MemoryError, and Error if a graph cannot have such memory.
Block scratch_block(const Stream& stream, MemoryKind kind, std::size_t bytes);

/// Uninitialised bytes from the pool, aligned to 64 or better, in the stream's own memory space and for that stream's
/// use alone. It may be destroyed while kernels queued on the stream still use it.
class Scratch {
 public:
  Scratch() = default;

  /// Throws MemoryError.
  Scratch(const Stream& stream, std::size_t bytes);

  std::byte* data() const { return block_.data(); }

 private:
  Block block_;
};

}  // namespace weft::detail
