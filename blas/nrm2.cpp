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

  template <class Sum, class P>
  WEFT_INLINE static void add_binned(Sum* sum, const P& x, const P&) {
    sum->add(x * x);
  }

  WEFT_INLINE static void finish(const Sums<1>& sum, std::byte* to) {
    *reinterpret_cast<float*>(to) = static_cast<float>(math::with_one_nan(std::sqrt(sum.values[0])));
  }
};

// Blue's method: tiny, middling and huge elements are summed apart, each class scaled by a power of two that keeps its
// squares, and a sum of 2^63 of them, within the normal range. NaN is middling.
struct DoubleNorm : Summation<double, 3> {
  static constexpr double tiny = 0x1p-480, huge = 0x1p480, up = 0x1p600, down = 0x1p-600;

  /// The magnitudes that are in class K, scaled, and zeros for the others.
  template <int K, class P>
  WEFT_INLINE static P in_class(const P& x) {
    const auto pick = [](auto v, auto zero) {
      if constexpr (K == 0) return (v < tiny ? v : zero) * up;
      if constexpr (K == 1) return ((v < tiny) | (v > huge)) ? zero : v;
      if constexpr (K == 2) return (v > huge ? v : zero) * down;
    };
    return map_vectors<double>(pick, absolute(x), P{});
  }

  template <class Accumulator, class P>
  WEFT_INLINE static void add(Accumulator& to, Index, const P& x, const P&) {
    const P classes[] = {in_class<0>(x), in_class<1>(x), in_class<2>(x)};
    WEFT_UNROLL
    for (int k = 0; k < 3; ++k) to.sums[k] = classes[k] * classes[k] + to.sums[k];
  }

  template <class Sum, class P>
  WEFT_INLINE static void add_binned(Sum* sums, const P& x, const P&) {
    const P low = in_class<0>(x), middle = in_class<1>(x), high = in_class<2>(x);
    sums[1].add(rounded_product(middle, middle));
    if (total(low + high) == 0) return;
    sums[0].add(rounded_product(low, low));
    sums[2].add(rounded_product(high, high));
  }

  // Beside the highest class that occurs, only the next can show.
  WEFT_INLINE static void finish(const Sums<3>& sum, std::byte* to) {
    const double low = sum.values[0], middle = sum.values[1], high = sum.values[2];
    const auto lowered = [](double squares) { return math::rounded_product(squares * down, down); };
    *reinterpret_cast<double*>(to) = math::with_one_nan(high != 0     ? std::sqrt(high + lowered(middle)) * up
                                                        : middle != 0 ? std::sqrt(middle + lowered(low))
                                                                      : std::sqrt(low) * down);
  }
};

/// The bits of a binned DoubleNorm, from one sum in place of three, or NaN unless each element is middling or 0.
struct MiddlingNorm : Products<double> {
  template <class Sum, class P>
  WEFT_INLINE static void add_binned(Sum* sum, const P& x, const P&) {
    const auto pick = [](auto v, auto zero) {
      return (((v < DoubleNorm::tiny) & (v != 0)) | (v > DoubleNorm::huge)) ? zero + NAN : v;
    };
    const P middle = map_vectors<double>(pick, absolute(x), P{});
    sum->add(rounded_product(middle, middle));
  }

  WEFT_INLINE static void finish(const Sums<1>& sum, std::byte* to) {
    *reinterpret_cast<double*>(to) = std::sqrt(sum.values[0]);
  }
};

bool middling_squares_serve(const Operands& operands, Route route, const Destination& to) {
  if (!operands.call().reproducible || to.tensor || operands.exchange() != nullptr) return false;
  reduce(operands, route, Binning<MiddlingNorm>{}, to);
  return !std::isnan(*reinterpret_cast<double*>(to.variable));
}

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
  if (is_single(x.type)) return sum(operands, route, FloatNorm{}, to);
  if (middling_squares_serve(operands, route, to)) return;
  if (route != Route::kokkos_kernels) return sum(operands, route, DoubleNorm{}, to);
  if (!plain_squares_serve(operands, to)) reduce(operands, Route::parallel, DoubleNorm{}, to);
}

}  // namespace weft::detail::level1
