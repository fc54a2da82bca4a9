// Matrix products of a tile on chip.
#pragma once

#include <weft/backends/math.hpp>
#include <weft/ops/schedules/on_chip/tile.hpp>

namespace weft::detail {

/// The columns of a product that a lane works out at once. The rows of a side matrix are padded to whole such strips.
inline constexpr int strip_cols = 8;

/// The side of the squares of an outer product that a warp sums at once.
inline constexpr int square_side = 2 * block_size, tile_warps = tile_lanes / block_threads;

inline namespace WEFT_SIMD {
namespace on_chip {

template <class I, class T>
WEFT_INLINE auto* side_on_chip(const T& tile) {
  return reinterpret_cast<typename I::Element*>(tile.lanes.on_chip() +
                                                static_cast<int>(tile.template binding<I>().number));
}

template <class I, class T>
WEFT_INLINE void load_side(const T& tile) {
  const auto& b = tile.template binding<I>();
  const int cols = static_cast<int>(b.cols), pitch = (cols + strip_cols - 1) / strip_cols * strip_cols;
  WEFT_ROLLED
  for (int e = tile.lanes.lane(); e < b.rows * pitch; e += tile_lanes) {
    const int column = e % pitch < cols ? e % pitch : cols - 1;
    side_on_chip<I>(tile)[e] =
        reinterpret_cast<const typename I::Element*>(b.data)[e / pitch * b.row_stride + column * b.col_stride];
  }
}

/// A lane takes a pack of rows through a strip of columns, in the arithmetic of their own type.
template <class I, class T>
WEFT_INLINE void multiply(const T& tile) {
  using E = typename I::Element;
  using Rows = typename T::template At<input<I, 0>>;
  using Side = typename T::template At<input<I, 1>>;
  constexpr int n = T::pack, together = on_chip_alignment / sizeof(E);
  const int depth = static_cast<int>(tile.template binding<Side>().rows), cols = tile.template width<I>();
  const int strips = (cols + strip_cols - 1) / strip_cols;
  const auto walk = tile.walk_down(strips);
  WEFT_ROLLED
  for (int strip = walk.first; strip < strips; strip += walk.step) {
    const E* x = tile.template on_chip<Rows>(walk.row(strip), 0);
    const E* w = side_on_chip<Side>(tile) + strip * strip_cols;
    Pack<E, n> sums[strip_cols]{};
    for (int k = 0; k < depth; ++k, x += tile.template pitch<Rows>(), w += strips * strip_cols) {
      const auto column = load_pack<n>(x);
      WEFT_UNROLL
      for (int first = 0; first < strip_cols; first += together) {
        const auto factors = load_pack<together>(w + first);
        WEFT_UNROLL
        for (int c = 0; c < together; ++c)
          sums[first + c] = map_vectors<E>(math::AddProduct(), sums[first + c], column, broadcast<n>(factors[c]));
      }
    }
    WEFT_UNROLL
    for (int c = 0; c < strip_cols; ++c) {
      const int column = strip * strip_cols + c;
      if (column < cols) store_pack_on_chip(tile.template on_chip<I>(walk.row(strip), column), sums[c]);
    }
  }
}

/// The sum of an outer product over a team's tiles, by the matrix instruction, in double. Each warp holds up to `Held`
/// squares of it in registers. Where there are fewer squares than warps, several take turns at the rows of one.
template <class I, int Held>
class OuterSum {
 public:
  template <class T>
  WEFT_INLINE void add(const T& tile) {
    const Deal deal(tile);
    WEFT_UNROLL
    for (int held = 0; held < Held; ++held) {
      const int square = deal.first + held * tile_warps;
      if (square >= deal.squares) break;
      tile.rows == tile.frame.tile_rows ? add_square<true>(tile, deal, square, sums_[held])
                                        : add_square<false>(tile, deal, square, sums_[held]);
    }
  }

  /// Into the team's partial result, which has a line for each column of the second operand.
  template <class T>
  WEFT_INLINE void write(const T& tile) const {
    const Deal deal(tile);
    double* const partial = tile.frame.template own<double>(I::slot, tile.lanes.team());
    WEFT_ROLLED
    for (int turn = 0; turn < deal.turns; ++turn) {
      WEFT_UNROLL
      for (int e = 0; e < Held * 8; ++e) {
        const int square = deal.first + e / 8 * tile_warps, a = e / 4 % 2, b = e / 2 % 2;
        const int i = deal.left_of(square) + a * block_size + deal.line,
                  j = deal.right_of(square) + b * block_size + 2 * deal.lane + e % 2;
        if (turn != deal.turn || square >= deal.squares || i >= deal.lefts || j >= deal.rights) continue;
        double& to = partial[j * tile.template binding<I>().row_stride + i];
        to = (turn == 0 ? 0 : to) + sums_[e / 8][a][b][e % 2];
      }
      tile.lanes.sync_team();
    }
  }

 private:
  /// What falls to this warp, and where this lane is in a block.
  struct Deal {
    template <class T>
    WEFT_INLINE explicit Deal(const T& tile)
        : lefts(static_cast<int>(tile.template binding<I>().cols)),
          rights(static_cast<int>(tile.template binding<I>().depth)),
          across((rights + square_side - 1) / square_side),
          squares((lefts + square_side - 1) / square_side * across),
          turns(squares == 1   ? tile_warps
                : squares == 2 ? tile_warps / 2
                               : 1),
          turn(tile.lanes.lane() / block_threads & (turns - 1)),
          first(tile.lanes.lane() / block_threads / turns),
          line(tile.lanes.lane() % block_threads / block_lanes),
          lane(tile.lanes.lane() % block_lanes) {}

    WEFT_INLINE int left_of(int square) const { return square / across * square_side; }
    WEFT_INLINE int right_of(int square) const { return square % across * square_side; }

    int lefts, rights, across, squares, turns, turn, first, line, lane;
  };

  /// Four lanes take every other one of eight packs, and then the rest, which keeps them to different banks.
  template <bool Whole, class T>
  WEFT_INLINE static void add_square(const T& tile, const Deal& deal, int square, double (&sums)[2][2][2]) {
    using Left = typename T::template At<input<I, 0>>;
    using Right = typename T::template At<input<I, 1>>;
    constexpr int n = T::pack, stride = 2 * block_lanes * n;
    int lefts[2], rights[2];
    WEFT_UNROLL
    for (int i = 0; i < 2; ++i) {
      const int left = deal.left_of(square) + i * block_size + deal.line,
                right = deal.right_of(square) + i * block_size + deal.line;
      lefts[i] = left < deal.lefts ? left : deal.lefts - 1, rights[i] = right < deal.rights ? right : deal.rights - 1;
    }
    WEFT_ROLLED
    for (int first = deal.turn * stride; first < tile.rows; first += deal.turns * stride) {
      WEFT_UNROLL
      for (int half = 0; half < 2; ++half) {
        const int row = first + (2 * deal.lane + half) * n;
        Pack<typename I::Element, n> a[2], b[2];
        WEFT_UNROLL
        for (int i = 0; i < 2; ++i) {
          a[i] = load_pack<n>(tile.template on_chip<Left>(row, lefts[i]));
          b[i] = load_pack<n>(tile.template on_chip<Right>(row, rights[i]));
        }
        WEFT_UNROLL
        for (int e = 0; e < 4 * n; ++e) {
          const bool counts = Whole || row + e / 4 < tile.rows;
          tile.lanes.multiply_add(sums[e / 2 % 2][e % 2], counts ? a[e / 2 % 2][e / 4] : 0,
                                  counts ? b[e % 2][e / 4] : 0);
        }
      }
    }
  }

  double sums_[Held][2][2][2]{};
};

}  // namespace on_chip
}  // namespace WEFT_SIMD
}  // namespace weft::detail
