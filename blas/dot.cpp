#include <weft/blas/dot.hpp>

#include <weft/backends/kokkos_kernels.hpp>
#include <weft/blas/detail/vectors.hpp>

#include <utility>

namespace weft::detail::level1 {
namespace {

constexpr const char* label = "weft::blas::dot";

template <class T>
struct DotKernel {
  static constexpr unsigned sums = 1;
  Strided<const T> x;
  Strided<const T> y;

  KOKKOS_FUNCTION void operator()(Index i, double* sum) const { *sum += double{x[i]} * double{y[i]}; }
};

template <class T>
struct StoreKernel {
  const double* from;
  T* to;

  KOKKOS_FUNCTION void operator()(Index) const { *to = static_cast<T>(*from); }
};

template <class T>
std::pair<Route, DotKernel<T>> prepare(const Stream& stream, const Array& x_array, const Array& y_array) {
  check_lengths(label, x_array, y_array);
  acquire(x_array, stream, Intent::read);
  acquire(y_array, stream, Intent::read);
  auto x = as_vector<const T>(x_array);
  auto y = as_vector<const T>(y_array);
  walk_forwards(x, y);
  return {choose_route(stream, {Routine::dot, std::same_as<T, float>, x.size, x.stride, y.stride}), {x, y}};
}

template <class T>
void sum_into(const Stream& stream, Route route, const DotKernel<T>& kernel, double* result) {
  const auto lock = kokkos_kernels::lock_reductions(stream);
  if (route == Route::kokkos_kernels) {
    kokkos_kernels::dot(stream, kernel.x, kernel.y, result);
  } else {
    sum(label, stream, route, kernel.x.size, kernel, result);
  }
}

}  // namespace

template <class T>
T dot(const Stream& stream, const Array& x, const Array& y) {
  const auto [route, kernel] = prepare<T>(stream, x, y);
  const auto lock = kokkos_kernels::lock_reductions(stream);
  if (route == Route::kokkos_kernels) return static_cast<T>(kokkos_kernels::dot(stream, kernel.x, kernel.y));
  return static_cast<T>(sum(label, stream, route, kernel.x.size, kernel)[0]);
}

template <class T>
void dot(const Stream& stream, const Array& result, const Array& x, const Array& y) {
  const auto [route, kernel] = prepare<T>(stream, x, y);
  acquire(result, stream, Intent::overwrite);
  T* const target = as_vector<T>(result).data;
  if constexpr (std::same_as<T, double>) {
    if (!overlap(result, x) && !overlap(result, y)) return sum_into(stream, route, kernel, target);
  }
  // The sum must be rounded to float, or must not touch its target, an element of x or y, while it runs.
  const Scratch scratch(stream, sizeof(double));
  double* const wide = reinterpret_cast<double*>(scratch.data());
  sum_into(stream, route, kernel, wide);
  for_each("weft::blas::dot::store", stream, Route::parallel, 1, StoreKernel<T>{wide, target});
}

template float dot(const Stream&, const Array&, const Array&);
template double dot(const Stream&, const Array&, const Array&);
template void dot<float>(const Stream&, const Array&, const Array&, const Array&);
template void dot<double>(const Stream&, const Array&, const Array&, const Array&);

}  // namespace weft::detail::level1
