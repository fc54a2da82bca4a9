#include <weft/backends/kokkos_kernels/updates.hpp>

namespace weft::detail::kokkos_kernels {

template void axpby(const Stream&, float, Strided<float>, float, Strided<float>);
template void scal(const Stream&, float, Strided<float>);

}  // namespace weft::detail::kokkos_kernels
