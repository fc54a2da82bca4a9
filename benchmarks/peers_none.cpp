#include "peers.hpp"

namespace weft::bench {

Work unfused_weighted_product(const Matrix<double>&, const Vector<double>&, const Vector<double>&,
                              const Vector<double>&) {
  return {};
}

Work unfused_multinomial_hessian(const Matrix<double>&, const Matrix<double>&, const Matrix<double>&,
                                 const Matrix<double>&) {
  return {};
}

}  // namespace weft::bench
