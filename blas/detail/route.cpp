#include <weft/blas/detail/route.hpp>

#include <weft/backends/kokkos_kernels.hpp>

namespace weft::detail::level1 {

Route choose_route(const Stream& stream, const Call& call) {
  const bool reduces = call.routine == Routine::dot || call.routine == Routine::nrm2;
  const bool reaches_cublas = kokkos_kernels::has_cublas(stream) && call.x_stride == 1 && call.y_stride == 1;

  // Where nothing can run in parallel.
  if (!reduces && call.y_stride == 0) return Route::sequential;
  if (reduces && !kokkos_kernels::can_reduce(stream)) return Route::sequential;

  // Where Kokkos Kernels has no route.
  if (!kokkos_kernels::runs_on(stream)) return Route::parallel;
  if (call.x_stride <= 0 || call.y_stride <= 0) return Route::parallel;
  if (call.length > kokkos_kernels::max_length) return Route::parallel;
  if (call.alpha == Alpha::on_device) return Route::parallel;

  // Where it is wrong: it would turn NaN into 0, or sum squares in float.
  if (call.routine == Routine::scal && call.alpha == Alpha::zero) return Route::parallel;
  if (call.routine == Routine::nrm2 && call.single_precision && !reaches_cublas) return Route::parallel;

  return Route::kokkos_kernels;
}

}  // namespace weft::detail::level1
