#include "problem.hpp"

#include <cblas.h>

namespace weft::bench {

template <class T>
Call vendor_call(const Problem<T>& p) {
  return [&p]() -> double {
    constexpr bool is_real = Problem<T>::is_real;
    // CBLAS takes a complex scalar by address.
    const auto scalar = [](const T& value) { return for_type<T>(value, value, &value, &value); };
    T *const x = p.x, *const y = p.y;
    const int n = p.n, k = p.stride;
    switch (p.routine) {
      case Routine::dot:
        if constexpr (is_real) {
          return for_type<T>(cblas_sdot, cblas_ddot, 0, 0)(n, x, k, y, k);
        } else {
          T sum;
          for_type<T>(0, 0, cblas_cdotc_sub, cblas_zdotc_sub)(n, x, k, y, k, &sum);
          return sum.real();
        }
      case Routine::nrm2:
        return for_type<T>(cblas_snrm2, cblas_dnrm2, cblas_scnrm2, cblas_dznrm2)(n, x, k);
      case Routine::asum:
        return for_type<T>(cblas_sasum, cblas_dasum, cblas_scasum, cblas_dzasum)(n, x, k);
      case Routine::iamax:
        return static_cast<double>(for_type<T>(cblas_isamax, cblas_idamax, cblas_icamax, cblas_izamax)(n, x, k));
      case Routine::iamin:
        return static_cast<double>(for_type<T>(cblas_isamin, cblas_idamin, cblas_icamin, cblas_izamin)(n, x, k));
      case Routine::copy:
        for_type<T>(cblas_scopy, cblas_dcopy, cblas_ccopy, cblas_zcopy)(n, x, k, y, k);
        break;
      case Routine::swap:
        for_type<T>(cblas_sswap, cblas_dswap, cblas_cswap, cblas_zswap)(n, x, k, y, k);
        break;
      case Routine::scal:
        for_type<T>(cblas_sscal, cblas_dscal, cblas_cscal, cblas_zscal)(n, scalar(p.alpha), x, k);
        break;
      case Routine::axpy:
        for_type<T>(cblas_saxpy, cblas_daxpy, cblas_caxpy, cblas_zaxpy)(n, scalar(p.alpha), x, k, y, k);
        break;
      case Routine::axpby:
        for_type<T>(cblas_saxpby, cblas_daxpby, cblas_caxpby, cblas_zaxpby)(n, scalar(p.alpha), x, k, scalar(p.beta), y,
                                                                            k);
        break;
      case Routine::rot:
        for_type<T>(cblas_srot, cblas_drot, cblas_csrot, cblas_zdrot)(n, x, k, y, k, p.c, p.s);
        break;
      case Routine::rotm:
        if constexpr (is_real) for_type<T>(cblas_srotm, cblas_drotm, 0, 0)(n, x, k, y, k, p.param);
    }
    return 0;
  };
}

template Call vendor_call(const Problem<float>&);
template Call vendor_call(const Problem<double>&);
template Call vendor_call(const Problem<Kokkos::complex<float>>&);
template Call vendor_call(const Problem<Kokkos::complex<double>>&);

}  // namespace weft::bench
