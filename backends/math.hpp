// Arithmetic whose best form depends on the hardware. Each function takes a number or a whole SIMD vector.
#pragma once

#include <weft/backends/complex.hpp>
#include <weft/backends/ieee.hpp>
#include <weft/backends/pack.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace weft::detail::math {

template <class T>
WEFT_INLINE T highest() {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(~std::uint64_t{0} >> (64 - std::numeric_limits<T>::digits));
  } else {
    return infinity<T>();
  }
}

template <class T>
WEFT_INLINE T lowest() {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(~highest<T>());
  } else {
    return -infinity<T>();
  }
}

/// f(a, b). 64-bit integers wrap around, as in NumPy, where C++ leaves their overflow undefined.
template <class V, class F>
WEFT_INLINE V wrapping(V a, V b, F f) {
  if constexpr (std::is_integral_v<V>) {
    return static_cast<V>(f(static_cast<std::uint64_t>(a), static_cast<std::uint64_t>(b)));
  } else if constexpr (is_whole<V>) {
    using Unsigned = typename VectorOf<std::uint64_t, sizeof(V) / 8>::Type;
    return with_bits_of<V>(f(with_bits_of<Unsigned>(a), with_bits_of<Unsigned>(b)));
  } else {
    return as_written(a, b, f);
  }
}

template <class V>
WEFT_INLINE V plus(V a, V b) {
  return wrapping(a, b, [](auto x, auto y) { return x + y; });
}

template <class V>
WEFT_INLINE V minus(V a, V b) {
  return wrapping(a, b, [](auto x, auto y) { return x - y; });
}

template <class V>
WEFT_INLINE V times(V a, V b) {
  return wrapping(a, b, [](auto x, auto y) { return x * y; });
}

/// sum + x y, which may be contracted.
struct AddProduct {
  template <class V>
  WEFT_INLINE V operator()(V sum, V x, V y) const {
    if constexpr (is_real<V>) {
      return as_written(sum + x * y);
    } else {
      return plus(sum, times(x, y));
    }
  }
};

template <class V>
WEFT_INLINE V negative(V x) {
  return wrapping(x, x, [](auto y, auto) { return -y; });
}

template <class V>
WEFT_INLINE V abs(V x) {
  if constexpr (std::is_floating_point_v<V>) {
    return std::fabs(x);
  } else if constexpr (is_real<V>) {
    return with_bits_of<V>(magnitude_bits(x));
  } else {
    return x < V{} ? negative(x) : x;
  }
}

template <class V>
WEFT_INLINE V copysign(V size, V sign) {
  if constexpr (std::is_arithmetic_v<V>) {
    return as_written(std::copysign(size, sign));
  } else {
    const auto sign_bit = with_bits_of<typename BitsIn<V>::type>(as_written(sign)) ^ magnitude_bits(sign);
    return as_written(with_bits_of<V>(magnitude_bits(size) | sign_bit));
  }
}

template <class V>
WEFT_INLINE V sign(V x) {
  if constexpr (std::is_arithmetic_v<V>) {
    return as_written(less(V{0}, x) ? V{1} : less(x, V{0}) ? negative(V{1}) : is_nan(x) ? x : V{0});
  } else {
    const V one = 1 - V{};
    return as_written(select(less(V{}, x), one, select(less(x, V{}), -one, select(is_nan(x), x, V{}))));
  }
}

/// By repeated squaring.
template <class T>
WEFT_INLINE T whole_power(T base, std::uint64_t exponent) {
  T power = exponent % 2 == 1 ? base : T{1};
  while ((exponent /= 2) > 0) {
    base = times(base, base);
    if (exponent % 2 == 1) power = times(power, base);
  }
  return power;
}

/// The greater or the lesser of two values, or NaN if either is NaN. Below AVX-512, x86's own instructions for that
/// raise a flag for a NaN.
template <bool Greater, class V>
WEFT_INLINE V extreme(V a, V b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<V, float>) {
    if (Greater) asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    if (!Greater) asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
  } else
#elif defined(__AVX512F__) && !defined(WEFT_GPU_COMPILER)
  if constexpr (is_real<V> && !std::is_arithmetic_v<V>) {
    constexpr bool single = sizeof a[0] == 4;
    V beyond;  // or b, if either is NaN. Only whole registers can go without flags.
    if constexpr (Greater && single) asm("vmaxps %{sae%}, %g2, %g1, %g0" : "=v"(beyond) : "v"(a), "v"(b));
    if constexpr (Greater && !single) asm("vmaxpd %{sae%}, %g2, %g1, %g0" : "=v"(beyond) : "v"(a), "v"(b));
    if constexpr (!Greater && single) asm("vminps %{sae%}, %g2, %g1, %g0" : "=v"(beyond) : "v"(a), "v"(b));
    if constexpr (!Greater && !single) asm("vminpd %{sae%}, %g2, %g1, %g0" : "=v"(beyond) : "v"(a), "v"(b));
    return with_bits_of<V>(with_bits_of<decltype(a < b)>(beyond) | is_nan(a));  // All ones are a NaN.
  } else
#endif
      if constexpr (is_whole<V>) {
    return (Greater ? a > b : a < b) ? a : b;
  } else if constexpr (std::is_arithmetic_v<V> && !is_device_code) {
    if (is_nan(a) || is_nan(b)) [[unlikely]]
      return plus(a, b);
    hide(a, b);
    return (Greater ? a > b : a < b) ? a : b;
  } else {
    return select(either(Greater ? less(b, a) : less(a, b), is_nan(a)), a, b);
  }
}

template <class V>
WEFT_INLINE V maximum(V a, V b) {
  return extreme<true>(a, b);
}

template <class V>
WEFT_INLINE V minimum(V a, V b) {
  return extreme<false>(a, b);
}

/// As extreme(), with -0 less than 0. Processors differ on that, and each on the order of the operands.
template <bool Greater, class V>
WEFT_INLINE V ordered_extreme(V a, V b) {
  using Bits = typename BitsIn<V>::type;
  const auto of_a = with_bits_of<Bits>(as_written(a)), of_b = with_bits_of<Bits>(as_written(b));
  const Bits of_equals = Greater ? of_a & of_b : of_a | of_b;
  return as_written(with_bits_of<V>(select(equal(a, b), of_equals, with_bits_of<Bits>(extreme<Greater>(a, b)))));
}

/// `x`, or for any NaN the positive one with all other bits set, which stays so in every conversion. Processors differ
/// in the NaNs that they make.
template <class V>
WEFT_INLINE V with_one_nan(V x) {
  if constexpr (is_complex<V>) {
    return {with_one_nan(x.re), with_one_nan(x.im)};
  } else {
    using Bits = typename BitsIn<V>::type;
    const Bits ones = highest<typename ElementIn<Bits>::type>() + Bits{};
    return as_written(with_bits_of<V>(select(is_nan(x), ones, with_bits_of<Bits>(as_written(x)))));
  }
}

/// a * b, rounded, and never contracted with a following addition. A kernel may compute one value in several places,
/// and `x * y - row_max(x * y)` is zero at the maximum only if all of them round alike.
template <class V>
WEFT_INLINE V rounded_product(V a, V b) {
  if constexpr (is_whole<V>) {
    return times(a, b);
  } else if constexpr (is_complex<V>) {
    return {rounded_product(a.re, b.re) - rounded_product(a.im, b.im),
            rounded_product(a.re, b.im) + rounded_product(a.im, b.re)};
  } else {
#if defined(__CUDA_ARCH__)
    if constexpr (std::is_same_v<V, float>) {
      return __fmul_rn(a, b);
    } else {
      return __dmul_rn(a, b);
    }
#elif defined(__SYCL_DEVICE_ONLY__)
#pragma clang fp contract(off) reassociate(off)
    return a * b;
#else
    V product = times(a, b);
    hide(product);
    return product;
#endif
  }
}

/// a / b, for b from 1 to 2. A GPU then needs no branch to the rare cases of its division.
template <class V>
WEFT_INLINE V quotient_by_about_one(V a, V b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<V, float>) {
    float reciprocal;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(b));
    const float rough = rounded_product(a, reciprocal);
    return std::fma(std::fma(-rough, b, a), reciprocal, rough);
  } else {
    return quotient(a, b);
  }
#else
  return quotient(a, b);
#endif
}

/// Divides each of `x` by one divisor, with the bits that `/` gives. A GPU's own division works out the reciprocal anew
/// each time, and branches to its rare cases each time, which keeps it from overlapping with the next.
template <class T, int Count>
WEFT_INLINE void divide_each(T (&x)[Count], T divisor) {
  // Within these bounds the quotient and the remainder are normal numbers, and one correction rounds right.
  constexpr T bound = static_cast<T>(sizeof(T) == 4 ? 0x1p40 : 0x1p320);
  bool moderate = std::fabs(divisor) > 1 / bound && std::fabs(divisor) < bound;
  // With loops over the range, nvcc may leave the array in memory.
  WEFT_UNROLL
  for (int i = 0; i < Count; ++i) moderate &= std::fabs(x[i]) > 1 / (bound * bound);
  WEFT_UNROLL
  for (int i = 0; i < Count; ++i) moderate &= std::fabs(x[i]) < bound * bound;
  const T reciprocal = 1 / divisor;
  if (moderate) {
    WEFT_UNROLL
    for (int i = 0; i < Count; ++i) {
      const T rough = rounded_product(x[i], reciprocal);
      x[i] = std::fma(std::fma(-rough, divisor, x[i]), reciprocal, rough);
    }
  } else {
    WEFT_UNROLL
    for (int i = 0; i < Count; ++i) x[i] /= divisor;
  }
}

/// Whether a comparison of vectors holds for every element.
template <class Mask>
WEFT_INLINE bool all_true(Mask mask) {
#if defined(__AVX2__) && !defined(WEFT_GPU_COMPILER)
  if constexpr (sizeof mask == 32)
    return __builtin_ia32_movmskps256(with_bits_of<VectorOf<float, 8>::Type>(mask)) == 0xff;
#endif
#if defined(__AVX512F__) && !defined(WEFT_GPU_COMPILER)
  if constexpr (sizeof mask == 64) {
    using Words = VectorOf<int, 16>::Type;
    return __builtin_ia32_cmpd512_mask(with_bits_of<Words>(mask), Words{}, 0, 0xffff) == 0;  // None equals zero.
  }
#endif
  auto all = mask[0];
  for (unsigned i = 1; i < sizeof mask / sizeof all; ++i) all &= mask[i];
  return all != 0;
}

WEFT_INLINE bool all_true(bool holds) { return holds; }

}  // namespace weft::detail::math
