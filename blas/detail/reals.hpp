// Vectors and scalars as the kernels see them. A complex vector is a real one of twice the length, so a routine that
// treats both parts alike needs no complex kernel.
#pragma once

#include <weft/backends/compiler.hpp>
#include <weft/backends/math.hpp>
#include <weft/backends/pack.hpp>
#include <weft/backends/strided.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace weft::detail::level1 {

template <class R, int Parts>
using Number = std::conditional_t<Parts == 2, Kokkos::complex<R>, R>;

template <class R>
struct Reals {
  R* data;
  Index size;    ///< The number of reals.
  Index stride;  ///< In reals, from one run to the next.
  int paired;    ///< 1 if the reals come in runs of two, as in a strided complex vector. Otherwise 0.

  WEFT_INLINE Index offset(Index i) const { return (i >> paired) * stride + (i & paired); }

  bool contiguous() const { return stride == 1; }
  bool aligned(int bytes) const { return reinterpret_cast<std::uintptr_t>(data) % bytes == 0; }
};

/// As Kokkos Kernels takes them. Paired reals can only become complex numbers.
template <int Parts = 1, class R>
Strided<Number<R, Parts>> numbers(const Reals<R>& x) {
  return {reinterpret_cast<Number<R, Parts>*>(x.data), x.size / Parts, x.stride >> x.paired};
}

template <class R, int N>
WEFT_INLINE Pack<R, N> operator+(const Pack<R, N>& x, const Pack<R, N>& y) {
  return map_vectors<R>([](auto a, auto b) { return a + b; }, x, y);
}

template <class R, int N>
WEFT_INLINE Pack<R, N> operator*(const Pack<R, N>& x, const Pack<R, N>& y) {
  return map_vectors<R>([](auto a, auto b) { return a * b; }, x, y);
}

/// Unlike `*`, it is never fused with a sum.
template <class R, int N>
WEFT_INLINE Pack<R, N> rounded_product(const Pack<R, N>& x, const Pack<R, N>& y) {
  return map_vectors<R>([](auto a, auto b) { return math::rounded_product(a, b); }, x, y);
}

template <class R, int N>
WEFT_INLINE Pack<R, N> with_one_nan(const Pack<R, N>& x) {
  return map_vectors<R>([](auto a) { return math::with_one_nan(a); }, x);
}

template <class R, int N>
WEFT_INLINE Pack<R, N> absolute(const Pack<R, N>& x) {
  using Bits = std::conditional_t<sizeof(R) == 4, std::uint32_t, std::uint64_t>;
  const auto clear_sign = [](auto bits) { return bits & (~Bits{0} >> 1); };
  return with_bits_of<Pack<R, N>>(map_vectors<Bits>(clear_sign, with_bits_of<Pack<Bits, N>>(x)));
}

template <class R, class F, int... I>
WEFT_INLINE Pack<R, sizeof...(I)> tabulate(F f, std::integer_sequence<int, I...>) {
  constexpr int n = sizeof...(I);
  if constexpr (is_vector_width<n>) {
    return {{typename VectorOf<R, n>::Type{f(I)...}}};
  } else {
    return {{{f(I)...}}};
  }
}

/// The pack of f(0), f(1), ... Written as one list, a permutation or a conversion compiles to a single instruction.
template <class R, int N, class F>
WEFT_INLINE Pack<R, N> tabulate(F f) {
  return tabulate<R>(f, std::make_integer_sequence<int, N>());
}

template <class R, int N>
WEFT_INLINE Pack<double, N> widen(const Pack<R, N>& x) {
  return tabulate<double, N>([&](int i) { return double{x[i]}; });
}

/// Exchanges the real and imaginary part of each complex number.
template <class R, int N>
WEFT_INLINE Pack<R, N> swap_parts(const Pack<R, N>& x) {
  return tabulate<R, N>([&](int i) { return x[i ^ 1]; });
}

template <int N, class R>
WEFT_INLINE Pack<R, N> alternating(R even, R odd) {
  return tabulate<R, N>([=](int i) { return i % 2 == 0 ? even : odd; });
}

/// A real scalar, or with two `Parts` a complex one.
template <class R, int Parts = 1>
struct Coefficient {
  R re = 0;
  R im = 0;
  const R* re_address = nullptr;  ///< Null unless that part is in a tensor.
  const R* im_address = nullptr;

  /// A kernel calls this on its own copy before it uses the value.
  WEFT_INLINE void fetch() {
    if (re_address != nullptr) re = *re_address;
    if (Parts == 2 && im_address != nullptr) im = *im_address;
  }

  WEFT_INLINE bool is_zero() const { return re == 0 && im == 0; }

  /// Of one that is not in a tensor.
  Number<R, Parts> number() const {
    if constexpr (Parts == 2) {
      return {re, im};
    } else {
      return re;
    }
  }
};

/// How an update multiplies. Plain products may be fused with their sums, as those of Kokkos Kernels are.
template <bool IsRounded>
struct Times {
  template <class R, int N>
  WEFT_INLINE Pack<R, N> operator()(const Pack<R, N>& a, const Pack<R, N>& x) const {
    return IsRounded ? rounded_product(a, x) : a * x;
  }

  /// Leaves out an imaginary part of zero, which would turn an infinite element into NaN.
  template <class R, int Parts, int N>
  WEFT_INLINE Pack<R, N> operator()(const Coefficient<R, Parts>& a, const Pack<R, N>& x) const {
    if constexpr (Parts == 2) {
      if (a.im != 0) return (*this)(broadcast<N>(a.re), x) + (*this)(alternating<N>(-a.im, a.im), swap_parts(x));
    }
    return (*this)(broadcast<N>(a.re), x);
  }
};

}  // namespace weft::detail::level1
