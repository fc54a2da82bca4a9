// dot and asum.
#include <weft/backends/kokkos_kernels/call.hpp>

#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_nrm1.hpp>

namespace weft::detail::kokkos_kernels {

// It sums in the type of the result.
template <class T, class Wide>
void dot(const Stream& stream, Strided<T> x, Strided<T> y, Wide* result) {
  const auto routine = [&]<class Exec>(const Exec& exec, const auto& x_view, const auto& y_view) {
    WEFT_KOKKOS_BLAS(dot, exec, scalar_at<Exec>(result), x_view, y_view);
  };
  call(stream, routine, x, y);
}

void asum(const Stream& stream, Strided<double> x, double* result) {
  const auto routine = [&]<class Exec>(const Exec& exec, const auto& view) {
    WEFT_KOKKOS_BLAS(nrm1, exec, scalar_at<Exec>(result), view);
  };
  call(stream, routine, x);
}

using C = Kokkos::complex<float>;
using Z = Kokkos::complex<double>;

template void dot(const Stream&, Strided<float>, Strided<float>, double*);
template void dot(const Stream&, Strided<double>, Strided<double>, double*);
template void dot(const Stream&, Strided<C>, Strided<C>, Z*);
template void dot(const Stream&, Strided<Z>, Strided<Z>, Z*);

}  // namespace weft::detail::kokkos_kernels
