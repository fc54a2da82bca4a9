// One Level-1 call, and the peer that can make it.
#pragma once

#include <weft/blas/detail/arguments.hpp>

#include <functional>
#include <tuple>
#include <type_traits>

namespace weft::bench {

enum class Routine { dot, nrm2, asum, iamax, iamin, copy, swap, scal, axpy, axpby, rot, rotm };

template <class T>
struct Problem {
  static constexpr bool is_real = std::is_floating_point_v<T>;
  using Real = detail::RealOf<T>;

  Routine routine;
  int n;
  int stride;
  T* x;
  T* y;

  // Chosen so that values stay in range over many calls, and so that no library takes a short cut.
  T alpha = [] {
    if constexpr (is_real) {
      return static_cast<T>(-1.0000001);
    } else {
      return T(Real(0.6), Real(0.8));
    }
  }();
  T beta = Real(0.5) * (is_real ? T(1) : alpha);
  Real c = Real(0.6), s = Real(0.8);
  Real param[5] = {-1, c, -s, s, c};
};

/// Makes the call, and returns the result's real part or zero-based index if it has one. dot conjugates.
/// Empty where a peer lacks the routine.
using Call = std::function<double()>;

template <class T>
Call vendor_call(const Problem<T>& problem);

/// The one of four functions that is for T, in BLAS's order.
template <class T, class S, class D, class C, class Z>
auto for_type(S s, D d, C c, Z z) {
  constexpr int index = (Problem<T>::is_real ? 0 : 2) + (sizeof(typename Problem<T>::Real) == 8 ? 1 : 0);
  return std::get<index>(std::tuple(s, d, c, z));
}

}  // namespace weft::bench
