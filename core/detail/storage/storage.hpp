// The bytes behind a buffer or tensor, their host mirror, and the record of which side is stale where.
#pragma once

#include <weft/backends/interval.hpp>
#include <weft/backends/memory.hpp>
#include <weft/backends/pool.hpp>
#include <weft/backends/stream.hpp>
#include <weft/core/detail/array.hpp>
#include <weft/core/detail/storage/element_set.hpp>
#include <weft/core/detail/storage/footprint.hpp>
#include <weft/core/mirror.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace weft::detail {

struct ViewShare;

/// Every member may be called from several threads at once.
class Storage {
 public:
  /// Uninitialised room for the elements of `shape`, from the pool. Kernels on `stream` may write it at once.
  Storage(const Stream& stream, MemoryKind kind, std::string label, const Array& shape, Mirror mirror);

  /// The contiguous memory of `wrapped`, which its owner may change at any time.
  Storage(MemoryKind kind, std::string label, const Array& wrapped, Mirror mirror,
          std::shared_ptr<const ViewShare> owner);

  ~Storage();

  /// Zeroes a storage that has just been made on `stream`.
  void start_zeroed(const Stream& stream);

  const std::string& label() const { return label_; }
  std::byte* data() const { return data_; }
  MemoryKind kind() const { return kind_; }
  Mirror mirror() const { return separate_ ? Mirror::separate : Mirror::shared; }
  /// If so, no kernel on it is ever left running and nothing is ever stale, so a host stream has nothing to record.
  bool is_plain_host_memory() const { return kind_ == MemoryKind::host && !separate_ && !dual_; }
  /// Whether the memory is a user's.
  bool is_wrapped() const { return wrapped_; }
  /// Whether it is, and the user will still see what is written to it once the storage is gone.
  bool has_other_owner() const;
  /// The DualView whose device side it is, if any. Each access syncs that, and each write marks it as modified.
  const DualLink& dual() const { return dual_; }
  Transfers transfers() const;

  /// A number that changes with each access that may write, or none where the elements can change without one.
  std::optional<std::uint64_t> version() const;

  /// Raises `alarm`, for as long as that exists, at each access that may write to those bytes.
  void watch(Interval bytes, std::weak_ptr<std::atomic<bool>> alarm);
  bool is_watched() const { return watched_; }

  /// Counts a copy between the host and the device side that did not go through the mirror.
  void count_transfer(Side destination, std::size_t bytes);

  /// Readies the footprint for kernels on `stream`.
  void access_on_device(const Stream& stream, const Footprint& footprint, Intent intent);

  /// Readies that part of the mirror for the host, copying on `stream`. Returns the start of the mirror.
  std::byte* access_on_host(const Stream& stream, const Footprint& footprint, Intent intent);

  void prefetch(const Stream& stream, const Footprint& footprint, Side side);
  bool is_current(const Footprint& footprint, Side side) const;

  /// Copies the newest contents of the element at that device address to host memory, without making a mirror.
  void read_element(const Stream& stream, const std::byte* element, std::byte* to);

 private:
  /// A strided footprint that is current on the device and, if written, stale on the host.
  struct Settled {
    Footprint footprint;
    bool written;
  };

  struct Watch {
    Interval bytes;
    std::weak_ptr<std::atomic<bool>> alarm;
  };

  /// What a graph writes at each replay, of which weft is not told.
  struct Replayed {
    Interval bytes;
    std::weak_ptr<const runtime::Graph> graph;
  };

  void note_write(Interval bytes);
  void note_capture(const Stream& stream, Interval bytes, bool writes);
  void follow_replays();
  void enter_for_host(const Stream& stream, Interval bytes, bool writes);
  void sync_dual(const Stream& stream, bool writes);
  ElementSet& stale_on(Side side) { return side == Side::host ? stale_on_host_ : stale_on_device_; }
  Interval elements_of(Interval bytes) const;
  Footprint tracked(const Footprint& footprint) const;
  bool is_settled(const Footprint& footprint, bool writes) const;
  void make_mirror(bool always_pinned);
  void refresh(const Stream& stream, const Footprint& footprint, Side side);
  void claim(const Footprint& footprint, Side side);

  const std::string label_;
  const std::size_t size_;
  const std::size_t element_size_;
  const MemoryKind kind_;
  const bool separate_;
  const bool wrapped_ = false;
  const std::shared_ptr<const ViewShare> owner_;
  const DualLink dual_{};
  std::byte* data_ = nullptr;

  mutable std::mutex mutex_;
  Block device_;  // Of wrapped memory it has only the users.
  Block mirror_;  // Made on first use. Its users are the copies in flight.
  // No element is in both sets, and both stay empty unless the mirror is separate. One in neither is current on both
  // sides or, while there is no mirror, still zero. Each wrapped element is in one of them.
  ElementSet stale_on_host_;
  ElementSet stale_on_device_;
  std::vector<Settled> settled_;  // Saves going through the runs again, until the host next takes a turn.
  Transfers transfers_;
  std::uint64_t writes_ = 0;
  std::vector<Watch> watches_;
  std::vector<Replayed> replayed_;
  std::atomic<bool> watched_ = false;
};

}  // namespace weft::detail
