#include "problem.hpp"

#include <cublas_v2.h>

#include <memory>
#include <stdexcept>

namespace weft::bench {
namespace {

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

cublasHandle_t shared_handle() {
  static const cublasHandle_t handle = [] {
    cublasHandle_t made = nullptr;
    check(cublasCreate(&made));
    check(cublasSetStream(made, Kokkos::Cuda().cuda_stream()));
    Kokkos::push_finalize_hook([made] { cublasDestroy(made); });
    return made;
  }();
  return handle;
}

}  // namespace

template <class T>
Call vendor_call(const Problem<T>& p) {
  using R = typename Problem<T>::Real;
  using Native = decltype(for_type<T>(float{}, double{}, cuComplex{}, cuDoubleComplex{}));
  if (p.routine == Routine::axpby) return {};
  return [&p, h = shared_handle()]() -> double {
    auto *x = reinterpret_cast<Native*>(p.x), *y = reinterpret_cast<Native*>(p.y);
    const auto* alpha = reinterpret_cast<const Native*>(&p.alpha);
    const int n = p.n, k = p.stride;
    alignas(Native) R value[2] = {};
    int index = 0;
    switch (p.routine) {
      case Routine::dot:
        check(for_type<T>(cublasSdot, cublasDdot, cublasCdotc, cublasZdotc)(h, n, x, k, y, k,
                                                                            reinterpret_cast<Native*>(value)));
        break;
      case Routine::nrm2:
        check(for_type<T>(cublasSnrm2, cublasDnrm2, cublasScnrm2, cublasDznrm2)(h, n, x, k, value));
        break;
      case Routine::asum:
        check(for_type<T>(cublasSasum, cublasDasum, cublasScasum, cublasDzasum)(h, n, x, k, value));
        break;
      case Routine::iamax:
        check(for_type<T>(cublasIsamax, cublasIdamax, cublasIcamax, cublasIzamax)(h, n, x, k, &index));
        return index - 1;
      case Routine::iamin:
        check(for_type<T>(cublasIsamin, cublasIdamin, cublasIcamin, cublasIzamin)(h, n, x, k, &index));
        return index - 1;
      case Routine::copy:
        check(for_type<T>(cublasScopy, cublasDcopy, cublasCcopy, cublasZcopy)(h, n, x, k, y, k));
        break;
      case Routine::swap:
        check(for_type<T>(cublasSswap, cublasDswap, cublasCswap, cublasZswap)(h, n, x, k, y, k));
        break;
      case Routine::scal:
        check(for_type<T>(cublasSscal, cublasDscal, cublasCscal, cublasZscal)(h, n, alpha, x, k));
        break;
      case Routine::axpy:
        check(for_type<T>(cublasSaxpy, cublasDaxpy, cublasCaxpy, cublasZaxpy)(h, n, alpha, x, k, y, k));
        break;
      case Routine::rot:
        check(for_type<T>(cublasSrot, cublasDrot, cublasCsrot, cublasZdrot)(h, n, x, k, y, k, &p.c, &p.s));
        break;
      default:
        if constexpr (Problem<T>::is_real)
          check(for_type<T>(cublasSrotm, cublasDrotm, 0, 0)(h, n, x, k, y, k, p.param));
    }
    return value[0];
  };
}

template Call vendor_call(const Problem<float>&);
template Call vendor_call(const Problem<double>&);
template Call vendor_call(const Problem<Kokkos::complex<float>>&);
template Call vendor_call(const Problem<Kokkos::complex<double>>&);

}  // namespace weft::bench
