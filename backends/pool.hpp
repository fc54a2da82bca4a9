// Memory together with the streams that use it, and the pool that recycles it in stream order.
#pragma once

#include <weft/backends/memory.hpp>
#include <weft/backends/ordering.hpp>
#include <weft/backends/stream.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace weft::detail {

/// Uninitialised memory that may be destroyed while the streams entered in users() are still working on it.
/// Both ways to make one empty the pool if memory is short, try again, and then give a block with no data.
class Block {
 public:
  Block() = default;
  Block(Block&&) noexcept = default;
  Block& operator=(Block&& other) noexcept;
  ~Block() { release(); }

  /// An allocation of its own, freed with the block.
  static Block dedicated(MemoryKind kind, const std::string& label, std::size_t bytes);

  /// Memory from the pool, entered as written by `stream`. When the block goes, that stream can have the memory again
  /// at once, since its new kernels queue behind the old. No other stream gets it while this one may be using it.
  static Block pooled(const Stream& stream, MemoryKind kind, std::size_t bytes);

  std::byte* data() const { return memory_.data(); }
  Ordering& users() { return users_; }

 private:
  void release() noexcept;

  Allocation memory_;
  Ordering users_;
  std::optional<std::uintptr_t> home_;  // The id of the stream that took it from the pool.
};

/// Frees the memory that the pool holds for reuse.
void empty_pool();

}  // namespace weft::detail
