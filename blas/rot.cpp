#include <weft/blas/rot.hpp>

#include <weft/backends/kokkos_kernels.hpp>
#include <weft/blas/detail/staged.hpp>
#include <weft/blas/detail/update.hpp>

namespace weft::detail::level1 {
namespace {

template <class R, int Parts>
struct Rot : Step<R, Parts, 2> {
  Coefficient<R> c;
  Coefficient<R, Parts> s;

  WEFT_INLINE bool prepare() {
    c.fetch();
    s.fetch();
    return true;
  }

  WEFT_INLINE void write_scalars(R* to) const {
    to[0] = c.re;
    to[1] = s.re;
  }

  template <class P>
  WEFT_INLINE void operator()(P& x, P& y, auto times) const {
    const Coefficient<R, Parts> minus_conjugate{-s.re, s.im};
    const P new_x = times(c, x) + times(s, y);
    y = times(c, y) + times(minus_conjugate, x);
    x = new_x;
  }
};

}  // namespace

void rot(const Stream& stream, const TypedArray& x, const TypedArray& y, const ScalarArgument& c,
         const ScalarArgument& s) {
  Operands operands(Routine::rot, stream, x, y);
  with_arithmetic(x.type, s.may_be_complex(), [&]<class R, int Parts>() {
    const Rot<R, Parts> step{{}, operands.coefficient<R>(c), operands.coefficient<R, Parts>(s)};
    const Route route = operands.route();
    if (route != Route::kokkos_kernels) return update(operands, route, step);
    if constexpr (Parts == 1) {
      with_staged_scalars(operands, step, [&](R* scalars) {
        kokkos_kernels::rot(stream, numbers(operands.x<R>()), numbers(operands.y<R>()), scalars);
      });
    }
  });
}

}  // namespace weft::detail::level1
