// Finds out on a GPU, without a wait, whether values have changed where weft cannot see the writes. Comparing them
// reads memory in order, whereas gathering them anew does not.
#pragma once

#include <weft/backends/stream.hpp>
#include <weft/core/detail/storage/handle.hpp>

namespace weft::detail {

/// What later kernels of the stream ask. An empty one is always true.
struct Change {
  const Index* latest = nullptr;
  Index turn = 0;

  WEFT_INLINE bool has_happened() const { return latest == nullptr || *latest == turn; }
};

class Snapshot {
 public:
  /// Of a contiguous array, whose elements are whole 32-bit words.
  Snapshot(const Stream& stream, const Array& values);

  /// Compares every bit with the last call's. The first finds a change.
  Change renew(const Stream& stream, const Array& values);

 private:
  Handle words_, latest_;
  Index turn_ = 0;
};

/// The indices of a kernel each take this many elements, `batch_spacing` apart. Launching a GPU's thread for each
/// would take as long as a copy of them does.
inline constexpr Index batch_length = 16, batch_spacing = 128;

constexpr Index batches_for(Index count) {
  return (count + batch_length * batch_spacing - 1) / (batch_length * batch_spacing) * batch_spacing;
}

WEFT_INLINE Index first_of_batch(Index batch) {
  return batch / batch_spacing * batch_spacing * batch_length + batch % batch_spacing;
}

}  // namespace weft::detail
