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
  if (bytes > 0) refuse_capture(stream, "needs scratch memory");
  Block block = Block::pooled(stream, kind, bytes);
  if (bytes == 0 || block.data() != nullptr) return block;
  throw MemoryError("weft: cannot allocate " + std::to_string(bytes) + " bytes of " + name_of(kind) +
                    " memory for scratch");
}

Scratch::Scratch(const Stream& stream, std::size_t bytes) : block_(scratch_block(stream, own_memory(stream), bytes)) {}

}  // namespace weft::detail
