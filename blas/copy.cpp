#include <weft/blas/copy.hpp>

#include <weft/blas/detail/update.hpp>

namespace weft::detail::level1 {
namespace {

template <class R>
struct Copy : Step<R> {
  static constexpr bool computes = false;

  template <class P>
  WEFT_INLINE void operator()(const P& x, P& y, auto) const {
    y = x;
  }
};

}  // namespace

void copy(const Stream& stream, const TypedArray& x, const TypedArray& y) {
  const Operands operands(Routine::copy, stream, x, y);
  with_real_type(x.type, [&]<class R>() { update(operands, operands.route(), Copy<R>{}); });
}

}  // namespace weft::detail::level1
