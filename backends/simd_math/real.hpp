// One number with the operations of Reals, for any processor. No product is fused.
#pragma once

#include <weft/backends/math.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace weft::detail::simd_math {
inline namespace WEFT_SIMD {

template <class T>
struct Real {
  static constexpr int fraction_bits = std::numeric_limits<T>::digits - 1, sign_place = 8 * sizeof(T) - 1;
  static constexpr bool single = sizeof(T) == 4, has_fma = false;
  using Element = T;
  using Word = std::conditional_t<single, std::uint32_t, std::uint64_t>;

  /// A GPU cannot call those of std::numeric_limits.
  struct Limits {
    static constexpr int max_exponent = std::numeric_limits<T>::max_exponent;
    WEFT_INLINE static Real min() { return with_bits(Word{1} << fraction_bits); }
  };

  Word bits;

  Real() = default;
  WEFT_INLINE Real(double number) : bits(with_bits_of<Word>(static_cast<T>(number))) {}

  WEFT_INLINE static Real with_bits(Word word) { return with_bits_of<Real>(word); }
  WEFT_INLINE static Real of(T number) { return with_bits_of<Real>(math::as_written(number)); }
  WEFT_INLINE T value() const { return math::as_written(with_bits_of<T>(bits)); }

  WEFT_INLINE static Real either(double of_float, double of_double) { return single ? of_float : of_double; }
  WEFT_INLINE static Real sign_bit() { return with_bits(Word{1} << sign_place); }
  WEFT_INLINE static Real infinity() { return with_bits(Word{2 * Limits::max_exponent - 1} << fraction_bits); }

  // clang-format off
  WEFT_INLINE friend Real operator+(Real a, Real b) { return of(math::plus(a.value(), b.value())); }
  WEFT_INLINE friend Real operator-(Real a, Real b) { return of(math::minus(a.value(), b.value())); }
  WEFT_INLINE friend Real operator*(Real a, Real b) { return of(math::rounded_product(a.value(), b.value())); }
  WEFT_INLINE friend Real operator/(Real a, Real b) { return of(math::quotient(a.value(), b.value())); }
  WEFT_INLINE friend Real mul_add(Real a, Real b, Real c) { return a * b + c; }
  WEFT_INLINE friend Real square_root(Real a) { return of(math::sqrt(a.value())); }
  WEFT_INLINE friend Real nearest_whole(Real a) { return of(std::rint(a.value())); }
  WEFT_INLINE friend Real choose(Real truth, Real a, Real b) { return is_all(truth) ? a : b; }
  WEFT_INLINE friend Real lesser(Real a, Real b) { return a.value() < b.value() ? a : b; }
  WEFT_INLINE friend Real greater(Real a, Real b) { return b.value() < a.value() ? a : b; }
  WEFT_INLINE friend Real operator<(Real a, Real b) { return with_bits(a.value() < b.value() ? ~Word{0} : 0); }

  WEFT_INLINE friend Real operator-(Real a) { return a ^ sign_bit(); }
  WEFT_INLINE friend Real operator~(Real a) { return with_bits(~a.bits); }
  WEFT_INLINE friend Real operator&(Real a, Real b) { return with_bits(a.bits & b.bits); }
  WEFT_INLINE friend Real operator|(Real a, Real b) { return with_bits(a.bits | b.bits); }
  WEFT_INLINE friend Real operator^(Real a, Real b) { return with_bits(a.bits ^ b.bits); }
  WEFT_INLINE friend Real operator<<(Real a, int count) { return with_bits(a.bits << count); }
  WEFT_INLINE friend Real operator>>(Real a, int count) { return with_bits(a.bits >> count); }
  WEFT_INLINE friend Real add_bits(Real a, Real b) { return with_bits(a.bits + b.bits); }
  WEFT_INLINE friend Real subtract_bits(Real a, Real b) { return with_bits(a.bits - b.bits); }
  WEFT_INLINE friend bool is_all(Real truth) { return truth.bits >> sign_place != 0; }
  // clang-format on
};

}  // namespace WEFT_SIMD
}  // namespace weft::detail::simd_math
