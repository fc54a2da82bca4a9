// The bytes behind a buffer or tensor, their host mirror, and the record of which side is stale where.
#pragma once

#include <weft/backends/interval.hpp>
#include <weft/backends/memory.hpp>
#include <weft/backends/pool.hpp>
#include <weft/backends/stream.hpp>
#include <weft/core/array.hpp>
#include <weft/core/interval_set.hpp>
#include <weft/core/mirror.hpp>

#include <cstddef>
#include <mutex>
#include <string>

namespace weft::detail {

/// Every member may be called from several threads at once.
class Storage {
 public:
  enum class Start {
    /// Zeroed, in an allocation of its own.
    zeroed,
    /// Uninitialised, from the pool.
    pooled,
  };

  Storage(const Stream& stream, MemoryKind kind, std::string label, std::size_t bytes, Mirror mirror, Start start);
  ~Storage();

  const std::string& label() const { return label_; }
  std::byte* data() const { return device_.data(); }
  MemoryKind kind() const { return kind_; }
  Mirror mirror() const { return separate_ ? Mirror::separate : Mirror::shared; }
  Transfers transfers() const;

  /// Readies `bytes` for kernels on `stream`.
  void access_on_device(const Stream& stream, Interval bytes, Intent intent);

  /// Readies `bytes` of the mirror for the host, copying on `stream`. Returns the start of the mirror.
  std::byte* access_on_host(const Stream& stream, Interval bytes, Intent intent);

  /// Copies the newest contents of one element to host memory, without making a mirror.
  void read_element(const Stream& stream, Interval bytes, std::byte* to);

 private:
  void make_mirror();
  void upload(const Stream& stream, Interval bytes);
  void download(const Stream& stream, Interval bytes, std::byte* to);

  const std::string label_;
  const std::size_t size_;
  const MemoryKind kind_;
  const bool separate_;

  mutable std::mutex mutex_;
  Block device_;
  Block mirror_;  // Made on first use. Its users are the uploads that may still be reading it.
  // No byte is in both sets, and both stay empty unless the mirror is separate. A byte in neither is current on both
  // sides or, while there is no mirror, still zero.
  IntervalSet stale_on_host_;
  IntervalSet stale_on_device_;
  Transfers transfers_;
};

}  // namespace weft::detail
