#include <weft/ops/bind/arena.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace weft::detail {

Arena::Arena(const Stream& stream, bool dry) : stream_(stream), dry_(dry) {}

std::byte* Arena::allocate(Index bytes) {
  bytes_ += bytes;
  return dry_ || bytes == 0 ? nullptr : blocks_.emplace_back(stream_, static_cast<std::size_t>(bytes)).data();
}

Region Arena::region_like(const Region& other) {
  std::array<int, max_rank> fastest_first{0, 1, 2, 3, 4, 5};
  std::ranges::sort(fastest_first, {}, [&](int axis) { return std::abs(other.strides[axis]); });
  Dimensions strides{};
  Index size = 1;
  for (const int axis : fastest_first) strides[axis] = size, size *= other.extents[axis];
  return Region::strided(allocate(size * size_of(other.type)), other.type, other.extents, strides);
}

}  // namespace weft::detail
