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

  /// The same for a write to only some of `bytes`, which leaves other streams free to go on using the rest.
  void enter_among(const Stream& stream, Interval bytes);

  /// Puts `stream` behind every use, and makes it the only user.
  void hand_over(const Stream& stream, Interval bytes);

  /// The stream's open uses are being captured in `graph`. They come again with each replay, so while it lasts no
  /// other access ends them.
  void repeat(const Stream& stream, const std::shared_ptr<const runtime::Graph>& graph);

  /// Closes the open uses.
  void close();

  /// A stream that is being captured, and that a use of those bytes would have to wait for; or null.
  const Stream* captured_before(Interval bytes, bool writes) const;

  /// Forgets the open uses of the stream with that id, and tells whether there were any.
  bool forget(std::uintptr_t id);

  /// Whether all uses are closed and have finished.
  bool has_finished() const;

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
    std::vector<std::weak_ptr<const runtime::Graph>> graphs{};

    bool open_on(std::uintptr_t id) const { return stream && id_of(*stream) == id; }
    bool is_repeated();
    void close();
    void precede(const Stream& next) const;
  };

  void open(const Stream& stream, Interval bytes, bool writes);
  void forget_finished();

  std::vector<Use> uses_;
};

}  // namespace weft::detail
