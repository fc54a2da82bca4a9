#include "peers.hpp"

#ifdef WEFT_HAS_OPENBLAS
#include <cblas.h>
#endif

namespace weft::bench {

Peer vendor_product([[maybe_unused]] const Matrix<double>& c, [[maybe_unused]] const Matrix<double>& a,
                    [[maybe_unused]] bool transposed, [[maybe_unused]] const Matrix<double>& b) {
  Peer peer{"OpenBLAS", {}};
#ifdef WEFT_HAS_OPENBLAS
  peer.work = [=] {
    const int m = a.extent_int(0), n = a.extent_int(1), k = b.extent_int(1);
    const auto turn = transposed ? CblasTrans : CblasNoTrans;
    if (k == 1) return cblas_dgemv(CblasRowMajor, turn, m, n, 1, a.data(), n, b.data(), 1, 0, c.data(), 1);
    cblas_dgemm(CblasRowMajor, turn, CblasNoTrans, c.extent_int(0), k, b.extent_int(0), 1, a.data(), n, b.data(), k, 0,
                c.data(), k);
  };
#endif
  return peer;
}

}  // namespace weft::bench
