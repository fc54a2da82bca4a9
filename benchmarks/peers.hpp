// The programs that sum across rows, as calls of the vendor's BLAS, which read X twice. Each function gives work that
// writes `result`, or none where there is no vendor BLAS to compare with.
#pragma once

#include "timing.hpp"

namespace weft::bench {

/// result = transpose(X) (w * (X v)).
Work unfused_weighted_product(const Matrix<double>& x, const Vector<double>& w, const Vector<double>& v,
                              const Vector<double>& result);

/// result = transpose(X) (Q - P * row_sum(Q)), where Q = P * (X V).
Work unfused_multinomial_hessian(const Matrix<double>& x, const Matrix<double>& p, const Matrix<double>& v,
                                 const Matrix<double>& result);

}  // namespace weft::bench
