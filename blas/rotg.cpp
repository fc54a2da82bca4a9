#include <weft/blas/rotg.hpp>

#include <weft/backends/math.hpp>
#include <weft/backends/parallel.hpp>
#include <weft/blas/detail/operands.hpp>

#include <cfloat>
#include <cmath>

namespace weft::detail::level1 {
namespace {

/// a b + c d, with the same bits everywhere.
KOKKOS_INLINE_FUNCTION double two_products(double a, double b, double c, double d) {
  return math::rounded_product(a, b) + math::rounded_product(c, d);
}

/// A complex number as 2^exponent times one of length near 1, whose squares neither overflow nor underflow.
struct Balanced {
  KOKKOS_FUNCTION Balanced(double x, double y) {
    const double larger = std::fmax(std::fabs(x), std::fabs(y));
    if (larger <= DBL_MAX) std::frexp(larger, &exponent);
    re = std::scalbn(x, -exponent);
    im = std::scalbn(y, -exponent);
    length = std::sqrt(two_products(re, re, im, im));
  }

  int exponent = 0;
  double re, im, length;
};

template <class R>
struct RotgKernel {
  R *a, *b, *c, *s;
  bool complex;

  KOKKOS_FUNCTION void operator()(Index) const { complex ? for_complex() : for_real(); }

  KOKKOS_FUNCTION static void set(R* to, double value) { *to = math::with_one_nan(static_cast<R>(value)); }

  /// A divisor for a quotient that is not used if `x` is 0. Clang divides before it chooses, which would raise a flag.
  KOKKOS_FUNCTION static double nonzero(double x) { return x == 0 ? 1 : x; }

  // r has the sign of whichever of a and b is larger.
  KOKKOS_FUNCTION void for_real() const {
    const double f = *a, g = *b;
    const bool a_leads = std::fabs(f) > std::fabs(g);
    const Balanced both(f, g);
    const double r = std::copysign(both.length, a_leads ? f : g);
    set(c, g == 0 ? 1 : f == 0 ? 0 : both.re / nonzero(r));
    set(s, g == 0 ? 0 : f == 0 ? 1 : both.im / nonzero(r));
    set(a, g == 0 ? f : std::scalbn(r, both.exponent));
    set(b, a_leads || g == 0 ? *s : 1 / static_cast<R>(nonzero(*c)));
  }

  // r has the phase of a. Each of a and b has its own scale, so that the phase survives however small a is.
  KOKKOS_FUNCTION void for_complex() const {
    const Balanced f(a[0], a[1]), g(b[0], b[1]);
    if (g.length == 0) {
      *c = 1;
      s[0] = s[1] = 0;
      return;
    }
    const bool a_is_zero = f.length == 0;
    const double phase_re = a_is_zero ? 1 : f.re / nonzero(f.length),
                 phase_im = a_is_zero ? 0 : f.im / nonzero(f.length);
    const int exponent = a_is_zero || g.exponent > f.exponent ? g.exponent : f.exponent;
    const double p = std::scalbn(f.length, f.exponent - exponent), q = std::scalbn(g.length, g.exponent - exponent);
    const double norm = std::sqrt(two_products(p, p, q, q));
    set(c, p / norm);
    set(s, std::scalbn(two_products(phase_re, g.re, phase_im, g.im) / norm, g.exponent - exponent));
    set(s + 1, std::scalbn(two_products(phase_im, g.re, -phase_re, g.im) / norm, g.exponent - exponent));
    set(a, std::scalbn(phase_re * norm, exponent));
    set(a + 1, std::scalbn(phase_im * norm, exponent));
  }
};

template <class R>
RotgKernel<R> rotg_kernel(ElementType type, std::byte* a, std::byte* b, std::byte* c, std::byte* s) {
  const auto real = [](std::byte* number) { return reinterpret_cast<R*>(number); };
  return {real(a), real(b), real(c), real(s), holds_complex(type)};
}

}  // namespace

void rotg(ElementType type, std::byte* a, std::byte* b, std::byte* c, std::byte* s) {
  with_real_type(type, [&]<class R>() { rotg_kernel<R>(type, a, b, c, s)(0); });
}

void rotg(const Stream& stream, const TypedArray& a, const Array& b, const Array& c, const Array& s) {
  const auto outputs = {&a.array, &b, &c, &s};
  require_disjoint(Routine::rotg, outputs);
  for (const Array* output : outputs)
    acquire(*output, stream, output == &c || output == &s ? Intent::overwrite : Intent::write);
  with_real_type(a.type, [&]<class R>() {
    for_each_index(name_of(Routine::rotg), stream, 1, rotg_kernel<R>(a.type, a.array.data, b.data, c.data, s.data));
  });
}

}  // namespace weft::detail::level1
