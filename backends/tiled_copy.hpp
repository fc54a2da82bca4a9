// Copies between arrays that are contiguous along different axes. A tile at a time is read along the one and written
// along the other, by way of a core's cache or a team's memory on chip.
#pragma once

#include <weft/backends/lanes.hpp>
#include <weft/backends/pack.hpp>
#include <weft/backends/walk.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <type_traits>

namespace weft::detail {

/// Stands for `Size` bytes of any type, which an integer could not without breaking the aliasing rules.
template <int Size>
struct alignas(Size) Word {
  unsigned char bytes[Size];
};

/// The axis on which the source of a walk in words of that size is contiguous, if its destination is on the first and
/// the two are worth tiles. Or else 0.
int axis_to_turn(const Walk& walk, int size);

void copy_tiles_on_host(const Stream& stream, const Walk& walk, int down, int size);

/// A GPU's kernel, with a team to each tile.
template <int Size>
class TurnTiles {
 public:
  static constexpr int team_size = 256;

  /// A smaller plane would leave most of a team idle.
  static bool suits(const Walk& walk, int down) {
    return walk.axes[0].extent * walk.axes[down].extent >= Index{4} * team_size &&
           std::max(std::abs(walk.axes[0].from_step), std::abs(walk.axes[down].to_step)) <= INT32_MAX;
  }

  /// The sides of a tile are powers of two. Where the array is narrow on one axis, the tile is long on the other.
  TurnTiles(const Walk& walk, int down) : walk_(walk), down_(walk.axes[down]) {
    const auto bits_for = [](Index count) {
      return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count - 1)));
    };
    const int all = bits_for(Index{team_size} * held);
    down_bits_ = std::min(bits_for(down_.extent), all - std::min(bits_for(walk.axes[0].extent), all / 2));
    for (int a = 0; a < walk.rank; ++a) bits_[a] = a == 0 ? all - down_bits_ : a == down ? down_bits_ : 0;
    for (int a = 0; a < walk.rank; ++a) counts_[a] = ((walk.axes[a].extent - 1) >> bits_[a]) + 1;
  }

  Grid grid() const {
    Index tiles = 1;
    for (int a = 0; a < walk_.rank; ++a) tiles *= counts_[a];
    const int bytes = (pitch() << bits_[0]) * Size;
    return {.teams = tiles, .team_size = team_size, .lanes = team_size, .on_chip_bytes = (bytes + 15) / 16 * 16};
  }

  template <LaneGroup Lanes>
  WEFT_INLINE void operator()(Lanes& lanes) const {
    std::byte* to = walk_.to;
    const std::byte* from = walk_.from;
    int rows = 0, cols = 0;
    auto rest = static_cast<unsigned>(lanes.team());
    WEFT_UNROLL
    for (int a = 0; a <= max_rank; ++a) {
      if (a >= walk_.rank) break;
      const auto count = static_cast<unsigned>(counts_[a]);
      const Index first = Index{rest % count} << bits_[a];
      rest /= count;
      to += first * walk_.axes[a].to_step, from += first * walk_.axes[a].from_step;
      const Index left = walk_.axes[a].extent - first;
      if (bits_[a] > 0) (a == 0 ? cols : rows) = left < 1 << bits_[a] ? static_cast<int>(left) : 1 << bits_[a];
    }

    const int from_step = static_cast<int>(walk_.axes[0].from_step), to_step = static_cast<int>(down_.to_step);
    auto* const tile = reinterpret_cast<Unit*>(lanes.on_chip());
    Unit words[held]{};
    WEFT_UNROLL
    for (int i = 0; i < held; ++i) {
      const int e = lanes.lane() + i * team_size, row = e & ((1 << down_bits_) - 1), col = e >> down_bits_;
      if (row < rows && col < cols) words[i] = element_at(reinterpret_cast<const Unit*>(from), col, from_step)[row];
    }
    WEFT_UNROLL
    for (int i = 0; i < held; ++i) {
      const int e = lanes.lane() + i * team_size;
      tile[e + (e >> down_bits_)] = words[i];
    }
    lanes.sync_team();
    WEFT_UNROLL
    for (int i = 0; i < held; ++i) {
      const int e = lanes.lane() + i * team_size, col = e & ((1 << bits_[0]) - 1), row = e >> bits_[0];
      if (row < rows && col < cols)
        element_at(reinterpret_cast<Unit*>(to), row, to_step)[col] = tile[col * pitch() + row];
    }
  }

 private:
  // nvcc would take a Word apart into its bytes.
  using Unit = std::conditional_t<Size == 1, std::uint8_t,
                                  std::conditional_t<Size == 2, std::uint16_t, Pack<std::uint32_t, (Size + 3) / 4>>>;

  static constexpr int held = Size < 4 ? 16 : 64 / Size;

  /// The gap puts neighbouring columns in different banks.
  WEFT_INLINE int pitch() const { return (1 << down_bits_) + 1; }

  Walk walk_;
  Walk::Axis down_;
  int down_bits_, bits_[max_rank + 1]{};
  Index counts_[max_rank + 1]{};
};

}  // namespace weft::detail
