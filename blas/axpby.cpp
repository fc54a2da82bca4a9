#include <weft/blas/axpby.hpp>

#include <weft/backends/kokkos_kernels.hpp>
#include <weft/blas/detail/update.hpp>

namespace weft::detail::level1 {
namespace {

template <class R, int Parts>
struct Axpby : Step<R, Parts> {
  Coefficient<R, Parts> alpha;
  Coefficient<R, Parts> beta;

  WEFT_INLINE bool prepare() {
    alpha.fetch();
    beta.fetch();
    return true;
  }

  WEFT_INLINE bool reads_y() const { return !beta.is_zero(); }

  template <class P>
  WEFT_INLINE void operator()(const P& x, P& y, auto times) const {
    if (alpha.is_zero()) {
      y = reads_y() ? times(beta, y) : P{};
    } else {
      y = reads_y() ? times(alpha, x) + times(beta, y) : times(alpha, x);
    }
  }
};

}  // namespace

void axpby(const Stream& stream, const ScalarArgument& alpha, const TypedArray& x, const ScalarArgument& beta,
           const TypedArray& y) {
  Operands operands(Routine::axpby, stream, x, y);
  with_arithmetic(x.type, alpha.may_be_complex() || beta.may_be_complex(), [&]<class R, int Parts>() {
    const Axpby<R, Parts> step{{}, operands.coefficient<R, Parts>(alpha), operands.coefficient<R, Parts>(beta)};
    const Route route = operands.route();
    if (route != Route::kokkos_kernels) return update(operands, route, step);
    kokkos_kernels::axpby(stream, step.alpha.number(), numbers<Parts>(operands.x<R>()), step.beta.number(),
                          numbers<Parts>(operands.y<R>()));
  });
}

}  // namespace weft::detail::level1
