// The Level-1 routines of Kokkos Kernels behind one interface for all its versions.
//
// Each takes float or double vectors of one length, at positive strides, in memory that the stream can reach.
// Contiguous vectors go to cuBLAS where Kokkos Kernels has it.
#pragma once

#include <weft/backends/stream.hpp>
#include <weft/backends/strided.hpp>

#include <mutex>

namespace weft::detail::kokkos_kernels {

/// The longest vector that is safe: Kokkos Kernels indexes with `int`, and Kokkos rounds such ranges up.
inline constexpr Index max_length = Index{1} << 30;

/// Whether the routines can be made to run on `stream`. Before version 4.1 they take no execution space instance.
bool runs_on(const Stream& stream);

/// Whether cuBLAS is beneath nrm2, axpy and scal on `stream`.
bool has_cublas(const Stream& stream);

/// Whether the calling thread may launch a reduction on `stream`. Kokkos 3 lets only its main thread do so on OpenMP.
bool can_reduce(const Stream& stream);

/// To be held around any reduction. On a GPU, Kokkos passes results through scratch that belongs to the instance and
/// has no lock, so two threads could each get the other's.
std::unique_lock<std::mutex> lock_reductions(const Stream& stream);

/// Sums in double, also for float, and waits for the result.
template <class T>
double dot(const Stream& stream, Strided<const T> x, Strided<const T> y);

/// The same, without waiting, into memory that the stream can reach.
template <class T>
void dot(const Stream& stream, Strided<const T> x, Strided<const T> y, double* result);

/// Without cuBLAS, the squares are summed in `T` and unscaled.
template <class T>
T nrm2(const Stream& stream, Strided<const T> x);

template <class T>
void axpy(const Stream& stream, T alpha, Strided<const T> x, Strided<T> y);

/// With an `alpha` of 0 it may write zeros without reading `x`.
template <class T>
void scal(const Stream& stream, T alpha, Strided<T> x);

}  // namespace weft::detail::kokkos_kernels
