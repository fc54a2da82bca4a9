// The operations of IEEE 754, whatever flags the user's file is compiled with. Each takes numbers or SIMD vectors.
//
// Under -ffast-math and its parts a compiler reorders sums, divides by reciprocals, and takes no value to be NaN or
// infinite. It can do so only with values that it sees, so these functions hide theirs. Comparisons are also quiet:
// unlike `<`, they raise no floating-point flag for a NaN.
#pragma once

#include <weft/backends/compiler.hpp>
#include <weft/backends/simd.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace weft::detail::math {

#if defined(WEFT_DEVICE_CODE) && !defined(__CUDA_ARCH__) && __FINITE_MATH_ONLY__
#error "weft needs NaN and infinity in HIP and SYCL kernels: add -fno-finite-math-only after the fast-math flag"
#endif

/// Whether the compiler is known to keep the order of operations. Clang has no macro for some of the flags that free
/// it.
#if defined(__CUDA_ARCH__) || (defined(__GCC_IEC_559) && __GCC_IEC_559 > 0 && !defined(__clang__))
constexpr bool keeps_order = true;
#else
constexpr bool keeps_order = false;
#endif

/// Whether it is known to keep NaN and infinity.
constexpr bool is_strict = keeps_order || is_device_code;

#if defined(__x86_64__) || defined(__HIP_DEVICE_COMPILE__)
#define WEFT_REGISTER "+v"
#elif defined(__aarch64__)
#define WEFT_REGISTER "+w"
#else
#define WEFT_REGISTER "+m"
#endif

/// A vector of two floats. Clang finds no register for one, and GCC leaves junk in the rest of its register.
template <class V>
constexpr bool is_half_register = !std::is_arithmetic_v<V> && sizeof(V) == sizeof(double);

/// Makes the compiler forget what it knows of these values. That takes no instruction, except with SYCL.
template <class V>
WEFT_INLINE void hide([[maybe_unused]] V& a) {
#if defined(__SYCL_DEVICE_ONLY__)
  // SPIR-V has no assembler, and not every device takes __arithmetic_fence. So this mixes in a zero that is known only
  // at run time.
  using Bits = std::conditional_t<sizeof(V) == sizeof(std::uint32_t), std::uint32_t, std::uint64_t>;
  const Bits zero = sycl::ext::oneapi::this_work_item::get_nd_item<1>().get_global_range(0) == 0;
  a = with_bits_of<V>(with_bits_of<Bits>(a) ^ zero);
#elif !defined(__CUDA_ARCH__)
  if constexpr (is_half_register<V>) {
    auto whole = with_bits_of<double>(a);
    hide(whole);
    a = with_bits_of<V>(whole);
  } else {
    asm("" : WEFT_REGISTER(a));
  }
#endif
}
template <class V>
WEFT_INLINE void hide(V& a, V& b) {
#ifdef WEFT_DEVICE_CODE
  hide(a);
  hide(b);
#else
  if constexpr (is_half_register<V>) {
    auto whole_a = with_bits_of<double>(a), whole_b = with_bits_of<double>(b);
    hide(whole_a, whole_b);
    a = with_bits_of<V>(whole_a);
    b = with_bits_of<V>(whole_b);
  } else {
    asm("" : WEFT_REGISTER(a), WEFT_REGISTER(b));
  }
#endif
}

#undef WEFT_REGISTER

/// `x`, of which the compiler knows nothing, in CUDA's kernels too.
template <class V>
WEFT_INLINE V unknown(V x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<V, float>) {
    asm("" : "+f"(x));
  } else {
    asm("" : "+d"(x));
  }
#else
  hide(x);
#endif
  return x;
}

/// `x`, whose formula is not mixed with that of what uses it.
template <class V>
WEFT_INLINE V as_written(V x) {
  if constexpr (!keeps_order && is_real<V>) hide(x);
  return x;
}

/// f(a, b), for an `f` of one operation.
template <class V, class F>
WEFT_INLINE V as_written(V a, V b, F f) {
  if constexpr (!keeps_order && is_real<V>) hide(a, b);
  return as_written<V>(f(a, b));
}

/// The double with these bits, which may be infinite, NaN or -0.
WEFT_INLINE double real_with_bits(std::uint64_t bits) {
#ifndef WEFT_DEVICE_CODE
  if (!is_strict && ((~bits >> 52 & 0x7ff) == 0 || bits == std::uint64_t{1} << 63)) asm("" : "+r"(bits));
#endif
  return with_bits_of<double>(bits);
}

template <class T>
WEFT_INLINE T infinity() {
  return static_cast<T>(real_with_bits(std::uint64_t{0x7ff} << 52));
}

/// Signed integers that are as wide, and as many, as the reals in V.
template <class V, class T = typename ElementIn<V>::type>
struct BitsIn
    : std::type_identity<typename VectorOf<typename BitsIn<T>::type, static_cast<int>(sizeof(V) / sizeof(T))>::Type> {};
template <class T>
struct BitsIn<T, T> : std::conditional<sizeof(T) == 4, std::int32_t, std::int64_t> {};

/// The bits of `x` without its sign. They have the order of its magnitude, and a NaN's are the greatest.
template <class V>
WEFT_INLINE auto magnitude_bits(V x) {
  constexpr auto all_but_sign = sizeof(typename ElementIn<V>::type) == 4 ? INT32_MAX : INT64_MAX;
  using Bits = typename BitsIn<V>::type;
  return with_bits_of<Bits>(as_written(x)) & static_cast<typename ElementIn<Bits>::type>(all_but_sign);
}

/// `&&` and `||` of truths or their masks, with no branch.
template <class A, class B>
WEFT_INLINE auto both(A a, B b) {
  return a & b;
}
template <class A, class B>
WEFT_INLINE auto either(A a, B b) {
  return a | b;
}

/// `condition ? a : b`. Of vectors, x86 has an instruction that looks only at the condition's signs.
template <class Condition, class V>
WEFT_INLINE V select(Condition condition, V a, V b) {
  if constexpr (std::is_arithmetic_v<Condition>) {
    return condition ? a : b;
  } else {
    return condition < 0 ? a : b;
  }
}

/// The values are those that x86 gives the quiet comparisons.
enum class Relation { equal = 0, unordered = 3, unequal = 4, less = 17, less_equal = 18 };

/// Where the instruction set has those for V.
template <class V>
constexpr bool compares_quietly =
#if defined(__AVX__) && !defined(WEFT_GPU_COMPILER)
    is_real<V> && !std::is_arithmetic_v<V> && sizeof(V) >= 16;
#else
    false;
#endif

template <Relation R, class V>
requires compares_quietly<V> WEFT_INLINE auto compare([[maybe_unused]] V a, [[maybe_unused]] V b) {
  decltype(a < b) holds{};
#if defined(__AVX__) && !defined(WEFT_GPU_COMPILER)
  constexpr bool single = sizeof a[0] == 4;
  constexpr int code = static_cast<int>(R);
  if constexpr (sizeof a < 64) {
    if constexpr (single) asm("vcmpps %3, %2, %1, %0" : "=x"(holds) : "x"(a), "x"(b), "i"(code));
    if constexpr (!single) asm("vcmppd %3, %2, %1, %0" : "=x"(holds) : "x"(a), "x"(b), "i"(code));
  } else {
#ifdef __AVX512F__
    std::uint16_t bits;
    if constexpr (single) {
      asm("vcmpps %4, %3, %2, %1; vpternlogd $255, %2, %2, %0%{%1%}%{z%}"
          : "=v"(holds), "=Yk"(bits)
          : "v"(a), "v"(b), "i"(code));
    } else {
      asm("vcmppd %4, %3, %2, %1; vpternlogq $255, %2, %2, %0%{%1%}%{z%}"
          : "=v"(holds), "=Yk"(bits)
          : "v"(a), "v"(b), "i"(code));
    }
#endif
  }
#endif
  return holds;
}

template <class V>
WEFT_INLINE auto is_nan(V x) {
  if constexpr (is_strict || !is_real<V>) {
    return x != x;
  } else if constexpr (compares_quietly<V>) {
    return compare<Relation::unordered>(x, x);
  } else {
    return magnitude_bits(x) > magnitude_bits(infinity<typename ElementIn<V>::type>());
  }
}

template <Relation R, class V>
WEFT_INLINE auto compare(V a, V b) {
  using Truth = decltype(a < b);
  if constexpr (std::is_floating_point_v<V> && is_strict) {
#ifdef WEFT_DEVICE_CODE
    return R == Relation::less ? a < b : R == Relation::less_equal ? a <= b : (a == b) == (R == Relation::equal);
#else
    if constexpr (R == Relation::less) return static_cast<bool>(__builtin_isless(a, b));
    if constexpr (R == Relation::less_equal) return static_cast<bool>(__builtin_islessequal(a, b));
    return (a == b) == (R == Relation::equal);
#endif
  } else if constexpr (is_real<V> && is_half_register<V>) {
    using Whole = typename VectorOf<typename ElementIn<V>::type, 4>::Type;
    const auto holds = compare<R>(Whole{a[0], a[1], a[0], a[1]}, Whole{b[0], b[1], b[0], b[1]});
    return Truth{holds[0], holds[1]};
  } else {
    Truth ordered = V{} == V{};
    if constexpr (is_real<V>) {
      ordered = static_cast<Truth>(either(is_nan(a), is_nan(b)) == 0);
      a = ordered ? a : V{};
      b = ordered ? b : V{};
      hide(a, b);
    }
    if constexpr (R == Relation::less) return a < b;
    if constexpr (R == Relation::less_equal) return static_cast<Truth>((a <= b) & ordered);
    if constexpr (R == Relation::equal) return static_cast<Truth>((a == b) & ordered);
    if constexpr (R == Relation::unequal) return static_cast<Truth>((a != b) | (ordered == 0));
  }
}

template <class V>
WEFT_INLINE auto less(V a, V b) {
  return compare<Relation::less>(a, b);
}

template <class V>
WEFT_INLINE auto less_equal(V a, V b) {
  return compare<Relation::less_equal>(a, b);
}

template <class V>
WEFT_INLINE auto equal(V a, V b) {
  if constexpr (is_strict || !is_real<V>) {
    return a == b;
  } else {
    return compare<Relation::equal>(a, b);
  }
}

template <class V>
WEFT_INLINE auto unequal(V a, V b) {
  if constexpr (is_strict || !is_real<V>) {
    return a != b;
  } else {
    return compare<Relation::unequal>(a, b);
  }
}

/// For reals.
template <class V>
WEFT_INLINE auto is_finite(V x) {
  return less(with_bits_of<V>(magnitude_bits(x)), infinity<typename ElementIn<V>::type>() - V{});
}

// Whatever they see, x86 compilers may estimate quotients and roots.
#if defined(__AVX__)
#define WEFT_INSTRUCTION(name, a, b) asm("v" name " %2, %1, %0" : "=v"(a) : "v"(a), "v"(b))
#define WEFT_ROOTS(name, x) asm("v" name " %1, %0" : "=v"(x) : "v"(x))
#else
#define WEFT_INSTRUCTION(name, a, b) asm(name " %1, %0" : "+x"(a) : "x"(b))
#define WEFT_ROOTS(name, x) asm(name " %0, %0" : "+x"(x))
#endif

template <class V>
WEFT_INLINE V quotient(V a, V b) {
  if constexpr (keeps_order || !is_real<V>) {
    return a / b;
  } else if constexpr (is_half_register<V>) {
    return V{quotient(a[0], b[0]), quotient(a[1], b[1])};
  } else {
#if defined(__x86_64__) && !defined(WEFT_DEVICE_CODE)
    if constexpr (std::is_same_v<V, float>) {
      WEFT_INSTRUCTION("divss", a, b);
    } else if constexpr (std::is_same_v<V, double>) {
      WEFT_INSTRUCTION("divsd", a, b);
    } else if constexpr (sizeof a[0] == 4) {
      WEFT_INSTRUCTION("divps", a, b);
    } else {
      WEFT_INSTRUCTION("divpd", a, b);
    }
    return a;
#else
    return as_written(a, b, [](V x, V y) { return x / y; });
#endif
  }
}

/// A compiler would also take the roots of a vector one by one, so as to set errno.
template <class V>
requires is_real<V> WEFT_INLINE V sqrt(V x) {
#if defined(__x86_64__) && !defined(WEFT_GPU_COMPILER)
  if constexpr (std::is_same_v<V, float>) {
    WEFT_INSTRUCTION("sqrtss", x, x);
  } else if constexpr (std::is_same_v<V, double>) {
    WEFT_INSTRUCTION("sqrtsd", x, x);
  } else if constexpr (sizeof x < 16) {
    x = V{math::sqrt(x[0]), math::sqrt(x[1])};
  } else if constexpr (sizeof x[0] == 4) {
    WEFT_ROOTS("sqrtps", x);
  } else {
    WEFT_ROOTS("sqrtpd", x);
  }
#else
  if constexpr (std::is_arithmetic_v<V>) {
    x = std::sqrt(x);
  } else {
    for (unsigned i = 0; i < sizeof x / sizeof x[0]; ++i) x[i] = std::sqrt(x[i]);
  }
#endif
  return as_written(x);
}

#undef WEFT_ROOTS
#undef WEFT_INSTRUCTION

}  // namespace weft::detail::math
