// Complex numbers inside kernels. Kokkos::complex will not do: it is aligned more strictly than the std::complex arrays
// that kernels must read, it is not trivial enough for shared memory, and its functions differ between versions.
#pragma once

#include <weft/backends/compiler.hpp>
#include <weft/backends/ieee.hpp>

#include <cmath>
#include <type_traits>

namespace weft::detail {

template <class R>
struct Complex {
  R re, im;

  Complex() = default;
  WEFT_INLINE Complex(R real, R imaginary) : re(real), im(imaginary) {}

  template <class N, class = std::enable_if_t<std::is_arithmetic_v<N>>>
  WEFT_INLINE Complex(N real) : re(static_cast<R>(real)), im(0) {}

  template <class S>
  WEFT_INLINE explicit Complex(Complex<S> z) : re(static_cast<R>(z.re)), im(static_cast<R>(z.im)) {}

  WEFT_INLINE friend bool operator==(Complex a, Complex b) {
    return math::equal(a.re, b.re) && math::equal(a.im, b.im);
  }
  WEFT_INLINE friend bool operator!=(Complex a, Complex b) { return !(a == b); }
  WEFT_INLINE friend Complex operator-(Complex z) { return {-z.re, -z.im}; }
  WEFT_INLINE friend Complex operator+(Complex a, Complex b) { return written(a.re + b.re, a.im + b.im); }
  WEFT_INLINE friend Complex operator-(Complex a, Complex b) { return written(a.re - b.re, a.im - b.im); }

  WEFT_INLINE friend Complex operator*(Complex a, Complex b) {
    return written(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
  }

  WEFT_INLINE friend Complex operator/(Complex a, Complex b) {
    return a.divided_by(b, [](R x, R y) { return x * y; });
  }

  /// Smith's method, which never squares the divisor.
  template <class Times>
  WEFT_INLINE Complex divided_by(Complex b, Times times) const {
    using math::quotient;
    Complex a = *this;
    if (b == 0) return {quotient(a.re, std::fabs(b.re)), quotient(a.im, std::fabs(b.re))};
    if (math::less(std::fabs(b.re), std::fabs(b.im))) {
      a = {a.im, -a.re};
      b = {b.im, -b.re};
    }
    const R ratio = quotient(b.im, b.re), divisor = b.re + times(b.im, ratio);
    return {quotient(a.re + times(a.im, ratio), divisor), quotient(a.im - times(a.re, ratio), divisor)};
  }

 private:
  WEFT_INLINE static Complex written(R real, R imaginary) {
    return {math::as_written(real), math::as_written(imaginary)};
  }
};

template <class T>
inline constexpr bool is_complex = false;
template <class R>
inline constexpr bool is_complex<Complex<R>> = true;

}  // namespace weft::detail
