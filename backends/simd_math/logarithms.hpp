// The logarithms, and the inverse hyperbolic functions.
#pragma once

#include <weft/backends/simd_math/exponentials.hpp>
#include <weft/backends/special.hpp>

#include <cmath>
#include <numbers>

namespace weft::detail::simd_math {

/// A positive normal number as 2^k (1 + f), where 1 + f is within a factor sqrt(2) of 1.
template <class R>
struct Factors {
  R k, f, power;

  WEFT_INLINE explicit Factors(R x) {
    const R exponent = add_bits(x, subtract_bits(R(1), std::numbers::sqrt2 / 2)) >> R::fraction_bits;
    k = (exponent | shifter<R>()) - (R::either(0x1.8p23 + 127, 0x1.8p52 + 1023));
    power = exponent << R::fraction_bits;
    f = subtract_bits(add_bits(x, 1), power) - 1;
  }
};

/// log(1 + f) for such an f. It is 2 atanh(s) with s = f / (2 + f), and 2 s = f - s f keeps the error of s out of the
/// leading term. The polynomial is (2 atanh(s) / s - 2) / s^2, fitted in s^2 on |s| <= 3 - sqrt(8).
template <class R>
WEFT_INLINE R log_near_one(R f) {
  const R s = f / (f + 2), z = s * s;
  return mul_add(
      s,
      mul_add(z,
              polynomial(z, {0x1.55557ap-1, 0x1.995eccp-2, 0x1.31e284p-2},
                         {0x1.5555555555593p-1, 0x1.999999997f9fbp-2, 0x1.249249422ad19p-2, 0x1.c71c51d6ad544p-3,
                          0x1.74664a0fcb9e6p-3, 0x1.39a08823d8132p-3, 0x1.2f122c05a32d3p-3}),
              -f),
      f);
}

/// log(2^k (1 + f)) + whole.
template <class R>
WEFT_INLINE R log_of(R k, R f, Like<R> whole = 0) {
  return mul_add(k, ExpOf<R>::ln2_high, whole) + mul_add(k, ExpOf<R>::ln2_low, log_near_one(f));
}

/// log(1 + x), for -1 < x < 2^120. The rounded 1 + x gives only k.
template <class R>
WEFT_INLINE R moderate_log1p(R x) {
  const Factors<R> sum(x + 1);
  const R inverse = subtract_bits(add_bits(R(1), 1), sum.power);
  return log_of(sum.k, mul_add(x, inverse, inverse - 1));
}

struct Log {
  template <class R>
  WEFT_INLINE static R is_usual(R x) {
    return is_within(x, R::Limits::min(), R::infinity());
  }
  template <class R>
  WEFT_INLINE static R usual(R x) {
    const Factors<R> of(x);
    return log_of(of.k, of.f);
  }
  template <class R>
  WEFT_INLINE static Special<R> special(R x) {
    return singular(x & is_beyond(x, 0), is_zero(x), -1);
  }
  WEFT_INLINE static auto standard(auto x) { return std::log(x); }
};

struct Log2 : Log {
  template <class R>
  WEFT_INLINE static R usual(R x) {
    const Factors<R> of(x);
    return mul_add(log_near_one(of.f), std::numbers::log2e, of.k);
  }
  WEFT_INLINE static auto standard(auto x) { return std::log2(x); }
};

struct Log10 : Log {
  /// log10(2) is split so that a multiple of its high part is exact. Powers of ten then give whole numbers.
  template <class R>
  WEFT_INLINE static R usual(R x) {
    const Factors<R> of(x);
    const R low = of.k * R::either(0x1.3509f8p-18, -0x1.80433b83b532ap-44);
    return mul_add(of.k, R::either(0x1.344p-2, 0x1.34413509f8p-2),
                   mul_add(log_near_one(of.f), std::numbers::log10e, low));
  }
  WEFT_INLINE static auto standard(auto x) { return std::log10(x); }
};

struct Log1p {
  template <class R>
  WEFT_INLINE static R is_usual(R x) {
    return is_below(x, choose(x, 1, R::either(0x1p120, 0x1p1000)));
  }
  template <class R>
  WEFT_INLINE static R usual(R x) {
    return moderate_log1p(x) | (x & R::sign_bit());
  }
  template <class R>
  WEFT_INLINE static Special<R> special(R x) {
    return singular(x & is_beyond(x, 1), x & is_zero(x ^ 1), -1);
  }
  WEFT_INLINE static auto standard(auto x) { return std::log1p(x); }
};

/// max(a, b) + log1p(e^-|a - b|). Where the first term is negative, the error is within 4 ulp of the larger term.
struct LogAddExp {
  template <class R>
  WEFT_INLINE static R is_usual(R a, R b) {
    return is_below(a, 0x1p100) & is_below(b, 0x1p100);
  }
  template <class R>
  WEFT_INLINE static R usual(R a, R b) {
    const R most = greater(a, b), least = lesser(a, b), is_first = magnitude(most) < magnitude(least);
    const Wide<R> gap = wide_sum(choose(is_first, least, -most), choose(is_first, -most, least));
    const R is_far = gap.high < -ExpOf<R>::limit;
    return most + moderate_log1p(wide_exp<R>({choose(is_far, -ExpOf<R>::limit, gap.high), choose(is_far, 0, gap.low)}));
  }
  /// Beside so large an operand, the lesser adds nothing.
  template <class R>
  WEFT_INLINE static Special<R> special(R a, R b) {
    const R where = ~(is_nan(a) | is_nan(b)), most = greater(choose(where, a, 0), choose(where, b, 0));
    return {where, choose(is_zero(most), 0, most)};
  }
  WEFT_INLINE static auto standard(auto a, auto b) { return math::logaddexp(a, b); }
};

struct Asinh {
  template <class R>
  WEFT_INLINE static R is_usual(R x) {
    return is_below(x, R::either(0x1p60, 0x1p490));
  }
  template <class R>
  WEFT_INLINE static R usual(R x) {
    const R size = magnitude(x);
    return negated_if(x, moderate_log1p(mul_add(size, size / (1 + square_root(mul_add(x, x, 1))), size)));
  }
  WEFT_INLINE static auto standard(auto x) { return std::asinh(x); }
};

struct Acosh {
  static constexpr double stand_in = 1;
  template <class R>
  WEFT_INLINE static R is_usual(R x) {
    return is_within(x, 1, R::either(0x1p60, 0x1p490));
  }
  template <class R>
  WEFT_INLINE static R usual(R x) {
    const R t = x - 1;
    return moderate_log1p(t + square_root(mul_add(t, t, t + t)));
  }
  template <class R>
  WEFT_INLINE static Special<R> special(R x) {
    return singular(is_below(x, 1) | (x & ~is_nan(x)));
  }
  WEFT_INLINE static auto standard(auto x) { return std::acosh(x); }
};

struct Atanh {
  template <class R>
  WEFT_INLINE static R is_usual(R x) {
    return is_below(x, 1);
  }
  template <class R>
  WEFT_INLINE static R usual(R x) {
    const R size = magnitude(x), twice = size + size;
    return moderate_log1p(mul_add(twice, size / (1 - size), twice)) * negated_if(x, 0.5);
  }
  template <class R>
  WEFT_INLINE static Special<R> special(R x) {
    return singular(is_beyond(x, 1), is_zero(x ^ 1), x);
  }
  WEFT_INLINE static auto standard(auto x) { return std::atanh(x); }
};

}  // namespace weft::detail::simd_math
