// Matrix products: by Kokkos Kernels where a vendor's BLAS beneath it can serve, and otherwise, on the host, by weft.
#pragma once

#include <weft/backends/spaces.hpp>
#include <weft/backends/stream.hpp>

namespace weft::detail {

template <class T>
struct GemmMatrix {
  T* data;
  Index rows, cols, row_stride, col_stride;
};

/// c = a b, for float or double, with no extent of 0. `b` and `c` have contiguous rows, and `a` rows or columns. The
/// other stride of each is at least the length of those. All of it fits an int.
template <class T>
struct Gemm {
  GemmMatrix<T> c, a, b;
};

bool has_gemm(const Stream& stream);

/// Does not wait. The same operands give the same bits.
template <class T>
void multiply(const Stream& stream, const Gemm<T>& gemm);

/// The same on this thread alone, which is in a CPU's kernel. It is always weft's own. If `a` has contiguous rows,
/// `b` may have contiguous columns instead.
template <class T>
void multiply_alone(const Stream& stream, const Gemm<T>& gemm);

}  // namespace weft::detail
