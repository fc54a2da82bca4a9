// Turns a stream and strided vectors into a call of Kokkos Kernels.
#pragma once

#include <weft/backends/kokkos_kernels.hpp>
#include <weft/backends/parallel.hpp>

#include <KokkosKernels_config.h>

#include <algorithm>
#include <stdexcept>
#include <type_traits>

#if defined(KOKKOSKERNELS_VERSION) && KOKKOSKERNELS_VERSION >= 40100
#define WEFT_KOKKOS_KERNELS_TAKES_INSTANCE 1
#define WEFT_KOKKOS_BLAS(routine, exec, ...) KokkosBlas::routine(exec, __VA_ARGS__)
#else
#define WEFT_KOKKOS_KERNELS_TAKES_INSTANCE 0
#define WEFT_KOKKOS_BLAS(routine, exec, ...) (static_cast<void>(exec), KokkosBlas::routine(__VA_ARGS__))
#endif

namespace weft::detail::kokkos_kernels {

inline constexpr bool takes_instance = WEFT_KOKKOS_KERNELS_TAKES_INSTANCE;

template <class Exec>
inline constexpr bool is_served =
    runs_on_host<Exec> ? std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace> : takes_instance;

template <class Exec>
inline constexpr bool has_vendor = is_served<Exec> && (false
#ifdef KOKKOSKERNELS_ENABLE_TPL_BLAS
                                                       || runs_on_host<Exec>
#endif
#ifdef KOKKOSKERNELS_ENABLE_TPL_CUBLAS
                                                       || !runs_on_host<Exec>
#endif
                                                      );

template <class Data, class Layout, class Exec>
using Unmanaged = Kokkos::View<Data, Layout, typename Exec::device_type, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

template <class Exec, class T>
auto scalar_at(T* address) {
  return Unmanaged<T, Kokkos::LayoutLeft, Exec>(address);
}

[[noreturn]] inline void not_compiled() {
  throw std::logic_error("weft: a call was routed to a part of Kokkos Kernels that is not compiled");
}

/// Calls `routine(exec, views...)`. Only LayoutLeft reaches a vendor's library, so LayoutStride is kept for real
/// strides.
template <class Routine, class... T>
void call(const Stream& stream, Routine routine, Strided<T>... x) {
  stream.visit([&]<class Exec>(const Exec& exec) {
    if constexpr (is_served<Exec>) {
      const auto lock = lock_for<Exec>();
      if (std::max({x.stride...}) == 1) {
        routine(exec, Unmanaged<T*, Kokkos::LayoutLeft, Exec>(x.data, static_cast<std::size_t>(x.size))...);
      } else {
        routine(exec, Unmanaged<T*, Kokkos::LayoutStride, Exec>(
                          x.data, Kokkos::LayoutStride(static_cast<std::size_t>(x.size),
                                                       static_cast<std::size_t>(x.stride)))...);
      }
    } else {
      not_compiled();
    }
  });
}

}  // namespace weft::detail::kokkos_kernels
