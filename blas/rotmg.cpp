#include <weft/blas/rotmg.hpp>

#include <weft/backends/math.hpp>
#include <weft/backends/parallel.hpp>
#include <weft/blas/detail/operands.hpp>

#include <cfloat>
#include <cmath>

namespace weft::detail::level1 {
namespace {

/// A double with an exponent of its own, for products whose quotient is in range although they are not.
struct Unbounded {
  KOKKOS_FUNCTION explicit Unbounded(double x) : fraction(x) {
    if (std::fabs(x) <= DBL_MAX) fraction = std::frexp(x, &exponent);
  }

  KOKKOS_FUNCTION Unbounded operator*(double x) const {
    Unbounded product(x);
    product.fraction *= fraction;
    product.exponent += exponent;
    return product;
  }

  KOKKOS_FUNCTION double operator/(const Unbounded& other) const {
    return std::scalbn(fraction / other.fraction, exponent - other.exponent);
  }

  /// In magnitude. The quotient would overflow where the answer is plainly no.
  KOKKOS_FUNCTION bool is_less_than(const Unbounded& other) const {
    const int lead = exponent - other.exponent;
    return std::fabs(std::scalbn(fraction, lead < 64 ? lead : 64)) < std::fabs(other.fraction);
  }

  double fraction;
  int exponent = 0;
};

/// A row of H, with the weight of the component that it gives.
struct WeightedRow {
  double weight, left, right;

  /// Moves powers of 4096^2 from the weight into the row, which keeps a long sequence of rotations in range.
  /// Returns what the row was multiplied by.
  KOKKOS_FUNCTION double rescale() {
    double gain = 1;
    if (weight == 0 || !(std::fabs(weight) <= DBL_MAX)) return gain;
    for (; std::fabs(weight) >= 0x1p24; weight *= 0x1p-24) gain *= 0x1p12;
    for (; std::fabs(weight) <= 0x1p-24; weight *= 0x1p24) gain *= 0x1p-12;
    left *= gain;
    right *= gain;
    return gain;
  }
};

template <class R>
struct RotmgKernel {
  R *d1, *d2, *x1;
  const R* y1;
  Strided<R> param;

  KOKKOS_FUNCTION void operator()(Index) const {
    const double d = *d1, e = *d2, x = *x1, y = *y1;
    if (d < 0) return store(-1, {}, {}, 0);
    if (e == 0 || y == 0) {
      param[0] = -2;
      return;
    }
    // The component with the larger weighted square gets the unit entries.
    const Unbounded p = Unbounded(d) * x, q = Unbounded(e) * y;
    if ((q * y).is_less_than(p * x)) {
      const double u = 1 + (q * y) / (p * x);
      store(0, {d / u, 1, q / p}, {e / u, -y / x, 1}, x, u);
    } else if (e < 0) {
      store(-1, {}, {}, 0);
    } else {
      const double u = 1 + (p * x) / (q * y);
      store(1, {e / u, p / q, 1}, {d / u, -1, x / y}, y, u);
    }
  }

  KOKKOS_FUNCTION static R rounded(double x) { return math::with_one_nan(static_cast<R>(x)); }

  KOKKOS_FUNCTION void store(int flag, WeightedRow first, WeightedRow second, double x, double growth = 1) const {
    const double gain = first.rescale();
    if (second.rescale() != 1 || gain != 1) flag = -1;
    *d1 = rounded(first.weight);
    *d2 = rounded(second.weight);
    *x1 = rounded(x * gain * growth);
    param[0] = static_cast<R>(flag);
    if (flag != 0) param[1] = rounded(first.left);
    if (flag != 1) param[2] = rounded(second.left);
    if (flag != 1) param[3] = rounded(first.right);
    if (flag != 0) param[4] = rounded(second.right);
  }
};

}  // namespace

void rotmg(float& d1, float& d2, float& x1, float y1, std::span<float, 5> param) {
  RotmgKernel<float>{&d1, &d2, &x1, &y1, {param.data(), 5, 1}}(0);
}

void rotmg(double& d1, double& d2, double& x1, double y1, std::span<double, 5> param) {
  RotmgKernel<double>{&d1, &d2, &x1, &y1, {param.data(), 5, 1}}(0);
}

void rotmg(const Stream& stream, const TypedArray& d1, const Array& d2, const Array& x1, const Array& y1,
           const Array& param) {
  const auto outputs = {&d1.array, &d2, &x1, &param};
  require_five(Routine::rotmg, param);
  require_distinct_elements(name_of(Routine::rotmg), param);
  require_disjoint(Routine::rotmg, outputs);
  acquire(y1, stream, Intent::read);
  for (const Array* output : outputs) acquire(*output, stream, Intent::write);
  with_real_type(d1.type, [&]<class R>() {
    const auto real = [](const Array& array) { return reinterpret_cast<R*>(array.data); };
    const RotmgKernel<R> kernel{real(d1.array), real(d2), real(x1), real(y1), {real(param), 5, param.strides[0]}};
    for_each_index(name_of(Routine::rotmg), stream, 1, kernel);
  });
}

}  // namespace weft::detail::level1
