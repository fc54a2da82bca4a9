#include <weft/ops/bind/arena.hpp>

namespace weft::detail {

Arena::Arena(const Stream& stream, bool dry) : stream_(stream), dry_(dry) {}

std::byte* Arena::allocate(Index bytes) {
  bytes_ += bytes;
  return dry_ || bytes == 0 ? nullptr : blocks_.emplace_back(stream_, static_cast<std::size_t>(bytes)).data();
}

}  // namespace weft::detail
