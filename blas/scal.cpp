#include <weft/blas/scal.hpp>

#include <weft/backends/kokkos_kernels.hpp>
#include <weft/blas/detail/update.hpp>

namespace weft::detail::level1 {
namespace {

template <class R, int Parts>
struct Scal : Step<R, Parts> {
  Coefficient<R, Parts> alpha;

  WEFT_INLINE bool prepare() {
    alpha.fetch();
    return true;
  }

  template <class P>
  WEFT_INLINE void operator()(const P&, P& y, auto times) const {
    y = times(alpha, y);
  }
};

}  // namespace

void scal(const Stream& stream, const ScalarArgument& alpha, const TypedArray& x) {
  Operands operands(Routine::scal, stream, x);
  with_arithmetic(x.type, alpha.may_be_complex(), [&]<class R, int Parts>() {
    const Scal<R, Parts> step{{}, operands.coefficient<R, Parts>(alpha)};
    const Route route = operands.route();
    if (route != Route::kokkos_kernels) return update(operands, route, step);
    kokkos_kernels::scal(stream, step.alpha.number(), numbers<Parts>(operands.x<R>()));
  });
}

}  // namespace weft::detail::level1
