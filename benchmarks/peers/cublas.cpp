// cuBLAS sees each row-major matrix as its column-major transpose.
#include "peers.hpp"

#include <cublas_v2.h>

#include <memory>
#include <stdexcept>

namespace weft::bench {
namespace {

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

}  // namespace

Peer vendor_product(const Matrix<double>& c, const Matrix<double>& a, bool transposed, const Matrix<double>& b) {
  cublasHandle_t handle = nullptr;
  check(cublasCreate(&handle));
  check(cublasSetStream(handle, Kokkos::Cuda().cuda_stream()));
  const std::shared_ptr<cublasContext> blas(handle, cublasDestroy);
  const Work work = [=] {
    const double one = 1, zero = 0;
    const int m = a.extent_int(0), n = a.extent_int(1), k = b.extent_int(1);
    check(k == 1 ? cublasDgemv(blas.get(), transposed ? CUBLAS_OP_N : CUBLAS_OP_T, n, m, &one, a.data(), n, b.data(), 1,
                               &zero, c.data(), 1)
                 : cublasDgemm(blas.get(), CUBLAS_OP_N, transposed ? CUBLAS_OP_T : CUBLAS_OP_N, k, c.extent_int(0),
                               b.extent_int(0), &one, b.data(), k, a.data(), n, &zero, c.data(), k));
  };
  return {"cuBLAS", work};
}

}  // namespace weft::bench
