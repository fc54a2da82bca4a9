#include <weft/core/detail/scratch.hpp>

#include <weft/backends/event.hpp>
#include <weft/backends/memory.hpp>
#include <weft/core/error.hpp>

#include <string>

namespace weft::detail {

void refuse_capture(const Stream& stream, const char* what) {
  if (!is_capturing(stream)) return;
  throw Error(std::string("weft: a call that ") + what + " cannot be captured in a graph; make it outside the capture");
}

Block scratch_block(const Stream& stream, MemoryKind kind, std::size_t bytes) {
  Block block;
  if (bytes == 0 || !is_capturing(stream)) {
    block = Block::pooled(stream, kind, bytes);
  } else {
    if (kind != own_memory(stream)) refuse_capture(stream, "hands data to the host");
    const auto graph = graph_of(stream);
    if (!graph) refuse_capture(stream, "needs scratch memory");
    block = Block::for_graph(stream, graph, bytes);
  }
  if (bytes == 0 || block.data() != nullptr) return block;
  throw MemoryError("weft: cannot allocate " + std::to_string(bytes) + " bytes of " + name_of(kind) +
                    " memory for scratch");
}

Scratch::Scratch(const Stream& stream, std::size_t bytes) : block_(scratch_block(stream, own_memory(stream), bytes)) {}

}  // namespace weft::detail
