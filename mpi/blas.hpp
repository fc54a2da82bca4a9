// Level-1 BLAS on distributed vectors. Each routine takes the arguments that it takes on one process.
#pragma once

#include <weft/blas/level1.hpp>
#include <weft/core/detail/distributed.hpp>
#include <weft/core/detail/exchange.hpp>

namespace weft::detail {

/// A rank's block of a vector, as the reductions take it.
template <Operand A>
struct Exchanged {
  const A& block;
  Exchange& exchange;
};

template <Operand A>
struct OperandTraits<Exchanged<A>> : OperandTraits<A> {
  static Array describe(const Exchanged<A>& x) {
    Array array = detail::describe(x.block);
    array.exchange = &x.exchange;
    return array;
  }
};

template <class A>
decltype(auto) exchanged(const A& argument, [[maybe_unused]] Exchange& exchange) {
  static_assert(!BlasVector<A>, "weft::blas: if one vector of a reduction is distributed, the other must be too");
  if constexpr (is_distributed<A>) {
    return Exchanged<decltype(A::block)>{argument.block, exchange};
  } else {
    return argument;
  }
}

template <class A>
const auto& own_block(const A& argument) {
  if constexpr (is_distributed<A>) {
    return argument.block;
  } else {
    return argument;
  }
}

template <class... A>
concept SomeDistributed = (is_distributed<A> || ...);

}  // namespace weft::detail

namespace weft::blas {

/// One collective gives every rank the result for the whole vector. Indices count from the start of rank 0's block.
#define WEFT_DISTRIBUTED_REDUCTION(name, adds)                                                                      \
  template <class... A>                                                                                             \
  requires detail::SomeDistributed<A...>                                                                            \
  auto name(const A&... arguments) {                                                                                \
    detail::Exchange exchange(detail::common_ranks({detail::ranks_of(arguments)...}),                               \
                              {.communicates = true, .only_adds = (adds), .counts = 1, .topic = {(adds) ? 1 : 2}}); \
    return exchange.run([&] { return blas::name(detail::exchanged(arguments, exchange)...); });                     \
  }

WEFT_DISTRIBUTED_REDUCTION(dot, true)
WEFT_DISTRIBUTED_REDUCTION(dotc, true)
WEFT_DISTRIBUTED_REDUCTION(dsdot, true)
WEFT_DISTRIBUTED_REDUCTION(sdsdot, true)
WEFT_DISTRIBUTED_REDUCTION(nrm2, true)
WEFT_DISTRIBUTED_REDUCTION(asum, true)
WEFT_DISTRIBUTED_REDUCTION(iamax, false)
WEFT_DISTRIBUTED_REDUCTION(iamin, false)

/// Each rank updates its own block, and none waits for another.
#define WEFT_DISTRIBUTED_UPDATE(name)    \
  template <class... A>                  \
  requires detail::SomeDistributed<A...> \
  void name(const A&... arguments) { blas::name(detail::own_block(arguments)...); }

WEFT_DISTRIBUTED_UPDATE(axpby)
WEFT_DISTRIBUTED_UPDATE(axpy)
WEFT_DISTRIBUTED_UPDATE(copy)
WEFT_DISTRIBUTED_UPDATE(rot)
WEFT_DISTRIBUTED_UPDATE(rotm)
WEFT_DISTRIBUTED_UPDATE(scal)
WEFT_DISTRIBUTED_UPDATE(swap)

#undef WEFT_DISTRIBUTED_UPDATE
#undef WEFT_DISTRIBUTED_REDUCTION

}  // namespace weft::blas
