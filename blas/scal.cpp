#include <weft/blas/scal.hpp>

#include <weft/backends/kokkos_kernels.hpp>
#include <weft/blas/detail/vectors.hpp>

namespace weft::detail::level1 {
namespace {

template <class T>
struct ScalKernel {
  Coefficient<T> alpha;
  Strided<T> x;

  KOKKOS_FUNCTION void operator()(Index i) const { x[i] *= alpha.get(); }
};

}  // namespace

template <class T>
void scal(const Stream& stream, const ScalarArgument<T>& alpha_argument, const Array& x_array) {
  auto x = as_vector<T>(x_array);
  if (x.size == 0) return;
  const ScalarInput<T> alpha_input(stream, alpha_argument, x_array);
  const Coefficient<T> alpha = alpha_input.coefficient();
  acquire(x_array, stream, Intent::write);
  walk_forwards(x);

  const Route route = choose_route(stream, {Routine::scal, std::same_as<T, float>, x.size, 1, x.stride, alpha.kind()});
  if (route == Route::kokkos_kernels) {
    kokkos_kernels::scal(stream, alpha.value, x);
  } else {
    for_each("weft::blas::scal", stream, route, x.size, ScalKernel<T>{alpha, x});
  }
}

template void scal(const Stream&, const ScalarArgument<float>&, const Array&);
template void scal(const Stream&, const ScalarArgument<double>&, const Array&);

}  // namespace weft::detail::level1
