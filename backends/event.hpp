// Waiting for one stream, from the host or from another stream.
#pragma once

#include <weft/backends/runtime.hpp>
#include <weft/backends/stream.hpp>

#include <cstdint>
#include <memory>

namespace weft::detail {

/// The same for copies of one instance, and different for device instances that exist at once. 0 on the host.
std::uintptr_t id_of(const Stream& stream);

/// Blocks the host until everything queued on `stream` has finished.
void wait_for(const Stream& stream);

/// Whether what is queued on `stream` goes into a graph, to run later and perhaps many times.
inline bool is_capturing(const Stream& stream) {
  return !stream.on_host() && runtime::is_capturing(stream.as<GpuSpace>());
}

/// See runtime::graph_of.
inline std::shared_ptr<const runtime::Graph> graph_of(const Stream& stream) {
  return stream.on_host() ? nullptr : runtime::graph_of(stream.as<GpuSpace>());
}

/// A stream of weft's own on that GPU, for kernels that the host is about to wait for. On the default instance they
/// would queue behind work that has nothing to do with them.
Stream side_stream(int device);

/// The end of the work that a stream held when the event was made. It stays valid after the stream is gone.
/// Kernels on the host have finished when their launch returns, so an event of a host stream has always passed.
class Event {
 public:
  Event() = default;
  explicit Event(const Stream& stream);

  bool passed() const;

  /// Holds back whatever is queued on `stream` from now on. Only a host stream makes the caller wait.
  void precede(const Stream& stream) const;

  /// Blocks the host. A device that has faulted or shut down runs nothing, so that counts as passed.
  void wait() const noexcept;

 private:
  std::shared_ptr<const runtime::Mark> mark_;
};

}  // namespace weft::detail
