// The benchmarks' programs in other libraries. Each function gives work that writes `y` or `result`.
#pragma once

#include "../timing.hpp"

namespace weft::bench {

template <class T, class Layout>
struct RowOperands {
  Matrix<T, Layout> x, y;
  Vector<T> gain, bias;
};

inline constexpr double epsilon = 1e-5;

/// Softmax or layer norm, as Kokkos teams with a vector range over each row, or a thread a row where that suits better.
template <class T, class Layout>
Peer plain_kokkos(bool is_softmax, const RowOperands<T, Layout>& operands);

/// The same in Eigen, a row at a time under OpenMP. It has no work where Eigen is missing, or on a GPU.
template <class T>
Peer eigen(bool is_softmax, const RowOperands<T, Kokkos::LayoutRight>& operands);

/// A row-major matrix product by cuBLAS or OpenBLAS: c = a b, or with `transposed`, transpose(a) b. With one column in
/// b it is a gemv. It has no work where there is no such library.
Peer vendor_product(const Matrix<double>& c, const Matrix<double>& a, bool transposed, const Matrix<double>& b);

struct CsrOperands {
  Index rows, cols;
  Kokkos::View<int*> offsets, columns;
  Vector<double> values;
};

/// y = x v, or transpose(x) v, by Kokkos Kernels, with cuSPARSE beneath it where it has that.
Work spmv(const Vector<double>& y, const CsrOperands& x, bool transposed, const Vector<double>& v);

}  // namespace weft::bench
