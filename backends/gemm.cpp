#include <weft/backends/gemm.hpp>

#include <weft/backends/kokkos_kernels.hpp>
#include <weft/backends/math.hpp>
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
    const Index end = std::min(tiles * (lane.group() + 1) / lane.groups() * tile_rows, gemm.c.rows);
    for (Index i = tiles * lane.group() / lane.groups() * tile_rows; i < end; i += share_rows) {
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

}  // namespace

bool has_gemm(const Stream& stream) { return stream.on_host() || kokkos_kernels::has_vendor_blas(stream); }

template <class T>
void multiply(const Stream& stream, const Gemm<T>& gemm) {
  if (kokkos_kernels::has_vendor_blas(stream)) return kokkos_kernels::multiply(stream, gemm);
  const Index worth_a_thread = gemm.c.rows * gemm.c.cols * gemm.b.rows / 65536;
  Cpu::launch<Bounds<1>>(stream, "weft::gemm", {std::clamp<Index>(worth_a_thread, 1, Cpu::processors(stream))},
                         HostGemm<T>{gemm});
}

template void multiply(const Stream&, const Gemm<float>&);
template void multiply(const Stream&, const Gemm<double>&);

}  // namespace weft::detail
