#include <weft/blas/swap.hpp>

#include <weft/backends/kokkos_kernels.hpp>
#include <weft/blas/detail/update.hpp>

namespace weft::detail::level1 {
namespace {

template <class R>
struct Swap : Step<R, 1, 2> {
  static constexpr bool computes = false;
  static constexpr int gpu_batch = 4;  // With one, a store would wait behind the load of its own sector.

  template <class P>
  WEFT_INLINE void operator()(P& x, P& y, auto) const {
    const P old_x = x;
    x = y;
    y = old_x;
  }
};

}  // namespace

void swap(const Stream& stream, const TypedArray& x, const TypedArray& y) {
  const Operands operands(Routine::swap, stream, x, y);
  const Route route = operands.route();
  with_real_type(x.type, [&]<class R>() {
    if (route != Route::kokkos_kernels) return update(operands, route, Swap<R>{});
    kokkos_kernels::swap(stream, numbers(operands.x<R>()), numbers(operands.y<R>()));
  });
}

}  // namespace weft::detail::level1
