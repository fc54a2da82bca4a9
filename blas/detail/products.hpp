// The sum of x[i] y[i] over real numbers, which several routines finish in their own ways.
#pragma once

#include <weft/backends/kokkos_kernels.hpp>
#include <weft/blas/detail/binned.hpp>

namespace weft::detail::level1 {

template <class R>
struct Products : Summation<R> {
  template <class Accumulator, class P>
  WEFT_INLINE static void add(Accumulator& to, Index, const P& x, const P& y) {
    to.sums[0] = widen(x) * widen(y) + to.sums[0];
  }

  template <class Sum, class P>
  WEFT_INLINE static void add_binned(Sum* sum, const P& x, const P& y) {
    sum->add(rounded_product(x, y));
  }

  static void delegate(const Operands& operands, double* sum) {
    kokkos_kernels::dot(operands.stream(), numbers(operands.x<R>()), numbers(operands.y<R>()), sum);
  }
};

}  // namespace weft::detail::level1
