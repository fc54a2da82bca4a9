#include <weft/blas/axpy.hpp>

#include <weft/backends/kokkos_kernels.hpp>
#include <weft/blas/detail/update.hpp>

namespace weft::detail::level1 {
namespace {

template <class R, int Parts>
struct Axpy : Step<R, Parts> {
  Coefficient<R, Parts> alpha;

  WEFT_INLINE bool prepare() {
    alpha.fetch();
    return !alpha.is_zero();
  }

  template <class P>
  WEFT_INLINE void operator()(const P& x, P& y, auto times) const {
    y = times(alpha, x) + y;
  }
};

}  // namespace

void axpy(const Stream& stream, const ScalarArgument& alpha, const TypedArray& x, const TypedArray& y) {
  Operands operands(Routine::axpy, stream, x, y);
  with_arithmetic(x.type, alpha.may_be_complex(), [&]<class R, int Parts>() {
    const Axpy<R, Parts> step{{}, operands.coefficient<R, Parts>(alpha)};
    if (operands.call().zero_scalar) return;
    const Route route = operands.route();
    if (route != Route::kokkos_kernels) return update(operands, route, step);
    kokkos_kernels::axpby(stream, step.alpha.number(), numbers<Parts>(operands.x<R>()), Number<R, Parts>(1),
                          numbers<Parts>(operands.y<R>()));
  });
}

}  // namespace weft::detail::level1
