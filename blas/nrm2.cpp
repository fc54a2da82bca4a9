#include <weft/blas/nrm2.hpp>

#include <weft/backends/kokkos_kernels.hpp>
#include <weft/blas/detail/vectors.hpp>

#include <cmath>
#include <limits>

namespace weft::detail::level1 {
namespace {

// Blue's method: tiny, middling and huge elements are summed apart, each class scaled by a power of two that keeps
// its squares, and a sum of 2^63 of them, within the normal range of double. Every float is middling.
template <class T>
struct Nrm2Kernel {
  static constexpr unsigned sums = 3;
  static constexpr double scale = 0x1p600;
  Strided<const T> x;

  KOKKOS_FUNCTION void operator()(Index i, double* sum) const {
    const double a = x[i] < 0 ? -x[i] : x[i];
    if (a < 0x1p-480) {
      sum[0] += (a * scale) * (a * scale);
    } else if (a > 0x1p480) {
      sum[2] += (a / scale) * (a / scale);
    } else {
      sum[1] += a * a;  // NaN comes here.
    }
  }

  static double finish(const std::array<double, sums>& sum) {
    if (std::isnan(sum[1])) return sum[1];  // std::hypot would let an infinity hide it.
    return std::hypot(std::hypot(std::sqrt(sum[0]) / scale, std::sqrt(sum[1])), std::sqrt(sum[2]) * scale);
  }
};

// Whether a norm from unscaled squares is right: none overflowed, and all that underflowed are lost in rounding.
template <class T>
bool is_trustworthy(T norm, Index length) {
  using Limits = std::numeric_limits<T>;
  return std::isfinite(norm) && norm >= std::sqrt(static_cast<T>(length) * (Limits::min() / Limits::epsilon()));
}

}  // namespace

template <class T>
T nrm2(const Stream& stream, const Array& x_array) {
  acquire(x_array, stream, Intent::read);
  auto x = as_vector<const T>(x_array);
  if (x.size == 0) return 0;
  walk_forwards(x);

  const auto lock = kokkos_kernels::lock_reductions(stream);
  Route route = choose_route(stream, {Routine::nrm2, std::same_as<T, float>, x.size, x.stride});
  if (route == Route::kokkos_kernels) {
    if (const T norm = kokkos_kernels::nrm2(stream, x); is_trustworthy(norm, x.size)) return norm;
    route = Route::parallel;
  }
  return static_cast<T>(Nrm2Kernel<T>::finish(sum("weft::blas::nrm2", stream, route, x.size, Nrm2Kernel<T>{x})));
}

template float nrm2(const Stream&, const Array&);
template double nrm2(const Stream&, const Array&);

}  // namespace weft::detail::level1
