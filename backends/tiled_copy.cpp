#include <weft/backends/tiled_copy.hpp>

#include <weft/backends/plane.hpp>
#include <weft/backends/target.hpp>

namespace weft::detail {
namespace {

/// A host's copy whose source is contiguous on the axis `down`, and its destination on the first.
struct CopyTiles {
  Walk walk;
  int down, size;
  TileShape tile = tile_shape(walk.axes[down].extent, walk.axes[0].extent, size);

  Index length_on(int axis) const { return axis == 0 ? tile.cols : axis == down ? tile.rows : 1; }
  Index tiles_on(int axis) const { return (walk.axes[axis].extent + length_on(axis) - 1) / length_on(axis); }

  void operator()(const SingleLane& lane) const {
    Index tiles = 1, bytes = size;
    for (int a = 0; a < walk.rank; ++a) tiles *= tiles_on(a), bytes *= walk.axes[a].extent;
    const Share own = even_share(tiles, lane.group(), lane.groups());
    for (Index t = own.first; t < own.last; ++t) {
      Plane<std::byte> to{walk.to, walk.axes[down].to_step, size};
      Plane<const std::byte> from{walk.from, size, walk.axes[0].from_step};
      Index left[max_rank + 1]{}, rest = t;
      for (int a = 0; a < walk.rank; rest /= tiles_on(a++)) {
        const Index first = rest % tiles_on(a) * length_on(a);
        to.data += first * walk.axes[a].to_step, from.data += first * walk.axes[a].from_step;
        left[a] = walk.axes[a].extent - first;
      }
      copy_plane(to, from, std::min(left[down], tile.rows), std::min(left[0], tile.cols), size,
                 bytes >= least_uncached_bytes);
    }
    fence_uncached_stores();
  }
};

Index elements_of(const Walk& walk) {
  Index elements = 1;
  for (int a = 0; a < walk.rank; ++a) elements *= walk.axes[a].extent;
  return elements;
}

}  // namespace

int axis_to_turn(const Walk& walk, int size) {
  constexpr Index least_plane = 64;
  int down = 0;
  for (int a = 0; a < walk.rank; ++a) {
    if (walk.axes[a].from_step == size) down = a;
  }
  const bool suits = walk.axes[0].to_step == size && elements_of(walk) > 0 &&
                     walk.axes[0].extent * walk.axes[down].extent >= least_plane;
  return suits ? down : 0;
}

void copy_tiles_on_host(const Stream& stream, const Walk& walk, int down, int size) {
  constexpr Index worth_a_thread = 16384;
  Cpu::launch<Bounds<1>>(stream, "weft::copy",
                         {std::clamp<Index>(elements_of(walk) / worth_a_thread, 1, Cpu::processors(stream))},
                         CopyTiles{walk, down, size});
}

}  // namespace weft::detail
