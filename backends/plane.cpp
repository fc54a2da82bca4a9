#include <weft/backends/plane.hpp>

#include <weft/backends/pack.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace weft::detail {
namespace {

template <int Count>
constexpr auto up_to = std::make_integer_sequence<int, Count>{};

/// Transposes in registers, with words of type T for the elements. `to` has contiguous rows, and `from` contiguous
/// columns.
template <class T>
class Transposer {
 public:
  /// Gives false, and does nothing, if the matrix is too small.
  WEFT_CPU_KERNEL static bool run(Plane<std::byte> to, Plane<const std::byte> from, Index rows, Index cols) {
    if (cols >= n && rows >= side && (cols >= rows || rows < n)) {
      from.col_step == rows* size ? into_packs<false>(to, from, rows, cols) : into_packs<true>(to, from, rows, cols);
      return true;
    }
    if (rows >= n && cols >= side) return into_pieces(to, from, rows, cols), true;
    if constexpr (sizeof(T) == 4) return weave<2>(to, from, rows, cols) || weave<3>(to, from, rows, cols);
    return false;
  }

 private:
  /// The elements in a register, and in each 16 bytes of it. Shuffles within those are the quick ones.
  static constexpr int n = std::min<int>(simd_bytes / sizeof(T), 16), side = 16 / sizeof(T);
  static constexpr Index size = sizeof(T);

  template <int N = n>
  static Pack<T, N> load(const std::byte* from) {
    Pack<T, N> pack;
    std::memcpy(&pack.raw, from, sizeof pack.raw);
    return pack;
  }

  template <int N>
  static void store(std::byte* to, const Pack<T, N>& pack) {
    std::memcpy(to, &pack.raw, sizeof pack.raw);
  }

  template <int N, int... I>
  static Pack<T, 2 * N> joined(const Pack<T, N>& a, const Pack<T, N>& b, std::integer_sequence<int, I...>) {
    return shuffled<I...>(a, b);
  }

  /// A pack of pieces of 16 bytes, which lie `step` bytes apart.
  template <int N = n>
  static Pack<T, N> load_pieces(const std::byte* from, Index step) {
    if constexpr (N == side) {
      return load<N>(from);
    } else {
      return joined(load_pieces<N / 2>(from, step), load_pieces<N / 2>(from + N / side / 2 * step, step), up_to<N>);
    }
  }

  template <int N>
  static void store_pieces(std::byte* to, Index step, const Pack<T, N>& pack) {
    if constexpr (N == side) {
      store(to, pack);
    } else {
      store_pieces(to, step, part<0>(pack, up_to<N / 2>));
      store_pieces(to + N / side / 2 * step, step, part<N / 2>(pack, up_to<N / 2>));
    }
  }

  /// Within each 16 bytes, the elements of one half of `a` and of `b`, in turn.
  template <int Half, int... I>
  static Pack<T, n> zip(const Pack<T, n>& a, const Pack<T, n>& b, std::integer_sequence<int, I...>) {
    return shuffled<(I % 2 * n + I / side * side + Half * side / 2 + I % side / 2)...>(a, b);
  }

  /// Transposes the square that each 16 bytes of the packs make up.
  static void transpose_squares(Pack<T, n> (&packs)[side]) {
    WEFT_UNROLL
    for (int round = 1; round < side; round *= 2) {
      Pack<T, n> zipped[side];
      WEFT_UNROLL
      for (int k = 0; k < side / 2; ++k) {
        zipped[2 * k] = zip<0>(packs[k], packs[k + side / 2], up_to<n>);
        zipped[2 * k + 1] = zip<1>(packs[k], packs[k + side / 2], up_to<n>);
      }
      WEFT_UNROLL
      for (int k = 0; k < side; ++k) packs[k] = zipped[k];
    }
  }

  /// Calls `body(first)` for blocks of that `length` that cover `count`. The last may overlap the one before.
  template <class Body>
  static void for_each_block(Index count, Index length, Body body) {
    WEFT_NO_UNROLL
    for (Index first = 0; first < count - length; first += length) body(first);
    body(count - length);
  }

  /// No processor foresees the step to further columns, if there are gaps between them.
  template <bool HasGaps>
  static void into_packs(Plane<std::byte> to, Plane<const std::byte> from, Index rows, Index cols) {
    for_each_block(cols, n, [&](Index j) {
      const std::byte* const columns = from.at(0, j);
      std::byte* const packs_of_rows = to.data + j * size;
      for_each_block(rows, side, [&](Index i) {
        // The four squares of a cache line each ask for some.
        WEFT_UNROLL
        for (int k = 0; HasGaps && k < (n + 3) / 4; ++k)
          prefetch(columns + i * size + (2 * n + k * 4 + (i / side & 3)) * from.col_step);
        Pack<T, n> packs[side];
        WEFT_UNROLL
        for (int k = 0; k < side; ++k)
          packs[k] = load_pieces(columns + k * from.col_step + i * size, side * from.col_step);
        transpose_squares(packs);
        WEFT_UNROLL
        for (int k = 0; k < side; ++k) store(packs_of_rows + (i + k) * to.row_step, packs[k]);
      });
    });
  }

  static void into_pieces(Plane<std::byte> to, Plane<const std::byte> from, Index rows, Index cols) {
    for_each_block(rows, n, [&](Index i) {
      for_each_block(cols, side, [&](Index j) {
        Pack<T, n> packs[side];
        WEFT_UNROLL
        for (int k = 0; k < side; ++k) packs[k] = load(from.at(0, j + k) + i * size);
        transpose_squares(packs);
        WEFT_UNROLL
        for (int k = 0; k < side; ++k) store_pieces(to.at(i + k, 0) + j * size, side * to.row_step, packs[k]);
      });
    });
  }

  /// Which of the elements of `Count` packs becomes element `e` of them, as tuples are taken apart or put `Together`.
  template <int Count, bool Together>
  static constexpr int source_of(int e) {
    return Together ? e % Count * n + e / Count : e % n * Count + e / n;
  }

  template <int... Source, int... I>
  static Pack<T, n> picked(const Pack<T, n>* packs, std::integer_sequence<int, I...>) {
    const Pack<T, n> of_two = shuffled<(Source < 2 * n ? Source : 0)...>(packs[0], packs[1]);
    if constexpr (((Source < 2 * n) && ...)) {
      return of_two;
    } else {
      return shuffled<(Source < 2 * n ? I : Source - n)...>(of_two, packs[2]);
    }
  }

  template <int Count, bool Together, int... I>
  static void weave_block(std::byte* to, Index to_step, const std::byte* from, Index from_step,
                          std::integer_sequence<int, I...> each) {
    Pack<T, n> packs[Count];
    WEFT_UNROLL
    for (int k = 0; k < Count; ++k) packs[k] = load(from + k * from_step);
    store(to, picked<source_of<Count, Together>(I)...>(packs, each));
    store(to + to_step, picked<source_of<Count, Together>(n + I)...>(packs, each));
    if constexpr (Count == 3) store(to + 2 * to_step, picked<source_of<Count, Together>(2 * n + I)...>(packs, each));
  }

  /// For pairs or triples that follow one another, such as coordinates, which are shorter than a square.
  template <int Count>
  static bool weave(Plane<std::byte> to, Plane<const std::byte> from, Index rows, Index cols) {
    if (rows == Count && from.col_step == Count * size && cols >= n) {
      for_each_block(cols, n, [&](Index j) {
        weave_block<Count, false>(to.at(0, j), to.row_step, from.at(0, j), n * size, up_to<n>);
      });
      return true;
    }
    if (cols != Count || to.row_step != Count * size || rows < n) return false;
    for_each_block(rows, n, [&](Index i) {
      weave_block<Count, true>(to.at(i, 0), n * size, from.at(i, 0), from.col_step, up_to<n>);
    });
    return true;
  }
};

template <int Size>
void copy_one_by_one(Plane<std::byte> to, Plane<const std::byte> from, Index rows, Index cols) {
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < cols; ++j) std::memcpy(to.at(i, j), from.at(i, j), Size);
  }
}

template <class T>
void repeat_column(Plane<std::byte> to, Plane<const std::byte> from, Index rows, Index cols) {
  for (Index i = 0; i < rows; ++i) {
    T word;
    std::memcpy(&word, from.at(i, 0), sizeof word);
    for (Index j = 0; j < cols; ++j) std::memcpy(to.at(i, 0) + j * sizeof word, &word, sizeof word);
  }
}

template <class T>
void copy_words(Plane<std::byte> to, Plane<const std::byte> from, Index rows, Index cols) {
  constexpr Index size = sizeof(T);
  if (to.col_step == size && from.col_step == 0) return repeat_column<T>(to, from, rows, cols);
  if (to.col_step != size || from.row_step != size || !Transposer<T>::run(to, from, rows, cols))
    copy_one_by_one<size>(to, from, rows, cols);
}

/// Only whole cache lines go past the cache: one that is stored partly so and partly not is very slow.
template <int N = simd_bytes>
void copy_uncached(std::byte* to, const std::byte* from, Index bytes) {
  Index done = 0;
  if constexpr (stores_uncached<std::uint8_t, N>) {
    done = std::min(static_cast<Index>(-reinterpret_cast<std::uintptr_t>(to) % cache_line), bytes);
    if (done > 0) std::memcpy(to, from, done);
    for (const Index end = bytes - (bytes - done) % cache_line; done < end; done += N) {
      store_uncached(reinterpret_cast<std::uint8_t*>(to + done),
                     load_pack<N>(reinterpret_cast<const std::uint8_t*>(from + done)));
    }
  }
  if (done < bytes) std::memcpy(to + done, from + done, bytes - done);
}

void copy_rows(Plane<std::byte> to, Plane<const std::byte> from, Index rows, Index row_bytes, bool uncached) {
  if (to.row_step == row_bytes && from.row_step == row_bytes) row_bytes *= std::exchange(rows, 1);
  for (Index i = 0; i < rows; ++i) {
    if (uncached) {
      copy_uncached(to.at(i, 0), from.at(i, 0), row_bytes);
    } else {
      std::memcpy(to.at(i, 0), from.at(i, 0), row_bytes);
    }
  }
}

constexpr Index buffer_bytes = Index{1} << 16;

/// Puts contiguous rows together in the cache first.
[[gnu::noinline]] void copy_by_buffer(Plane<std::byte> to, Plane<const std::byte> from, Index rows, Index cols,
                                      int size) {
  alignas(cache_line) std::byte buffer[buffer_bytes + buffer_bytes / 8];
  const Index row_bytes = cols * size, together = buffer_bytes / std::max<Index>(row_bytes, 512) / 16 * 16;
  const bool has_gaps = to.row_step != row_bytes;
  // The line between rows keeps them apart in the cache's sets.
  const Index pitch = row_bytes + (has_gaps ? cache_line : 0);
  for (Index first = 0; first < rows; first += together) {
    const Index count = std::min(together, rows - first);
    copy_plane({buffer, pitch, size}, from.from(first, 0), count, cols, size);
    copy_rows(to.from(first, 0), {buffer, pitch, size}, count, row_bytes, true);
  }
}

}  // namespace

TileShape tile_shape(Index rows, Index cols, int element_size) {
  const Index side = element_size <= 4 ? 128 : 64;
  // What is less than two tiles long is one, as the rest of it would be a short stretch.
  const auto fitted = [side](Index extent, Index wanted) {
    return extent < 2 * wanted ? extent : wanted / side * side;
  };
  const Index few_rows = fitted(rows, side), few_cols = fitted(cols, side);
  return {fitted(rows, std::max(side * side / few_cols, side)), fitted(cols, std::max(side * side / few_rows, side))};
}

void copy_plane(Plane<std::byte> to, Plane<const std::byte> from, Index rows, Index cols, int element_size,
                bool uncached) {
  if (rows > 1 && (cols == 1 || std::abs(to.row_step) < std::abs(to.col_step)))
    to = to.transposed(), from = from.transposed(), std::swap(rows, cols);
  if (to.col_step == element_size && from.col_step == element_size)
    return copy_rows(to, from, rows, cols * element_size, uncached);
  if (uncached && to.col_step == element_size && 16 * cols * element_size <= buffer_bytes)
    return copy_by_buffer(to, from, rows, cols, element_size);
  switch (element_size) {  // clang-format off
    case 1: return copy_words<std::uint8_t>(to, from, rows, cols);
    case 2: return copy_words<std::uint16_t>(to, from, rows, cols);
    case 4: return copy_words<std::uint32_t>(to, from, rows, cols);
    case 8: return copy_words<std::uint64_t>(to, from, rows, cols);
    default: return copy_one_by_one<16>(to, from, rows, cols);
  }  // clang-format on
}

}  // namespace weft::detail
