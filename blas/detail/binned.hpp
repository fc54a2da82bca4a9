// The reproducible forms of the sums.
#pragma once

#include <weft/backends/binned.hpp>
#include <weft/blas/detail/reduce.hpp>

namespace weft::detail::level1 {

/// A state of Sum.
template <int K>
struct BinnedSums {
  Binned<double> at[K];

  WEFT_INLINE friend BinnedSums operator+(BinnedSums a, const BinnedSums& b) {
    WEFT_UNROLL
    for (int k = 0; k < K; ++k) a.at[k] = a.at[k] + b.at[k];
    return a;
  }
};

/// The Summation `Plain`, with the K sums that its `add_binned(sums, x, y)` makes.
template <class Plain, int K = sizeof(typename Plain::Partial) / sizeof(double)>
struct Binning : Summation<typename Plain::Real, K, Plain::parts> {
  using Partial = BinnedSums<K>;
  static constexpr bool sum_is_result = false;
  static constexpr int chains = 1;

  Plain plain;

  template <int N>
  struct Accumulator {
    BinnedFor<N> sums[K];
  };

  template <int N, class P>
  WEFT_INLINE void add(Accumulator<N>& to, Index, const P& x, const P& y) const {
    plain.add_binned(to.sums, widen(x), widen(y));
  }

  template <int N>
  WEFT_INLINE static Partial close(const Accumulator<N>& accumulator) {
    Partial partial;
    WEFT_UNROLL
    for (int k = 0; k < K; ++k) partial.at[k] = accumulator.sums[k].folded();
    return partial;
  }

  WEFT_INLINE void finish(const Partial& partial, std::byte* to) const {
    Sums<K> rounded;
    WEFT_UNROLL
    for (int k = 0; k < K; ++k) rounded.values[k] = BinnedSum<false>::finish(partial.at[k], 1);
    plain.finish(rounded, to);
  }
};

/// reduce(), in the form that the call asks for.
template <class Plain>
void sum(const Operands& operands, Route route, const Plain& plain, const Destination& to) {
  operands.call().reproducible ? reduce(operands, route, Binning<Plain>{{}, plain}, to)
                               : reduce(operands, route, plain, to);
}

}  // namespace weft::detail::level1
