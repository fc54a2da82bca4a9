// Kokkos Kernels called directly, which shows what each route would cost.
#include "problem.hpp"

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_nrm1.hpp>
#include <KokkosBlas1_nrm2.hpp>
#include <KokkosBlas1_scal.hpp>
#if __has_include(<KokkosBlas1_swap.hpp>)
#include <KokkosBlas1_swap.hpp>
#endif

namespace weft::bench {
namespace {

template <class T, class Layout>
Call call_with(const Problem<T>& p, const Layout& layout) {
  const Kokkos::View<T*, Layout, Kokkos::MemoryTraits<Kokkos::Unmanaged>> x(p.x, layout), y(p.y, layout);
  switch (p.routine) {
    case Routine::dot:
      return [=] { return Kokkos::complex<double>(KokkosBlas::dot(x, y)).real(); };
    case Routine::nrm2:
      return [=] { return KokkosBlas::nrm2(x); };
    case Routine::asum:  // The form that need not wait.
      return [=, result = Kokkos::View<typename Problem<T>::Real>("result")] {
        typename Problem<T>::Real sum = 0;
        KokkosBlas::nrm1(result, x);
        Kokkos::deep_copy(sum, result);
        return sum;
      };
#if __has_include(<KokkosBlas1_swap.hpp>)
    case Routine::swap:
      return [=] { return KokkosBlas::swap(x, y), 0; };
#endif
    case Routine::scal:
      return [=] { return KokkosBlas::scal(x, p.alpha, x), 0; };
    case Routine::axpy:
      return [=] { return KokkosBlas::axpy(p.alpha, x, y), 0; };
    case Routine::axpby:
      return [=] { return KokkosBlas::axpby(p.alpha, x, p.beta, y), 0; };
    default:
      return {};
  }
}

}  // namespace

template <class T>
Call kokkos_kernels_call(const Problem<T>& p) {
  return p.stride == 1 ? call_with(p, Kokkos::LayoutLeft(p.n)) : call_with(p, Kokkos::LayoutStride(p.n, p.stride));
}

template Call kokkos_kernels_call(const Problem<float>&);
template Call kokkos_kernels_call(const Problem<double>&);
template Call kokkos_kernels_call(const Problem<Kokkos::complex<float>>&);
template Call kokkos_kernels_call(const Problem<Kokkos::complex<double>>&);

}  // namespace weft::bench
