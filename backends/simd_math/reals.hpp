// The registers that the SIMD maths functions work on. They are for a CPU's compiler only.
#pragma once

#include <weft/backends/math.hpp>
#include <weft/backends/simd_math/rounding.hpp>

#include <cstdint>
#include <limits>
#include <type_traits>

namespace weft::detail::simd_math {
inline namespace WEFT_SIMD {

/// A register of T for each of `I`, as in Reals<float, true, 0, 1, 2, 3>. Whether the processor has FMA is part of the
/// name, so that a linker does not mix the code of files that differ in it.
///
/// Each result is hidden from the compiler, which can then neither contract nor reorder a formula. So it gives the same
/// bits in every copy, whatever the user's flags. Several registers go through it in step, since a processor looks too
/// short a way ahead to overlap their chains of dependent operations.
///
/// A truth is held in the sign bit, so a number serves as the truth that it is negative.
template <class T, bool Fused, int... I>
struct Reals {
  static constexpr int lanes = simd_bytes / static_cast<int>(sizeof(T));
  static constexpr int fraction_bits = std::numeric_limits<T>::digits - 1, sign_place = 8 * sizeof(T) - 1;
  static constexpr bool single = sizeof(T) == 4;
  static constexpr bool has_fma = Fused;
  using Element = T;
  using Limits = std::numeric_limits<T>;
  using Word = std::conditional_t<single, std::uint32_t, std::uint64_t>;
  using Vector = typename VectorOf<T, lanes>::Type;
  using Words = typename VectorOf<Word, lanes>::Type;

  Words bits[sizeof...(I)];  // As reals, masks would be NaNs, which the user's flags may rule out.

  Reals() = default;
  WEFT_INLINE Reals(double value) : bits{(void(I), Words(static_cast<T>(value) - Vector{}))...} {}
  WEFT_INLINE explicit Reals(decltype(void(I), Words{})... each) : bits{each...} {}

  /// The constant for the type at hand.
  WEFT_INLINE static Reals either(double of_float, double of_double) { return single ? of_float : of_double; }
  WEFT_INLINE static Reals with_bits(Word word) { return Reals((void(I), word + Words{})...); }
  WEFT_INLINE static Reals sign_bit() { return with_bits(Word{1} << sign_place); }
  WEFT_INLINE static Reals infinity() { return with_bits(Word{2 * Limits::max_exponent - 1} << fraction_bits); }

  WEFT_INLINE static Words hidden(Vector x) {
    math::hide(x);
    return Words(x);
  }

  WEFT_INLINE static Vector multiply_add(Vector a, Vector b, Vector c) {
    if constexpr (!Fused) return Vector(hidden(a * b)) + c;
#if defined(__AVX512F__)
    constexpr int every_lane = -1, as_the_processor_rounds = 4;
    if constexpr (single) return __builtin_ia32_vfmaddps512_mask(a, b, c, every_lane, as_the_processor_rounds);
    if constexpr (!single) return __builtin_ia32_vfmaddpd512_mask(a, b, c, every_lane, as_the_processor_rounds);
#elif defined(__FMA__) && defined(__AVX2__)
    if constexpr (single) return __builtin_ia32_vfmaddps256(a, b, c);
    if constexpr (!single) return __builtin_ia32_vfmaddpd256(a, b, c);
#elif defined(__FMA__)
    if constexpr (single) return __builtin_ia32_vfmaddps(a, b, c);
    if constexpr (!single) return __builtin_ia32_vfmaddpd(a, b, c);
#endif
  }

  WEFT_INLINE static Words blended(Words truth, Words a, Words b) {
    const auto signs = typename math::BitsIn<Vector>::type(truth);
#if defined(__SSE2__) && !defined(__SSE4_2__)  // It cannot compare 64-bit integers.
    const Words mask = Words(signs >> sign_place);
    return (a & mask) | (b & ~mask);
#else
    return signs < 0 ? a : b;
#endif
  }

#define WEFT_REAL(x) Vector((x).bits[I])
#define WEFT_ON_REALS(signature, expression) \
  WEFT_INLINE friend Reals signature { return Reals(hidden(expression)...); }
#define WEFT_ON_BITS(signature, expression) \
  WEFT_INLINE friend Reals signature { return Reals(Words(expression)...); }
  // clang-format off
  WEFT_ON_REALS(operator+(Reals a, Reals b), WEFT_REAL(a) + WEFT_REAL(b))
  WEFT_ON_REALS(operator-(Reals a, Reals b), WEFT_REAL(a) - WEFT_REAL(b))
  WEFT_ON_REALS(operator*(Reals a, Reals b), WEFT_REAL(a) * WEFT_REAL(b))
  WEFT_ON_REALS(operator/(Reals a, Reals b), math::quotient(WEFT_REAL(a), WEFT_REAL(b)))
  /// a b + c, which is rounded once if `has_fma`, and otherwise twice.
  WEFT_ON_REALS(mul_add(Reals a, Reals b, Reals c), multiply_add(WEFT_REAL(a), WEFT_REAL(b), WEFT_REAL(c)))
  WEFT_ON_REALS(square_root(Reals a), math::sqrt(WEFT_REAL(a)))
  WEFT_ON_REALS(nearest_whole(Reals a), math::rounded<math::Towards::nearest>(WEFT_REAL(a)))
  WEFT_ON_REALS(choose(Reals truth, Reals a, Reals b), Vector(blended(truth.bits[I], a.bits[I], b.bits[I])))
  // These three are not for NaN.
  WEFT_ON_REALS(lesser(Reals a, Reals b), Vector(limited<false>(WEFT_REAL(a), WEFT_REAL(b))))
  WEFT_ON_REALS(greater(Reals a, Reals b), Vector(limited<true>(WEFT_REAL(a), WEFT_REAL(b))))
  WEFT_ON_BITS(operator<(Reals a, Reals b), WEFT_REAL(a) < WEFT_REAL(b))

  WEFT_ON_BITS(operator-(Reals a), -WEFT_REAL(a))
  WEFT_ON_BITS(operator~(Reals a), ~a.bits[I])
  WEFT_ON_BITS(operator&(Reals a, Reals b), a.bits[I] & b.bits[I])
  WEFT_ON_BITS(operator|(Reals a, Reals b), a.bits[I] | b.bits[I])
  WEFT_ON_BITS(operator^(Reals a, Reals b), a.bits[I] ^ b.bits[I])
  WEFT_ON_BITS(operator<<(Reals a, int count), a.bits[I] << count)
  WEFT_ON_BITS(operator>>(Reals a, int count), a.bits[I] >> count)
  WEFT_ON_BITS(add_bits(Reals a, Reals b), a.bits[I] + b.bits[I])
  WEFT_ON_BITS(subtract_bits(Reals a, Reals b), a.bits[I] - b.bits[I])
#undef WEFT_ON_BITS
#undef WEFT_ON_REALS
#undef WEFT_REAL

  WEFT_INLINE friend bool is_all(Reals truth) { return all_negative((truth.bits[I] & ...)); }
  // clang-format on

  /// g++ finds x86's one instruction for this only where it takes neither operand for a constant.
  template <bool Greater>
  WEFT_INLINE static Vector limited(Vector a, Vector b) {
    math::hide(b);
    return (Greater ? b < a : a < b) ? a : b;
  }

  WEFT_INLINE static bool all_negative(Words x) {
#if defined(__AVX512F__)
    return math::all_true(typename math::BitsIn<Vector>::type(x) < 0);
#elif defined(__AVX2__)
    if constexpr (single) return __builtin_ia32_movmskps256(Vector(x)) == 0xff;
    if constexpr (!single) return __builtin_ia32_movmskpd256(Vector(x)) == 0xf;
#elif defined(__SSE2__)
    if constexpr (single) return __builtin_ia32_movmskps(Vector(x)) == 0xf;
    if constexpr (!single) return __builtin_ia32_movmskpd(Vector(x)) == 0x3;
#else
    return math::all_true(typename math::BitsIn<Vector>::type(x) < 0);
#endif
  }
};

template <class T, int... I>
#if defined(__FMA__) || defined(__AVX512F__)
using Registers = Reals<T, true, I...>;
#else
using Registers = Reals<T, false, I...>;
#endif

}  // namespace WEFT_SIMD
}  // namespace weft::detail::simd_math
