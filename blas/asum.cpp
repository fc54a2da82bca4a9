#include <weft/blas/asum.hpp>

#include <weft/backends/kokkos_kernels.hpp>
#include <weft/blas/detail/reduce.hpp>

namespace weft::detail::level1 {
namespace {

template <class R>
struct Asum : Summation<R> {
  template <class Accumulator, class P>
  WEFT_INLINE static void add(Accumulator& to, Index, const P& x, const P&) {
    to.sums[0] = absolute(widen(x)) + to.sums[0];
  }

  WEFT_INLINE static void finish(const Sums<1>& sum, std::byte* to) {
    *reinterpret_cast<R*>(to) = static_cast<R>(sum.values[0]);
  }
};

}  // namespace

void asum(const Stream& stream, const TypedArray& x, const Destination& to) {
  const Operands operands(Routine::asum, stream, x);
  const Route route = operands.route();
  if (route != Route::kokkos_kernels)
    return with_real_type(x.type, [&]<class R>() { reduce(operands, route, Asum<R>{}, to); });
  deliver(stream, to, [&](std::byte* result) {
    kokkos_kernels::asum(stream, numbers(operands.x<double>()), reinterpret_cast<double*>(result));
  });
}

}  // namespace weft::detail::level1
