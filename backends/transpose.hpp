// Moves blocks of N rows between memory and packs that each hold one column of a block. It is for CPUs.
#pragma once

#include <weft/backends/pack.hpp>

#include <algorithm>
#include <utility>

namespace weft::detail {
inline namespace WEFT_SIMD {

/// Whether rows of such elements turn by shuffles, 16 bytes of each row at a time.
template <class T, int N>
inline constexpr bool turns_by_shuffles = is_vector<T, N> && sizeof(T) >= 4 && sizeof(T) * N >= 16;

/// Within each 16 bytes, the elements of one half of `a` and of `b`, in turn.
template <int Half, class T, int N, int... I>
WEFT_INLINE Pack<T, N> zip(const Pack<T, N>& a, const Pack<T, N>& b, std::integer_sequence<int, I...>) {
  constexpr int q = 16 / sizeof(T);
  return shuffled<(I % 2 * N + I / q * q + Half * q / 2 + I % q / 2)...>(a, b);
}

template <class T, int N, int... I>
WEFT_INLINE Pack<T, 2 * N> joined(const Pack<T, N>& a, const Pack<T, N>& b, std::integer_sequence<int, I...>) {
  return shuffled<I...>(a, b);
}

/// Transposes the square that each 16 bytes of the Q packs make up.
template <class T, int N, int Q>
WEFT_INLINE void transpose_squares(Pack<T, N> (&packs)[Q]) {
  WEFT_UNROLL
  for (int round = 1; round < Q; round *= 2) {
    Pack<T, N> zipped[Q];
    WEFT_UNROLL
    for (int i = 0; i < Q / 2; ++i) {
      zipped[2 * i] = zip<0>(packs[i], packs[i + Q / 2], std::make_integer_sequence<int, N>{});
      zipped[2 * i + 1] = zip<1>(packs[i], packs[i + Q / 2], std::make_integer_sequence<int, N>{});
    }
    WEFT_UNROLL
    for (int i = 0; i < Q; ++i) packs[i] = zipped[i];
  }
}

/// A pack of pieces of 16 bytes, which lie `step` elements apart.
template <int N, class T>
WEFT_INLINE Pack<T, N> load_pieces(const T* from, Index step) {
  if constexpr (N * sizeof(T) == 16) {
    return load_pack<N>(from);
  } else {
    constexpr Index half = N * sizeof(T) / 32;
    return joined(load_pieces<N / 2>(from, step), load_pieces<N / 2>(from + half * step, step),
                  std::make_integer_sequence<int, N>{});
  }
}

template <class T, int N>
WEFT_INLINE void store_pieces(T* to, Index step, const Pack<T, N>& pack) {
  if constexpr (N * sizeof(T) == 16) {
    store_pack(to, pack);
  } else {
    constexpr Index half = N * sizeof(T) / 32;
    store_pieces(to, step, part<0>(pack, std::make_integer_sequence<int, N / 2>{}));
    store_pieces(to + half * step, step, part<N / 2>(pack, std::make_integer_sequence<int, N / 2>{}));
  }
}

/// One element of each of `count` rows, and then copies of the first.
template <int N, class T>
WEFT_INLINE Pack<T, N> gather_rows(const T* from, Index stride, int count) {
  return count == N && stride == 1 ? load_pack<N>(from) : gather_elements<N>(from, stride, count);
}

/// `count` rows of `width` elements.
template <class T>
struct RowBlock {
  T* data;
  Index row_stride, col_stride, width = 0;
  int count = 0;
};

/// Moves one column of `count` rows, 1 to N, to a pack, or with `Back` from it. Rows that are lacking repeat the first.
template <bool Back, int N, class T>
WEFT_INLINE void move_column(T* column, Index stride, int count, T* pack) {
  Back ? scatter(column, stride, count, load_pack<N>(pack)) : store_pack(pack, gather_rows<N>(column, stride, count));
}

/// Moves up to N rows to `columns`, a pack for each, or with `Back` from them.
template <bool Back, int N, class T>
WEFT_INLINE void turn(const RowBlock<T>& rows, T* columns) {
  if constexpr (turns_by_shuffles<T, N>) {
    constexpr int q = 16 / sizeof(T);
    if (rows.count == N && rows.col_stride == 1 && rows.width >= q) {
      for (Index next = 0; next < rows.width; next += q) {
        const Index j = next + q <= rows.width ? next : rows.width - q;  // The last square may overlap the one before.
        Pack<T, N> packs[q];
        WEFT_UNROLL
        for (int i = 0; i < q; ++i) {
          packs[i] = Back ? load_pack<N>(columns + (j + i) * N)
                          : load_pieces<N>(rows.data + i * rows.row_stride + j, q * rows.row_stride);
        }
        transpose_squares(packs);
        WEFT_UNROLL
        for (int i = 0; i < q; ++i) {
          Back ? store_pieces(rows.data + i * rows.row_stride + j, q * rows.row_stride, packs[i])
               : store_pack(columns + (j + i) * N, packs[i]);
        }
      }
      return;
    }
  }
  for (Index j = 0; j < rows.width; ++j)
    move_column<Back, N>(rows.data + j * rows.col_stride, rows.row_stride, rows.count, columns + j * N);
}

/// The same for the many blocks of a strip, `pitch` elements apart, a whole column at a time. To be stored `uncached`,
/// columns must be contiguous and aligned to a pack.
template <bool Back, int N, class T>
[[gnu::noinline]] WEFT_CPU_KERNEL void turn_strip(RowBlock<T> rows, T* blocks, Index pitch, bool uncached) {
  // No processor foresees the step to another column, so about 4 KiB of later ones are always on their way.
  const Index ahead = std::max<Index>(4096 / Index{sizeof(T)} / std::max(rows.count, N), 1);
  for (Index j = 0; j < rows.width; ++j) {
    T* column = rows.data + j * rows.col_stride;
    T* pack = blocks + j * N;
    const Index next = j + ahead < rows.width ? ahead * rows.col_stride : 0;
    int left = rows.count;
    if constexpr (Back && stores_uncached<T, N>) {
      for (; uncached && left >= N; left -= N, column += N, pack += pitch) store_uncached(column, load_pack<N>(pack));
    }
    for (; rows.row_stride == 1 && left >= N; left -= N, column += N, pack += pitch) {
      prefetch(column + next);
      move_column<Back, N>(column, 1, N, pack);
    }
    // A piece that is not aligned ends in one line more.
    if (!(Back && uncached)) prefetch(rows.data + j * rows.col_stride + (rows.count - 1) * rows.row_stride + next);
    for (; left > 0; left -= N, column += N * rows.row_stride, pack += pitch)
      move_column<Back, N>(column, rows.row_stride, std::min(left, N), pack);
  }
}

}  // namespace WEFT_SIMD
}  // namespace weft::detail
