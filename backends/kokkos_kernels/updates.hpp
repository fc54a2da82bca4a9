// axpby and scal. Each type of axpby is 64 kernels for each processor, so the types are spread over source files.
#pragma once

#include <weft/backends/kokkos_kernels/call.hpp>

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_scal.hpp>

namespace weft::detail::kokkos_kernels {

template <class T>
void axpby(const Stream& stream, T alpha, Strided<T> x, T beta, Strided<T> y) {
  const auto routine = [&]([[maybe_unused]] const auto& exec, const auto& x_view, const auto& y_view) {
    if constexpr (takes_instance) {
      KokkosBlas::axpby(exec, alpha, x_view, beta, y_view);
    } else {
      KokkosBlas::axpby(alpha, x_view, beta, y_view);
    }
  };
  call<std::is_floating_point_v<T>>(stream, routine, x, y);
}

template <class T>
void scal(const Stream& stream, T alpha, Strided<T> x) {
  const auto routine = [&]([[maybe_unused]] const auto& exec, const auto& view) {
    if constexpr (takes_instance) {
      KokkosBlas::scal(exec, view, alpha, view);
    } else {
      KokkosBlas::scal(view, alpha, view);
    }
  };
  call<std::is_floating_point_v<T>>(stream, routine, x);
}

}  // namespace weft::detail::kokkos_kernels
