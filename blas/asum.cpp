#include <weft/blas/asum.hpp>

#include <weft/backends/kokkos_kernels.hpp>
#include <weft/blas/detail/binned.hpp>

namespace weft::detail::level1 {
namespace {

template <class R>
struct Asum : Summation<R> {
  template <class Accumulator, class P>
  WEFT_INLINE static void add(Accumulator& to, Index, const P& x, const P&) {
    to.sums[0] = absolute(widen(x)) + to.sums[0];
  }

  template <class Sum, class P>
  WEFT_INLINE static void add_binned(Sum* sum, const P& x, const P&) {
    sum->add(absolute(x));
  }

  WEFT_INLINE static void finish(const Sums<1>& sum, std::byte* to) {
    *reinterpret_cast<R*>(to) = static_cast<R>(sum.values[0]);
  }

  static void delegate(const Operands& operands, double* sum) requires std::is_same_v<R, double> {
    kokkos_kernels::asum(operands.stream(), numbers(operands.x<R>()), sum);
  }
};

}  // namespace

void asum(const Stream& stream, const TypedArray& x, const Destination& to) {
  const Operands operands(Routine::asum, stream, x);
  with_real_type(x.type, [&]<class R>() { sum(operands, operands.route(), Asum<R>{}, to); });
}

}  // namespace weft::detail::level1
