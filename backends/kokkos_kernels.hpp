// The BLAS routines of Kokkos Kernels behind one interface for all its versions.
//
// Each Level-1 routine takes vectors of one length, at positive strides, on a stream that it runs_on(), and none waits.
// Where Kokkos Kernels has cuBLAS, that does the work of axpby with a `beta` of 1, scal, swap, rot and rotm, if the
// vectors are contiguous. Results and scalars that are given by address are in memory that the stream reaches.
#pragma once

#include <weft/backends/gemm.hpp>
#include <weft/backends/stream.hpp>
#include <weft/backends/strided.hpp>

namespace weft::detail::kokkos_kernels {

/// The longest vector that is safe: Kokkos Kernels indexes with `int`, and Kokkos rounds such ranges up.
inline constexpr Index max_length = Index{1} << 30;

/// As 40601, or 0 before it had such a number.
int version();

/// Whether the calling thread can run the Level-1 routines on `stream`, with all of its processors. That takes the
/// default kind of host instance or, from version 4.1, which first takes an instance, a GPU.
bool runs_on(const Stream& stream);

/// Whether cuBLAS or a host's BLAS is beneath it, and can serve `stream`. Nothing tells whether a host's BLAS has
/// threads, so it serves only instances with one.
bool has_vendor_blas(const Stream& stream);

/// Needs a vendor's BLAS.
template <class T>
void multiply(const Stream& stream, const Gemm<T>& gemm);

/// For float, double and Kokkos::complex. A term whose scalar is 0 is left out.
template <class T>
void axpby(const Stream& stream, T alpha, Strided<T> x, T beta, Strided<T> y);

/// For the same types. With an `alpha` of 0 it may write zeros without reading `x`.
template <class T>
void scal(const Stream& stream, T alpha, Strided<T> x);

/// For the same types, with a result in double or Kokkos::complex<double>. It conjugates x.
template <class T, class Wide>
void dot(const Stream& stream, Strided<T> x, Strided<T> y, Wide* result);

void asum(const Stream& stream, Strided<double> x, double* result);

// These need version 4.1, and are for float and double.

template <class T>
void swap(const Stream& stream, Strided<T> x, Strided<T> y);

/// `scalars` holds c and s.
template <class T>
void rot(const Stream& stream, Strided<T> x, Strided<T> y, T* scalars);

/// Needs cuBLAS and contiguous vectors.
template <class T>
void rotm(const Stream& stream, Strided<T> x, Strided<T> y, const T* param);

}  // namespace weft::detail::kokkos_kernels
