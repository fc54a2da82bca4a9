#include <weft/backends/kokkos_kernels/call.hpp>

#include <KokkosBlas3_gemm.hpp>

namespace weft::detail::kokkos_kernels {
namespace {

/// The transpose of a matrix with contiguous rows. Only LayoutLeft and LayoutRight reach a vendor, and only a subview
/// gives them padding.
template <class Exec, class T>
auto transposed_view(const GemmMatrix<T>& m) {
  const Unmanaged<T**, Kokkos::LayoutLeft, Exec> padded(m.data, static_cast<std::size_t>(m.row_stride),
                                                        static_cast<std::size_t>(m.rows));
  return Kokkos::subview(padded, std::pair<Index, Index>(0, m.cols), Kokkos::ALL);
}

}  // namespace

// It computes transpose(c) = transpose(b) transpose(a). So the first operand is never marked "T", which is the one case
// that Kokkos Kernels may take from cuBLAS and sum with atomics.
template <class T>
void multiply(const Stream& stream, const Gemm<T>& gemm) {
  stream.visit([&]<class Exec>([[maybe_unused]] const Exec& exec) {
    if constexpr (has_vendor<Exec>) {
      const GemmMatrix<T>& a = gemm.a;
      const bool by_rows = a.col_stride == 1 && a.row_stride >= a.cols;
      const auto first = transposed_view<Exec>(gemm.b), product = transposed_view<Exec>(gemm.c);
      const auto second = transposed_view<Exec>(by_rows ? a : GemmMatrix<T>{a.data, a.cols, a.rows, a.col_stride, 1});
      const auto lock = lock_for<Exec>();
      if constexpr (takes_instance) {
        KokkosBlas::gemm(exec, "N", by_rows ? "N" : "T", T{1}, first, second, T{0}, product);
      } else {
        KokkosBlas::gemm("N", by_rows ? "N" : "T", T{1}, first, second, T{0}, product);
      }
    }
  });
}

template void multiply(const Stream&, const Gemm<float>&);
template void multiply(const Stream&, const Gemm<double>&);

}  // namespace weft::detail::kokkos_kernels
