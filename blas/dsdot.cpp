#include <weft/blas/dsdot.hpp>

#include <weft/blas/detail/products.hpp>

namespace weft::detail::level1 {
namespace {

struct WideDot : Products<float> {
  Coefficient<float> start;
  bool gives_float;

  WEFT_INLINE void finish(const Sums<1>& sum, std::byte* to) const {
    Coefficient<float> b = start;
    b.fetch();
    if (gives_float) {
      *reinterpret_cast<float*>(to) = static_cast<float>(math::with_one_nan(b.re + sum.values[0]));
    } else {
      *reinterpret_cast<double*>(to) = sum.values[0];
    }
  }
};

}  // namespace

void dsdot(const Stream& stream, const TypedArray& x, const TypedArray& y, const Destination& to) {
  const Operands operands(Routine::dsdot, stream, x, y);
  sum(operands, operands.route(), WideDot{{}, {}, false}, to);
}

void sdsdot(const Stream& stream, const ScalarArgument& b, const TypedArray& x, const TypedArray& y,
            const Destination& to) {
  Operands operands(Routine::sdsdot, stream, x, y);
  const WideDot from_b{{}, operands.coefficient<float>(b), true};
  sum(operands, operands.route(), from_b, to);
}

}  // namespace weft::detail::level1
