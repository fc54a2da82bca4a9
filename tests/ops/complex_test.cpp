// The functions of complex numbers against the C++ library in long double, on and beside their branch cuts.
#include <ops/harness.hpp>

#include <complex>

namespace weft::test {
namespace {

using Exact = std::complex<long double>;

template <class T>
void check_complex_functions(T huge) {
  constexpr auto program = fuse([](auto z) {
    return std::tuple{sqrt(z), exp(z),  log(z),  log1p(z), sin(z),  cos(z),   tan(z),   sinh(z),
                      cosh(z), tanh(z), asin(z), acos(z),  atan(z), asinh(z), acosh(z), atanh(z)};
  });
  const std::vector<T> parts = {0, T{1} / 1024, T{0.3F}, T{0.75}, 1, T{1.5}, 3, 25, huge, 1 / huge, INFINITY, NAN};
  std::vector<std::complex<T>> points;
  for (const T re : parts) {
    for (const T im : parts) points.insert(points.end(), {{re, im}, {-re, im}, {re, -im}, {-re, -im}});
  }
  const auto results = std::apply([](const auto&... r) { return std::vector{to_vector(r)...}; },
                                  program(Buffer<std::complex<T>>("z", points)));
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Exact z = points[i];
    const Exact log1p = std::abs(z) < 1e-10L ? z : std::log(Exact(1 + z.real(), z.imag()));
    const Exact exact[] = {sqrt(z), exp(z),  log(z),  log1p,   sin(z),  cos(z),   tan(z),   sinh(z),
                           cosh(z), tanh(z), asin(z), acos(z), atan(z), asinh(z), acosh(z), atanh(z)};
    for (std::size_t f = 0; f < results.size(); ++f) {
      const Exact got(results[f][i].real(), results[f][i].imag());
      if (!std::isfinite(std::abs(z))) {  // The standard library follows Annex G of C, as NumPy does.
        const auto same = [](reference::Real a, reference::Real b) {
          return a == b || std::abs(a - b) < 1e-6 || (std::isnan(a) && std::isnan(b));
        };
        // It leaves the sign of one part open if the other is NaN.
        const bool is_open = std::isnan(exact[f].real()) || std::isnan(exact[f].imag());
        const auto part = [&](reference::Real value) { return is_open ? std::abs(value) : value; };
        EXPECT_TRUE(same(part(got.real()), part(exact[f].real())) && same(part(got.imag()), part(exact[f].imag())))
            << "function " << f << " of " << z << " is " << got << ", not " << exact[f];
      } else if (!(std::abs(exact[f]) < std::numeric_limits<T>::max())) {
        EXPECT_TRUE(std::isinf(std::abs(got))) << "function " << f << " of " << z << " is " << got;
      } else {
        EXPECT_LE(std::abs(got - exact[f]),
                  8 * std::numeric_limits<T>::epsilon() * std::abs(exact[f]) + std::numeric_limits<T>::min())
            << "function " << f << " of " << z << " is " << got << ", not " << exact[f];
      }
    }
  }
}

TEST(Complex, ElementaryFunctions) {
  check_complex_functions<float>(1e30F);
  check_complex_functions<double>(1e300);
}

TEST(Complex, DivisionDoesNotOverflowAndSmallArgumentsKeepTheirDigits) {
  using C = Kokkos::complex<double>;
  const auto [quotient, small, square] = fuse([](auto z, auto i) {
    return std::tuple{z / conj(z), expm1(1 / z), pow(i, 2)};
  })(Buffer<C>("z", {C(3e200, 4e200)}), Buffer<C>("i", {C(0, 1)}));
  EXPECT_LT(Kokkos::abs(to_vector(quotient)[0] - C(-0.28, 0.96)), 1e-15);
  EXPECT_LT(Kokkos::abs(to_vector(small)[0] * 1e200 - C(0.12, -0.16)), 1e-15);
  EXPECT_EQ(to_vector(square)[0], C(-1, 0));
}

}  // namespace
}  // namespace weft::test
