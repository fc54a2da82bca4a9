// The derivatives of lgamma.
#pragma once

#include <weft/backends/math.hpp>
#include <weft/ops/functions/function.hpp>

#include <cmath>
#include <numbers>

namespace weft::detail {

/// The digamma function, or its first or second derivative. At a pole it is infinite, or NaN where the sides differ.
template <int Order>
struct Polygamma : Function<Accepts::ordered, Gives::floating, Evaluation::scalar, 64> {
  static constexpr const char* name = Order == 0 ? "digamma" : Order == 1 ? "trigamma" : "tetragamma";

  template <class T>
  WEFT_INLINE T operator()(T x) const {
    return static_cast<T>(of_any(x));
  }

 private:
  static constexpr double sign = Order == 1 ? 1 : -1, factorial = Order == 2 ? 2 : 1;

  WEFT_INLINE static double power(double x) { return Order == 0 ? 1 : Order == 1 ? x : x * x; }

  /// By reflection, where x is not positive.
  WEFT_OUT_OF_LINE static double of_any(double x) {
    if (!math::less_equal(x, 0.0)) return of_positive(x);
    constexpr double pi = std::numbers::pi_v<double>;
    const double fraction = math::minus(x, std::rint(x));
    if (math::equal(fraction, 0.0)) return Order == 1 ? math::infinity<double>() : math::real_with_bits(~0ULL >> 1);
    const double cotangent = pi / std::tan(pi * fraction), slope = pi * pi + cotangent * cotangent;
    return (Order == 0 ? -cotangent : Order == 1 ? slope : -2 * cotangent * slope) - sign * of_positive(1 - x);
  }

  /// Steps up to where the asymptotic series is exact to a double.
  WEFT_INLINE static double of_positive(double x) {
    double sum = 0;
    for (; math::less(x, 16.0); x += 1) sum += factorial * power(1 / x) / x;
    const double r = 1 / x, bernoulli[] = {1.0 / 6, -1.0 / 30, 1.0 / 42, -1.0 / 30, 5.0 / 66, -691.0 / 2730, 7.0 / 6};
    double series = 0;
    for (int k = 7; k > 0; --k)
      series = (series + bernoulli[k - 1] * (Order == 0 ? 0.5 / k : Order == 1 ? 1 : 2 * k + 1)) * r * r;
    return sign * (sum + (Order == 0 ? -std::log(x) : power(r)) + (factorial * r / 2 + series) * power(r));
  }
};

WEFT_DERIVATIVE(Polygamma<0>, V::template of<Polygamma<1>>(x));
WEFT_DERIVATIVE(Polygamma<1>, V::template of<Polygamma<2>>(x));

}  // namespace weft::detail
