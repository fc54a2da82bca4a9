#include <weft/blas/dot.hpp>

#include <weft/blas/detail/products.hpp>

namespace weft::detail::level1 {
namespace {

template <class R>
struct RealDot : Products<R> {
  WEFT_INLINE static void finish(const Sums<1>& sum, std::byte* to) {
    *reinterpret_cast<R*>(to) = static_cast<R>(sum.values[0]);
  }
};

// The sums hold real and imaginary parts in turn. An element's two products meet before they join them, or the sum of
// either kind alone might overflow.
template <class R>
struct ComplexDot : Summation<R, 1, 2> {
  using Partial = Sums<2>;

  double sign;  ///< Of the imaginary part of x.

  template <class Accumulator, int N>
  WEFT_INLINE void add(Accumulator& to, Index, const Pack<R, N>& x, const Pack<R, N>& y) const {
    const auto re = tabulate<double, N>([&](int i) { return double{x[i & ~1]}; });
    const auto im = tabulate<double, N>([&](int i) { return double{x[i | 1]}; });
    to.sums[0] = (re * widen(y) + alternating<N>(-sign, sign) * im * swap_parts(widen(y))) + to.sums[0];
  }

  template <class Sum, int N>
  WEFT_INLINE void add_binned(Sum* sums, const Pack<double, N>& x, const Pack<double, N>& y) const {
    sums[0].add(rounded_product(alternating<N>(1.0, -sign) * x, y));
    sums[1].add(rounded_product(alternating<N>(1.0, sign) * x, swap_parts(y)));
  }

  template <class Accumulator>
  WEFT_INLINE static Sums<2> close(const Accumulator& from) {
    Sums<2> sum;
    WEFT_UNROLL
    for (int i = 0; i < from.sums[0].size; ++i) sum.values[i % 2] += from.sums[0][i];
    return sum;
  }

  WEFT_INLINE static void finish(const Sums<2>& sum, std::byte* to) {
    for (int part = 0; part < 2; ++part) reinterpret_cast<R*>(to)[part] = static_cast<R>(sum.values[part]);
  }

  /// Conjugates x.
  static void delegate(const Operands& operands, double* sums) {
    kokkos_kernels::dot(operands.stream(), numbers<2>(operands.x<R>()), numbers<2>(operands.y<R>()),
                        reinterpret_cast<Kokkos::complex<double>*>(sums));
  }
};

void inner_product(Routine routine, const Stream& stream, const TypedArray& x, const TypedArray& y,
                   const Destination& to) {
  const Operands operands(routine, stream, x, y);
  const Route route = operands.route();
  with_real_type(x.type, [&]<class R>() {
    if (holds_complex(x.type))
      return sum(operands, route, ComplexDot<R>{{}, routine == Routine::dotc ? -1.0 : 1.0}, to);
    sum(operands, route, RealDot<R>{}, to);
  });
}

}  // namespace

void dot(const Stream& stream, const TypedArray& x, const TypedArray& y, const Destination& to) {
  inner_product(Routine::dot, stream, x, y, to);
}

void dotc(const Stream& stream, const TypedArray& x, const TypedArray& y, const Destination& to) {
  inner_product(Routine::dotc, stream, x, y, to);
}

}  // namespace weft::detail::level1
