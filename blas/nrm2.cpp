#include <weft/blas/nrm2.hpp>

#include <weft/blas/detail/products.hpp>

#include <cmath>

namespace weft::detail::level1 {
namespace {

// The square of any float is well inside the range of double.
struct FloatNorm : Products<float> {
  template <class Accumulator, class P>
  WEFT_INLINE static void add(Accumulator& to, Index, const P& x, const P&) {
    to.sums[0] = widen(x) * widen(x) + to.sums[0];
  }

  WEFT_INLINE static void finish(const Sums<1>& sum, std::byte* to) {
    *reinterpret_cast<float*>(to) = static_cast<float>(std::sqrt(sum.values[0]));
  }
};

// Blue's method: tiny, middling and huge elements are summed apart, each class scaled by a power of two that keeps its
// squares, and a sum of 2^63 of them, within the normal range. NaN is middling.
struct DoubleNorm : Summation<double, 3> {
  static constexpr double tiny = 0x1p-480, huge = 0x1p480, up = 0x1p600, down = 0x1p-600;

  template <class Accumulator, class P>
  WEFT_INLINE static void add(Accumulator& to, Index, const P& x, const P&) {
    const P a = absolute(x);
    const P classes[] = {
        map_vectors<double>([](auto v, auto zero) { return (v < tiny ? v : zero) * up; }, a, P{}),
        map_vectors<double>([](auto v, auto zero) { return ((v < tiny) | (v > huge)) ? zero : v; }, a, P{}),
        map_vectors<double>([](auto v, auto zero) { return (v > huge ? v : zero) * down; }, a, P{})};
    WEFT_UNROLL
    for (int k = 0; k < 3; ++k) to.sums[k] = classes[k] * classes[k] + to.sums[k];
  }

  // Beside the highest class that occurs, only the next can show.
  WEFT_INLINE static void finish(const Sums<3>& sum, std::byte* to) {
    const double low = sum.values[0], middle = sum.values[1], high = sum.values[2];
    *reinterpret_cast<double*>(to) = high != 0     ? std::sqrt(high + middle * down * down) * up
                                     : middle != 0 ? std::sqrt(middle + low * down * down)
                                                   : std::sqrt(low) * down;
  }
};

/// Tries Kokkos Kernels' sum of unscaled squares. It stands if none overflowed, and those that underflowed cannot show.
bool plain_squares_serve(const Operands& operands, const Destination& to) {
  deliver(operands.stream(), to,
          [&](std::byte* sum) { Products<double>::delegate(operands, reinterpret_cast<double*>(sum)); });
  double& result = *reinterpret_cast<double*>(to.variable);
  if (!std::isfinite(result) || result < 0x1p-900) return false;
  result = std::sqrt(result);
  return true;
}

}  // namespace

void nrm2(const Stream& stream, const TypedArray& x, const Destination& to) {
  const Operands operands(Routine::nrm2, stream, x);
  Call call = operands.call();
  call.returns_number = !to.tensor;
  const Route route = choose_route(stream, call);
  if (is_single(x.type)) return reduce(operands, route, FloatNorm{}, to);
  if (route != Route::kokkos_kernels) return reduce(operands, route, DoubleNorm{}, to);
  if (!plain_squares_serve(operands, to)) reduce(operands, Route::parallel, DoubleNorm{}, to);
}

}  // namespace weft::detail::level1
