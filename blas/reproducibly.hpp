// Level-1 BLAS with the same bits everywhere: `weft::blas::dot(weft::reproducibly, x, y)`.
#pragma once

#include <weft/blas/asum.hpp>
#include <weft/blas/axpby.hpp>
#include <weft/blas/axpy.hpp>
#include <weft/blas/copy.hpp>
#include <weft/blas/dot.hpp>
#include <weft/blas/dsdot.hpp>
#include <weft/blas/iamax.hpp>
#include <weft/blas/nrm2.hpp>
#include <weft/blas/rot.hpp>
#include <weft/blas/rotg.hpp>
#include <weft/blas/rotm.hpp>
#include <weft/blas/rotmg.hpp>
#include <weft/blas/scal.hpp>
#include <weft/blas/swap.hpp>

#include <utility>

namespace weft {
namespace detail {

struct Reproducibly {};

namespace level1 {

/// The routines that its thread calls while it lives are reproducible.
class ReproducibleCall {
 public:
  ReproducibleCall();
  ~ReproducibleCall();
  ReproducibleCall(const ReproducibleCall&) = delete;
  ReproducibleCall& operator=(const ReproducibleCall&) = delete;

  static bool is_under_way();
};

}  // namespace level1
}  // namespace detail

/// As the first argument of any routine, before the execution space: the result's bits then depend on the values alone,
/// and not on threads, ranks, strides, alignment or the back end.
inline constexpr detail::Reproducibly reproducibly{};

namespace blas {

#define WEFT_REPRODUCIBLY(name)                                                               \
  template <class... A>                                                                       \
  requires(!(detail::Markable<A> || ...)) auto name(detail::Reproducibly, A&&... arguments) { \
    const detail::level1::ReproducibleCall call;                                              \
    return blas::name(std::forward<A>(arguments)...);                                         \
  }

WEFT_REPRODUCIBLY(asum)
WEFT_REPRODUCIBLY(axpby)
WEFT_REPRODUCIBLY(axpy)
WEFT_REPRODUCIBLY(copy)
WEFT_REPRODUCIBLY(dot)
WEFT_REPRODUCIBLY(dotc)
WEFT_REPRODUCIBLY(dsdot)
WEFT_REPRODUCIBLY(iamax)
WEFT_REPRODUCIBLY(iamin)
WEFT_REPRODUCIBLY(nrm2)
WEFT_REPRODUCIBLY(rot)
WEFT_REPRODUCIBLY(rotg)
WEFT_REPRODUCIBLY(rotm)
WEFT_REPRODUCIBLY(rotmg)
WEFT_REPRODUCIBLY(scal)
WEFT_REPRODUCIBLY(sdsdot)
WEFT_REPRODUCIBLY(swap)

#undef WEFT_REPRODUCIBLY

}  // namespace blas
}  // namespace weft
