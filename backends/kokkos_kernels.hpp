// The BLAS routines of Kokkos Kernels behind one interface for all its versions.
//
// Each Level-1 routine takes vectors of one length, at positive strides, on a stream that it runs_on(), and none waits.
// They are slow to compile, so they exist only for the types and processors that some call is routed to. Where Kokkos
// Kernels has cuBLAS, that does the work of axpby with a `beta` of 1, scal and swap, if the vectors are contiguous.
#pragma once

#include <weft/backends/gemm.hpp>
#include <weft/backends/stream.hpp>
#include <weft/backends/strided.hpp>

namespace weft::detail::kokkos_kernels {

/// The longest vector that is safe: Kokkos Kernels indexes with `int`, and Kokkos rounds such ranges up.
inline constexpr Index max_length = Index{1} << 30;

/// Whether the calling thread can run the Level-1 routines on `stream`, with all of its processors. That takes the
/// default kind of host instance or, from version 4.1, which first takes an instance, a GPU.
bool runs_on(const Stream& stream);

/// Whether cuBLAS or a host's BLAS is beneath it, and can serve `stream`. Nothing tells whether a host's BLAS has
/// threads, so it serves only instances with one.
bool has_vendor_blas(const Stream& stream);

/// Needs a vendor's BLAS.
template <class T>
void multiply(const Stream& stream, const Gemm<T>& gemm);

/// For float and double, and on a GPU for Kokkos::complex too. A term whose scalar is 0 is left out.
template <class T>
void axpby(const Stream& stream, T alpha, Strided<T> x, T beta, Strided<T> y);

/// For the same types. With an `alpha` of 0 it may write zeros without reading `x`.
template <class T>
void scal(const Stream& stream, T alpha, Strided<T> x);

/// For float and double on a GPU.
template <class T>
void swap(const Stream& stream, Strided<T> x, Strided<T> y);

/// For double and Kokkos::complex<double> on a GPU. It conjugates x.
template <class T>
void dot(const Stream& stream, Strided<T> x, Strided<T> y, T* result);

/// On a GPU.
void asum(const Stream& stream, Strided<double> x, double* result);

}  // namespace weft::detail::kokkos_kernels
