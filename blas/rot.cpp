#include <weft/blas/rot.hpp>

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

  template <class P>
  WEFT_INLINE void operator()(P& x, P& y) const {
    const Coefficient<R, Parts> minus_conjugate{-s.re, s.im};
    const P new_x = c * x + s * y;
    y = c * y + minus_conjugate * x;
    x = new_x;
  }
};

}  // namespace

void rot(const Stream& stream, const TypedArray& x, const TypedArray& y, const ScalarArgument& c,
         const ScalarArgument& s) {
  Operands operands(Routine::rot, stream, x, y);
  with_arithmetic(x.type, s.may_be_complex(), [&]<class R, int Parts>() {
    const Rot<R, Parts> step{{}, operands.coefficient<R>(c), operands.coefficient<R, Parts>(s)};
    update(operands, operands.route(), step);
  });
}

}  // namespace weft::detail::level1
