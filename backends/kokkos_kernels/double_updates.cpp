#include <weft/backends/kokkos_kernels/updates.hpp>

namespace weft::detail::kokkos_kernels {

template void axpby(const Stream&, double, Strided<double>, double, Strided<double>);
template void scal(const Stream&, double, Strided<double>);

}  // namespace weft::detail::kokkos_kernels
