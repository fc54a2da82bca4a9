// swap, dot and asum.
#include <weft/backends/kokkos_kernels/call.hpp>

#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_nrm1.hpp>
#if WEFT_KOKKOS_KERNELS_TAKES_INSTANCE
#include <KokkosBlas1_swap.hpp>
#endif

namespace weft::detail::kokkos_kernels {

template <class T>
void swap(const Stream& stream, Strided<T> x, Strided<T> y) {
  const auto routine = []([[maybe_unused]] const auto&... arguments) {
#if WEFT_KOKKOS_KERNELS_TAKES_INSTANCE
    KokkosBlas::swap(arguments...);
#endif
  };
  call<false>(stream, routine, x, y);
}

template <class T>
void dot(const Stream& stream, Strided<T> x, Strided<T> y, T* result) {
  const auto routine = [&]<class Exec>(const Exec& exec, const auto& x_view, const auto& y_view) {
    KokkosBlas::dot(exec, Unmanaged<T, Kokkos::LayoutLeft, Exec>(result), x_view, y_view);
  };
  call<false>(stream, routine, x, y);
}

void asum(const Stream& stream, Strided<double> x, double* result) {
  const auto routine = [&]<class Exec>(const Exec& exec, const auto& view) {
    KokkosBlas::nrm1(exec, Unmanaged<double, Kokkos::LayoutLeft, Exec>(result), view);
  };
  call<false>(stream, routine, x);
}

using Z = Kokkos::complex<double>;

template void swap(const Stream&, Strided<float>, Strided<float>);
template void swap(const Stream&, Strided<double>, Strided<double>);
template void dot(const Stream&, Strided<double>, Strided<double>, double*);
template void dot(const Stream&, Strided<Z>, Strided<Z>, Z*);

}  // namespace weft::detail::kokkos_kernels
