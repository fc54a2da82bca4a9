// Memory together with the streams that use it, and the pools that recycle it in stream order: one for each kind.
#pragma once

#include <weft/backends/memory.hpp>
#include <weft/backends/ordering.hpp>
#include <weft/backends/pool_control.hpp>
#include <weft/backends/stream.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>

namespace weft::detail {

/// Uninitialised memory that may be destroyed while the streams entered in users() are still working on it.
class Block {
 public:
  Block() = default;
  Block(Block&&) noexcept = default;
  Block& operator=(Block&& other) noexcept;
  ~Block() { release(); }

  /// Memory from the pool, entered as written by `stream`. When the block goes, that stream can have the memory again
  /// at once, since its new kernels queue behind the old. No other stream gets it while this one may be using it.
  /// If memory is short, frees what is idle, tries again, and then gives a block with no data.
  static Block pooled(const Stream& stream, MemoryKind kind, std::size_t bytes);

  /// The same in the memory of a stream that is being captured in `graph`, which keeps it for its replays. Until the
  /// graph has ended, only what is captured on that stream gets it again. It frees nothing, which would end the
  /// capture.
  static Block for_graph(const Stream& stream, const std::shared_ptr<const runtime::Graph>& graph, std::size_t bytes);

  std::byte* data() const { return memory_.data(); }
  bool is_near(const Stream& stream) const { return memory_.is_near(stream); }
  Ordering& users() { return users_; }

 private:
  void release() noexcept;

  Allocation memory_;
  Ordering users_;
  std::uintptr_t home_ = 0;  // The id of the stream that took it from the pool.
  std::weak_ptr<const runtime::Graph> graph_;
};

}  // namespace weft::detail
