#include <weft/blas/swap.hpp>

#include <weft/blas/detail/update.hpp>

namespace weft::detail::level1 {
namespace {

template <class R>
struct Swap : Step<R, 1, 2> {
  static constexpr int strided_gpu_batch = 4;  // With one, each store would wait behind the load of its own sector.

  template <class P>
  WEFT_INLINE void operator()(P& x, P& y) const {
    const P old_x = x;
    x = y;
    y = old_x;
  }
};

}  // namespace

void swap(const Stream& stream, const TypedArray& x, const TypedArray& y) {
  const Operands operands(Routine::swap, stream, x, y);
  with_real_type(x.type, [&]<class R>() { update(operands, operands.route(), Swap<R>{}); });
}

}  // namespace weft::detail::level1
