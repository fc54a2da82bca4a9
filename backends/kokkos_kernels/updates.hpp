// axpby and scal. Each type of axpby is 64 kernels for each processor, so the types are spread over source files.
#pragma once

#include <weft/backends/kokkos_kernels/call.hpp>

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_scal.hpp>

namespace weft::detail::kokkos_kernels {

template <class T>
void axpby(const Stream& stream, T alpha, Strided<T> x, T beta, Strided<T> y) {
  const auto routine = [&](const auto& exec, const auto& x_view, const auto& y_view) {
    WEFT_KOKKOS_BLAS(axpby, exec, alpha, x_view, beta, y_view);
  };
  call(stream, routine, x, y);
}

template <class T>
void scal(const Stream& stream, T alpha, Strided<T> x) {
  const auto routine = [&](const auto& exec, const auto& view) { WEFT_KOKKOS_BLAS(scal, exec, view, alpha, view); };
  call(stream, routine, x);
}

}  // namespace weft::detail::kokkos_kernels
