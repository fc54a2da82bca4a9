// An element-wise formula of 200 operations, of which 30 are exp, log and pow: ten terms of a rate law.
#pragma once

#include <Kokkos_Macros.hpp>

#include <cmath>

template <class T>
KOKKOS_INLINE_FUNCTION constexpr T term(T before, T t, T p, double k) {
  using std::exp, std::log, std::pow;
  const T rate = exp((t - k) / (t + 3 * k)) * (p + k), level = log(p * p + before * before + k);
  return (rate - level * (t / (k + 2))) / (pow(t * t + k, 0.1 * k) + k * p + before * before);
}

template <class T>
KOKKOS_INLINE_FUNCTION constexpr T formula(T t, T p) {
  T sum = term(term(term(term(term(t, t, p, 1.5), t, p, 2.25), t, p, 3.125), t, p, 4.375), t, p, 5.625);
  return term(term(term(term(term(sum, t, p, 6.1), t, p, 7.3), t, p, 8.7), t, p, 9.9), t, p, 10.7);
}
