#include <weft/backends/kokkos_kernels/updates.hpp>

namespace weft::detail::kokkos_kernels {

using C = Kokkos::complex<float>;
using Z = Kokkos::complex<double>;

template void axpby(const Stream&, C, Strided<C>, C, Strided<C>);
template void axpby(const Stream&, Z, Strided<Z>, Z, Strided<Z>);
template void scal(const Stream&, C, Strided<C>);
template void scal(const Stream&, Z, Strided<Z>);

}  // namespace weft::detail::kokkos_kernels
