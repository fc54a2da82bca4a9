#include <weft/backends/gemm.hpp>

#include <weft/backends/kokkos_kernels.hpp>
#include <weft/backends/math.hpp>
#include <weft/backends/reduction.hpp>
#include <weft/backends/target.hpp>

#include <algorithm>

namespace weft::detail {
namespace {

using math::AddProduct;

/// A thread's share of a product. Kokkos Kernels' own GEMM takes several times as long on a CPU.
template <class T>
struct HostGemm {
  static constexpr int pack = simd_bytes / static_cast<int>(sizeof(T));
  // A tile of c fills the registers, and a panel of b the first-level cache.
  static constexpr int tile_rows = 6, tile_packs = simd_bytes == 64 ? 4 : 2;
  static constexpr Index panel_depth = 16384 / (simd_bytes * 2), share_rows = Index{32} * tile_rows;

  Gemm<T> gemm;

  void operator()(const SingleLane& lane) const {
    const Index tiles = (gemm.c.rows + tile_rows - 1) / tile_rows;
    const Share own = even_share(tiles, lane.group(), lane.groups());
    const Index end = std::min(own.last * tile_rows, gemm.c.rows);
    for (Index i = own.first * tile_rows; i < end; i += share_rows) {
      const Index last = std::min(i + share_rows, end);
      for (Index k = 0; k < gemm.b.rows; k += panel_depth) {
        Index j = 0;
        for (; gemm.c.cols - j > Index{tile_packs - 1} * pack; j += Index{tile_packs} * pack)
          add_panel<tile_packs>(i, last, k, j);
        for (; gemm.c.cols - j > pack; j += Index{2} * pack) add_panel<2>(i, last, k, j);
        if (j < gemm.c.cols) add_panel<1>(i, last, k, j);
      }
    }
  }

  /// Adds to rows [first, last) of c what the panel of b from (k, j) gives them.
  template <int Packs>
  void add_panel(Index first, Index last, Index k, Index j) const {
    const auto &a = gemm.a, &b = gemm.b, &c = gemm.c;
    const Index depth = std::min(panel_depth, b.rows - k);
    const auto count = [&](int p) { return static_cast<int>(std::min<Index>(c.cols - j - Index{p} * pack, pack)); };
    Pack<T, pack> panel[panel_depth][Packs];
    for (Index d = 0; d < depth; ++d) {
      for (int p = 0; p < Packs; ++p)
        panel[d][p] = gather<pack>(b.data + (k + d) * b.row_stride + j + p * pack, 1, count(p));
    }
    for (Index i = first; i < last; i += tile_rows) {
      const T* rows[tile_rows];
      WEFT_UNROLL
      for (int r = 0; r < tile_rows; ++r)
        rows[r] = a.data + std::min(i + r, last - 1) * a.row_stride + k * a.col_stride;
      Pack<T, pack> sums[tile_rows][Packs]{};
      for (Index d = 0; d < depth; ++d) {
        WEFT_UNROLL
        for (int e = 0; e < tile_rows * Packs; ++e) {
          auto& sum = sums[e / Packs][e % Packs];
          sum = map_vectors<T>(AddProduct(), sum, broadcast<pack>(rows[e / Packs][d * a.col_stride]),
                               panel[d][e % Packs]);
        }
      }
      WEFT_UNROLL
      for (int e = 0; e < tile_rows * Packs; ++e) {
        if (i + e / Packs >= last) break;
        T* const to = c.data + (i + e / Packs) * c.row_stride + j + e % Packs * pack;
        const auto before = k == 0 ? Pack<T, pack>{} : gather<pack>(to, 1, count(e % Packs));
        scatter(to, 1, count(e % Packs),
                map_vectors<T>(AddProduct(), before, sums[e / Packs][e % Packs], broadcast<pack>(T{1})));
      }
    }
  }
};

/// For long rows of a and columns of b that are both contiguous, as in the Gram matrix of a column-major basis. Each
/// element of c is a dot product, so nothing is transposed.
template <class T>
struct HostDots {
  static constexpr int pack = simd_bytes / static_cast<int>(sizeof(T));
  static constexpr int tile_rows = 4, tile_cols = simd_bytes == 64 ? 4 : 2;

  Gemm<T> gemm;

  void operator()(const SingleLane&) const {
    const auto &a = gemm.a, &b = gemm.b, &c = gemm.c;
    const bool is_symmetric = a.data == b.data && a.row_stride == b.col_stride && c.rows == c.cols;
    Index turn = 0;
    for (Index i = 0; i < c.rows; i += tile_rows) {
      for (Index j = is_symmetric ? i : 0; j < c.cols; j += tile_cols) fill_tile(i, j, turn++, is_symmetric);
    }
    for (Index i = 1; is_symmetric && i < c.rows; ++i) {
      for (Index j = 0; j < i; ++j) c.data[i * c.row_stride + j] = c.data[j * c.row_stride + i];
    }
  }

  /// Each `turn` also asks for what follows two of the lines, which the next block of a tall matrix will need.
  void fill_tile(Index i, Index j, Index turn, bool is_symmetric) const {
    const auto &a = gemm.a, &b = gemm.b, &c = gemm.c;
    const auto row_of_a = [&](Index row) { return a.data + std::min(row, c.rows - 1) * a.row_stride; };
    const auto column_of_b = [&](Index column) { return b.data + std::min(column, c.cols - 1) * b.col_stride; };
    const Index depth = b.rows, step = is_symmetric ? 2 : 1;
    const T *const next_a = row_of_a(step * turn) + depth, *const next_b = column_of_b(step * turn + step - 1) + depth;
    Pack<T, pack> sums[tile_rows * tile_cols]{};
    Index k = 0;
    for (; k + pack <= depth; k += pack) {
      WEFT_UNROLL
      for (int e = 0; e < tile_rows * tile_cols; ++e) {
        sums[e] = map_vectors<T>(AddProduct(), sums[e], load_pack<pack>(row_of_a(i + e / tile_cols) + k),
                                 load_pack<pack>(column_of_b(j + e % tile_cols) + k));
      }
      prefetch(next_a + k), prefetch(next_b + k);
    }
    T totals[tile_rows * tile_cols];
    WEFT_UNROLL
    for (int e = 0; e < tile_rows * tile_cols; ++e) totals[e] = fold(Sum{}, sums[e]);
    for (int e = 0; e < tile_rows * tile_cols; ++e) {
      const Index row = i + e / tile_cols, column = j + e % tile_cols;
      if (row >= c.rows || column >= c.cols) continue;
      for (Index d = k; d < depth; ++d) totals[e] = AddProduct()(totals[e], row_of_a(row)[d], column_of_b(column)[d]);
      c.data[row * c.row_stride + column] = totals[e];
    }
  }
};

}  // namespace

bool has_gemm(const Stream& stream) { return stream.on_host() || kokkos_kernels::has_vendor_blas(stream); }

template <class T>
void multiply(const Stream& stream, const Gemm<T>& gemm) {
  if (kokkos_kernels::has_vendor_blas(stream)) return kokkos_kernels::multiply(stream, gemm);
  const Index worth_a_thread = gemm.c.rows * gemm.c.cols * gemm.b.rows / 65536;
  Cpu::launch<Bounds<1>>(stream, "weft::gemm", {std::clamp<Index>(worth_a_thread, 1, Cpu::processors(stream))},
                         HostGemm<T>{gemm});
}

template <class T>
void multiply_alone(const Stream& stream, const Gemm<T>& gemm) {
  if (gemm.b.col_stride != 1) return Cpu::launch<Bounds<1>>(stream, "weft::gemm", Grid::within(0), HostDots<T>{gemm});
  Cpu::launch<Bounds<1>>(stream, "weft::gemm", Grid::within(0), HostGemm<T>{gemm});
}

template void multiply_alone(const Stream&, const Gemm<float>&);
template void multiply_alone(const Stream&, const Gemm<double>&);
template void multiply(const Stream&, const Gemm<float>&);
template void multiply(const Stream&, const Gemm<double>&);

}  // namespace weft::detail
