// Level-1 BLAS on distributed vectors. Each routine takes the arguments that it takes on one process.
#pragma once

#include <weft/blas/level1.hpp>
#include <weft/core/detail/distributed.hpp>
#include <weft/core/detail/exchange.hpp>
#include <weft/core/error.hpp>

#include <array>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace weft::detail {

/// A rank's block of a vector, as the reductions take it.
template <Operand A>
struct Exchanged {
  A block;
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
decltype(auto) own_block(A&& argument) {
  if constexpr (is_distributed<std::remove_cvref_t<A>>) {
    return (std::forward<A>(argument).block);
  } else if constexpr (Markable<A>) {
    return std::forward<A>(argument).local();
  } else {
    return std::forward<A>(argument);
  }
}

template <class A>
decltype(auto) exchanged(const char* operation, const A& argument, [[maybe_unused]] Exchange& exchange) {
  if constexpr (Markable<A> || BlasVector<A>) {
    const auto& block = own_block(argument);
    if (!mark_of(argument))
      throw ShapeError(std::string(operation) + ": " + label_and_shape(describe(block)) +
                       " meets a distributed vector, so it must be distributed too");
    return Exchanged<std::remove_cvref_t<decltype(block)>>{block, exchange};
  } else {
    return argument;
  }
}

template <class Routine, class... A>
auto reduce_on_ranks(const char* operation, bool adds, Routine routine, const A&... arguments) {
  static_assert(!(is_distributed<A> || ...) || !(BlasVector<A> || ...),
                "weft::blas: if one vector of a reduction is distributed, the other must be too");
  Ranks* const ranks = common_ranks(std::array<Mark, sizeof...(A)>{mark_of(arguments)...});
  if (ranks == nullptr) return routine(own_block(arguments)...);
  adds = adds && !(std::is_same_v<A, Reproducibly> || ...);
  Exchange exchange(*ranks, {.communicates = true, .only_adds = adds, .counts = 1, .topic = {adds ? 1U : 2U}});
  return exchange.run([&] { return routine(exchanged(operation, arguments, exchange)...); });
}

/// Throws ShapeError on every rank if two distributed vectors differ in length on one.
template <class... A>
void require_matching_blocks(const char* operation, const A&... arguments) {
  std::vector<Mark> marks;
  std::vector<Array> blocks;
  const auto note = [&]<class One>([[maybe_unused]] const One& argument) {
    if constexpr (Markable<One>) {
      if (!mark_of(argument)) return;
      marks.push_back(mark_of(argument));
      blocks.push_back(describe(own_block(argument)));
    }
  };
  (note(arguments), ...);
  if (marks.size() < 2 || marks[0].matches(marks[1])) return;
  sum_over_ranks(common_ranks(marks), [&] {
    if (blocks[0].size() == blocks[1].size()) return 0;
    throw ShapeError(std::string(operation) + ": " + label_and_shape(blocks[0]) + " and " + label_and_shape(blocks[1]) +
                     " differ in length");
  });
  marks[0].match(marks[1]);
}

template <class... A>
concept SomeDistributed = (Markable<A> || ...);

}  // namespace weft::detail

namespace weft::blas {

/// One collective gives every rank the result for the whole vector. Indices count from the start of rank 0's block.
#define WEFT_DISTRIBUTED_REDUCTION(name, adds)                                         \
  template <class... A>                                                                \
  requires detail::SomeDistributed<A...>                                               \
  auto name(const A&... arguments) {                                                   \
    const auto routine = [](const auto&... blocks) { return blas::name(blocks...); };  \
    return detail::reduce_on_ranks("weft::blas::" #name, adds, routine, arguments...); \
  }

WEFT_DISTRIBUTED_REDUCTION(dot, true)
WEFT_DISTRIBUTED_REDUCTION(dotc, true)
WEFT_DISTRIBUTED_REDUCTION(dsdot, true)
WEFT_DISTRIBUTED_REDUCTION(sdsdot, true)
WEFT_DISTRIBUTED_REDUCTION(nrm2, true)
WEFT_DISTRIBUTED_REDUCTION(asum, true)
WEFT_DISTRIBUTED_REDUCTION(iamax, false)
WEFT_DISTRIBUTED_REDUCTION(iamin, false)

/// Each rank updates its own block. The ranks compare the lengths of two distributed vectors when they first meet.
#define WEFT_DISTRIBUTED_UPDATE(name)                                    \
  template <class... A>                                                  \
  requires detail::SomeDistributed<A...>                                 \
  void name(A&&... arguments) {                                          \
    detail::require_matching_blocks("weft::blas::" #name, arguments...); \
    blas::name(detail::own_block(std::forward<A>(arguments))...);        \
  }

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
