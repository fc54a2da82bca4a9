#include <weft/backends/kokkos_kernels.hpp>

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_nrm2.hpp>
#include <KokkosBlas1_scal.hpp>

#include <algorithm>

namespace weft::detail::kokkos_kernels {
namespace {

// Calls `routine` with the instance first, in the versions that take one. The others go by the Views' types.
#if defined(KOKKOSKERNELS_VERSION) && KOKKOSKERNELS_VERSION >= 40100
constexpr bool takes_instance = true;

template <class Routine, class Exec, class... Args>
auto call(Routine routine, const Exec& exec, const Args&... args) {
  return routine(exec, args...);
}
#else
constexpr bool takes_instance = false;

template <class Routine, class Exec, class... Args>
auto call(Routine routine, const Exec&, const Args&... args) {
  return routine(args...);
}
#endif

constexpr auto call_dot = [](const auto&... args) { KokkosBlas::dot(args...); };
constexpr auto call_nrm2 = [](const auto&... args) { return KokkosBlas::nrm2(args...); };
constexpr auto call_axpy = [](const auto&... args) { KokkosBlas::axpy(args...); };
constexpr auto call_scal = [](const auto&... args) { KokkosBlas::scal(args...); };

template <class Data, class Layout, class Exec>
using Unmanaged = Kokkos::View<Data, Layout, typename Exec::device_type, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

// Calls `f(exec, views...)`. Only LayoutLeft reaches a vendor's library, so LayoutStride is kept for real strides.
template <class F, class... T>
auto with_views(const Stream& stream, F f, Strided<T>... x) {
  return stream.visit([&]<class Exec>(const Exec& exec) {
    if (std::max({x.stride...}) == 1) {
      return f(exec, Unmanaged<T*, Kokkos::LayoutLeft, Exec>(x.data, static_cast<std::size_t>(x.size))...);
    }
    return f(exec, Unmanaged<T*, Kokkos::LayoutStride, Exec>(
                       x.data,
                       Kokkos::LayoutStride(static_cast<std::size_t>(x.size), static_cast<std::size_t>(x.stride)))...);
  });
}

// Kokkos Kernels has one cuBLAS handle for the process, and points it at a stream for the length of each call.
std::unique_lock<std::mutex> lock_handle(const Stream& stream) {
  static std::mutex mutex;
  return has_cublas(stream) ? std::unique_lock(mutex) : std::unique_lock<std::mutex>();
}

}  // namespace

bool runs_on(const Stream& stream) { return takes_instance || stream.on_host(); }

bool has_cublas([[maybe_unused]] const Stream& stream) {
#ifdef KOKKOSKERNELS_ENABLE_TPL_CUBLAS
  return !stream.on_host();
#else
  return false;
#endif
}

bool can_reduce([[maybe_unused]] const Stream& stream) {
#if KOKKOS_VERSION < 40000 && defined(KOKKOS_ENABLE_OPENMP)
  return !stream.on_host() || !Kokkos::OpenMP::in_parallel();  // Every other thread counts as being in parallel.
#else
  return true;
#endif
}

std::unique_lock<std::mutex> lock_reductions(const Stream& stream) {
  static std::mutex mutex;
  return stream.on_host() ? std::unique_lock<std::mutex>() : std::unique_lock(mutex);
}

// The type of the result View is the type that Kokkos Kernels sums in.
template <class T>
double dot(const Stream& stream, Strided<const T> x, Strided<const T> y) {
  double sum = 0;
  const Unmanaged<double, Kokkos::LayoutLeft, Kokkos::DefaultHostExecutionSpace> result(&sum);
  const auto run = [&](const auto& exec, const auto& xv, const auto& yv) {
    call(call_dot, exec, result, xv, yv);
    exec.fence();
  };
  with_views(stream, run, x, y);
  return sum;
}

template <class T>
void dot(const Stream& stream, Strided<const T> x, Strided<const T> y, double* result) {
  const auto run = [&]<class Exec>(const Exec& exec, const auto& xv, const auto& yv) {
    call(call_dot, exec, Unmanaged<double, Kokkos::LayoutLeft, Exec>(result), xv, yv);
  };
  with_views(stream, run, x, y);
}

template <class T>
T nrm2(const Stream& stream, Strided<const T> x) {
  const auto lock = lock_handle(stream);
  const auto run = [](const auto& exec, const auto& xv) { return call(call_nrm2, exec, xv); };
  return with_views(stream, run, x);
}

template <class T>
void axpy(const Stream& stream, T alpha, Strided<const T> x, Strided<T> y) {
  const auto lock = lock_handle(stream);
  const auto run = [&](const auto& exec, const auto& xv, const auto& yv) { call(call_axpy, exec, alpha, xv, yv); };
  with_views(stream, run, x, y);
}

template <class T>
void scal(const Stream& stream, T alpha, Strided<T> x) {
  const auto lock = lock_handle(stream);
  const auto run = [&](const auto& exec, const auto& xv) { call(call_scal, exec, xv, alpha, xv); };
  with_views(stream, run, x);
}

template double dot(const Stream&, Strided<const float>, Strided<const float>);
template double dot(const Stream&, Strided<const double>, Strided<const double>);
template void dot(const Stream&, Strided<const float>, Strided<const float>, double*);
template void dot(const Stream&, Strided<const double>, Strided<const double>, double*);
template float nrm2(const Stream&, Strided<const float>);
template double nrm2(const Stream&, Strided<const double>);
template void axpy(const Stream&, float, Strided<const float>, Strided<float>);
template void axpy(const Stream&, double, Strided<const double>, Strided<double>);
template void scal(const Stream&, float, Strided<float>);
template void scal(const Stream&, double, Strided<double>);

}  // namespace weft::detail::kokkos_kernels
