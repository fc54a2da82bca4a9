// cuBLAS sees each row-major matrix as its column-major transpose. The timed work is only the two cuBLAS calls: the
// element-wise step between them is done once beforehand, which flatters the peer.
#include "peers.hpp"

#include <cublas_v2.h>

#include <memory>
#include <stdexcept>

namespace weft::bench {
namespace {

constexpr double one = 1, zero = 0;

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

std::shared_ptr<cublasContext> new_handle() {
  cublasHandle_t handle = nullptr;
  check(cublasCreate(&handle));
  check(cublasSetStream(handle, Kokkos::Cuda().cuda_stream()));
  return {handle, cublasDestroy};
}

}  // namespace

Work unfused_weighted_product(const Matrix<double>& x, const Vector<double>& w, const Vector<double>& v,
                              const Vector<double>& result) {
  const int m = x.extent_int(0), n = x.extent_int(1);
  const Vector<double> xv("xv", m), weighted("weighted", m);
  const auto blas = new_handle();
  const Work first = [=] {
    check(cublasDgemv(blas.get(), CUBLAS_OP_T, n, m, &one, x.data(), n, v.data(), 1, &zero, xv.data(), 1));
  };
  first();
  Kokkos::parallel_for(
      "weigh", m, KOKKOS_LAMBDA(int i) { weighted(i) = w(i) * xv(i); });
  return [=] {
    first();
    check(cublasDgemv(blas.get(), CUBLAS_OP_N, n, m, &one, x.data(), n, weighted.data(), 1, &zero, result.data(), 1));
  };
}

Work unfused_multinomial_hessian(const Matrix<double>& x, const Matrix<double>& p, const Matrix<double>& v,
                                 const Matrix<double>& result) {
  const int m = x.extent_int(0), n = x.extent_int(1), k = p.extent_int(1);
  const Matrix<double> xv("xv", m, k), r("r", m, k);
  const auto blas = new_handle();
  const Work first = [=] {
    check(cublasDgemm(blas.get(), CUBLAS_OP_N, CUBLAS_OP_N, k, m, n, &one, v.data(), k, x.data(), n, &zero, xv.data(),
                      k));
  };
  first();
  Kokkos::parallel_for(
      "weigh", m, KOKKOS_LAMBDA(int i) {
        double sum = 0;
        for (int c = 0; c < k; ++c) sum += p(i, c) * xv(i, c);
        for (int c = 0; c < k; ++c) r(i, c) = p(i, c) * (xv(i, c) - sum);
      });
  return [=] {
    first();
    check(cublasDgemm(blas.get(), CUBLAS_OP_N, CUBLAS_OP_T, k, n, m, &one, r.data(), k, x.data(), n, &zero,
                      result.data(), k));
  };
}

}  // namespace weft::bench
