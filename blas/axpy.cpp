#include <weft/blas/axpy.hpp>

#include <weft/backends/kokkos_kernels.hpp>
#include <weft/blas/detail/vectors.hpp>

namespace weft::detail::level1 {
namespace {

template <class T>
struct AxpyKernel {
  Coefficient<T> alpha;
  Strided<const T> x;
  Strided<T> y;

  KOKKOS_FUNCTION void operator()(Index i) const {
    if (const T a = alpha.get(); a != T(0)) y[i] += a * x[i];
  }
};

}  // namespace

template <class T>
void axpy(const Stream& stream, const ScalarArgument<T>& alpha_argument, const Array& x_array, const Array& y_array) {
  check_lengths("weft::blas::axpy", x_array, y_array);
  auto y = as_vector<T>(y_array);
  const ScalarInput<T> alpha_input(stream, alpha_argument, y_array);
  const Coefficient<T> alpha = alpha_input.coefficient();
  if (y.size == 0 || alpha.kind() == Alpha::zero) return;

  const Input<T> x_input(stream, x_array, y_array);
  auto x = x_input.vector();
  acquire(y_array, stream, Intent::write);
  walk_forwards(x, y);

  const Route route =
      choose_route(stream, {Routine::axpy, std::same_as<T, float>, y.size, x.stride, y.stride, alpha.kind()});
  if (route == Route::kokkos_kernels) {
    kokkos_kernels::axpy(stream, alpha.value, x, y);
  } else {
    for_each("weft::blas::axpy", stream, route, y.size, AxpyKernel<T>{alpha, x, y});
  }
}

template void axpy(const Stream&, const ScalarArgument<float>&, const Array&, const Array&);
template void axpy(const Stream&, const ScalarArgument<double>&, const Array&, const Array&);

}  // namespace weft::detail::level1
