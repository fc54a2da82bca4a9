#include <weft/backends/copy.hpp>

#include <weft/backends/parallel.hpp>
#include <weft/backends/runtime.hpp>

#include <algorithm>
#include <cstring>

namespace weft::detail {
namespace {

/// Copies one chunk on the host, or with no source zeroes it.
struct FillChunk {
  static constexpr std::size_t size = std::size_t{1} << 18;

  std::byte* to;
  const std::byte* from;
  std::size_t bytes;

  void operator()(Index chunk) const {
    const std::size_t begin = static_cast<std::size_t>(chunk) * size;
    const std::size_t count = std::min(size, bytes - begin);
    if (from == nullptr) {
      std::memset(to + begin, 0, count);
    } else {
      std::memcpy(to + begin, from + begin, count);
    }
  }
};

/// Shares large fills among the threads, which also puts each new page near the core that will use it.
void fill_on_host(const char* label, const Stream& stream, const FillChunk& fill) {
  const auto chunks = static_cast<Index>((fill.bytes + FillChunk::size - 1) / FillChunk::size);
  stream.visit([&]<class Exec>(const Exec& exec) {
    if constexpr (runs_on_host<Exec>) for_each_index(label, exec, chunks, fill);
  });
}

}  // namespace

void zero_bytes(const Stream& stream, std::byte* data, std::size_t bytes) {
  if (bytes == 0) return;
  if (!stream.on_host()) return runtime::queue_zeros(stream.as<GpuSpace>(), data, bytes);
  fill_on_host("weft::zero", stream, {data, nullptr, bytes});
}

void copy_bytes(const Stream& stream, MemoryKind kind, std::byte* to, const std::byte* from, std::size_t bytes) {
  if (bytes == 0) return;
  if (!stream.on_host()) return runtime::queue_copy(stream.as<GpuSpace>(), to, from, bytes);
  if (kind == MemoryKind::device) return runtime::copy_aside(to, from, bytes);
  fill_on_host("weft::copy", stream, {to, from, bytes});
}

}  // namespace weft::detail
