#include <weft/backends/complex_math.hpp>

namespace weft::detail::math {

#define WEFT_INSTANTIATE(name)                                  \
  template KOKKOS_FUNCTION Complex<float> name(Complex<float>); \
  template KOKKOS_FUNCTION Complex<double> name(Complex<double>);

WEFT_INSTANTIATE(sign)
WEFT_INSTANTIATE(exp)
WEFT_INSTANTIATE(expm1)
WEFT_INSTANTIATE(log)
WEFT_INSTANTIATE(log1p)
WEFT_INSTANTIATE(sqrt)
WEFT_INSTANTIATE(sinh)
WEFT_INSTANTIATE(cosh)
WEFT_INSTANTIATE(tanh)
WEFT_INSTANTIATE(asin)
WEFT_INSTANTIATE(acos)
WEFT_INSTANTIATE(atanh)

#undef WEFT_INSTANTIATE

template KOKKOS_FUNCTION Complex<float> pow(Complex<float>, Complex<float>);
template KOKKOS_FUNCTION Complex<double> pow(Complex<double>, Complex<double>);

}  // namespace weft::detail::math
