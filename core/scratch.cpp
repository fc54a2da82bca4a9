#include <weft/core/scratch.hpp>

#include <weft/backends/memory.hpp>
#include <weft/core/error.hpp>

#include <string>

namespace weft::detail {

Scratch::Scratch(const Stream& stream, std::size_t bytes) : block_(Block::pooled(stream, own_memory(stream), bytes)) {
  if (bytes == 0 || data() != nullptr) return;
  throw MemoryError("weft: cannot allocate " + std::to_string(bytes) + " bytes of " + name_of(own_memory(stream)) +
                    " memory for scratch");
}

}  // namespace weft::detail
