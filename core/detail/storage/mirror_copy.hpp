// Copies pieces of a storage to or from its mirror.
#pragma once

#include <weft/backends/interval.hpp>
#include <weft/backends/memory.hpp>
#include <weft/backends/stream.hpp>
#include <weft/core/mirror.hpp>

#include <cstddef>
#include <vector>

namespace weft::detail {

/// A copy costs microseconds however short it is, so many short pieces travel packed, with a kernel to place them.
/// Packed pieces bound for the host make it wait. All else is queued on the stream, which the caller has ordered.
class MirrorCopy {
 public:
  struct Ends {
    MemoryKind kind;
    std::byte* device;
    std::byte* mirror;
    std::size_t element_size;
  };

  MirrorCopy(const Stream& stream, const Ends& ends, Side destination)
      : stream_(stream), ends_(ends), destination_(destination) {}

  void add(Interval elements);

  /// Sends the pieces that are still waiting for company.
  void flush();

 private:
  void copy(Interval elements) const;
  bool copy_packed() const;

  const Stream& stream_;
  Ends ends_;
  Side destination_;
  int short_pieces_ = 0;
  std::vector<Index> waiting_;
};

}  // namespace weft::detail
