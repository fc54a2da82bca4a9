// Orders the streams that share one piece of memory.
#pragma once

#include <weft/backends/event.hpp>
#include <weft/backends/interval.hpp>
#include <weft/backends/stream.hpp>

#include <cstdint>
#include <memory>
#include <vector>

namespace weft::detail {

/// Remembers which streams may still be using which bytes. Two uses conflict if their bytes meet and one writes.
///
/// A use is announced before its kernels are launched, so it starts out open: it stands for all that its stream holds
/// by the time someone has to wait. Once no more kernels can belong to it, it is closed with an event, and later work
/// on its stream delays nobody. Host streams leave nothing running and so are never remembered. Not thread-safe.
class Ordering {
 public:
  /// Puts `stream` behind the conflicting uses of other streams, and opens a use of its own.
  void enter(const Stream& stream, Interval bytes, bool writes);

  /// Puts `stream` behind every use, and makes it the only user.
  void hand_over(const Stream& stream, Interval bytes);

  /// Closes the open uses, except those of the stream with that id.
  void close(std::uintptr_t except = 0);

  /// Whether a stream other than `stream` has an open use.
  bool open_elsewhere(const Stream& stream) const;

  /// Blocks the host until the closed uses have finished.
  void wait_for_closed() const noexcept;

 private:
  /// The last copy of an instance calls into Kokkos as it goes, so after Kokkos::finalize it is abandoned.
  struct Release {
    void operator()(const Stream* stream) const noexcept;
  };

  struct Use {
    Interval bytes;
    bool writes;
    std::unique_ptr<const Stream, Release> stream;  // Null once closed. The copy keeps the instance alive.
    Event end;

    bool open_on(std::uintptr_t id) const { return stream && id_of(*stream) == id; }
    void close();
    void precede(const Stream& next) const;
  };

  void forget_finished();

  std::vector<Use> uses_;
};

}  // namespace weft::detail
