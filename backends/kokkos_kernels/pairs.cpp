// swap, rot and rotm, which came with version 4.
#include <weft/backends/kokkos_kernels/call.hpp>

#if WEFT_KOKKOS_KERNELS_TAKES_INSTANCE
#include <KokkosBlas1_rot.hpp>
#include <KokkosBlas1_rotm.hpp>
#include <KokkosBlas1_swap.hpp>
#endif

namespace weft::detail::kokkos_kernels {

#if WEFT_KOKKOS_KERNELS_TAKES_INSTANCE

template <class T>
void swap(const Stream& stream, Strided<T> x, Strided<T> y) {
  const auto routine = [](const auto&... arguments) { KokkosBlas::swap(arguments...); };
  call(stream, routine, x, y);
}

template <class T>
void rot(const Stream& stream, Strided<T> x, Strided<T> y, T* scalars) {
  const auto routine = [&]<class Exec>(const Exec& exec, const auto& x_view, const auto& y_view) {
    KokkosBlas::rot(exec, x_view, y_view, scalar_at<Exec>(scalars), scalar_at<Exec>(scalars + 1));
  };
  call(stream, routine, x, y);
}

template <class T>
void rotm(const Stream& stream, Strided<T> x, Strided<T> y, const T* param) {
  const auto routine = [&]<class Exec, class View>([[maybe_unused]] const Exec& exec,
                                                   [[maybe_unused]] const View& x_view,
                                                   [[maybe_unused]] const View& y_view) {
    if constexpr (has_vendor<Exec> && !runs_on_host<Exec> &&
                  std::is_same_v<typename View::array_layout, Kokkos::LayoutLeft>) {
      KokkosBlas::rotm(exec, x_view, y_view, Unmanaged<const T[5], Kokkos::LayoutLeft, Exec>(param));
    } else {
      not_compiled();
    }
  };
  call(stream, routine, x, y);
}

#else

template <class T>
void swap(const Stream&, Strided<T>, Strided<T>) {
  not_compiled();
}

template <class T>
void rot(const Stream&, Strided<T>, Strided<T>, T*) {
  not_compiled();
}

template <class T>
void rotm(const Stream&, Strided<T>, Strided<T>, const T*) {
  not_compiled();
}

#endif

template void swap(const Stream&, Strided<float>, Strided<float>);
template void swap(const Stream&, Strided<double>, Strided<double>);
template void rot(const Stream&, Strided<float>, Strided<float>, float*);
template void rot(const Stream&, Strided<double>, Strided<double>, double*);
template void rotm(const Stream&, Strided<float>, Strided<float>, const float*);
template void rotm(const Stream&, Strided<double>, Strided<double>, const double*);

}  // namespace weft::detail::kokkos_kernels
