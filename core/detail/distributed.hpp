// What weft::distributed gives.
#pragma once

#include <weft/backends/ranks.hpp>
#include <weft/core/error.hpp>

#include <initializer_list>

namespace weft::detail {

/// This rank's block of the rows of an array. It is no Operand, so that nothing takes the block for the whole.
template <class A>
struct Distributed {
  A block;
  Ranks* ranks;
};

template <class A>
inline constexpr bool is_distributed = false;
template <class A>
inline constexpr bool is_distributed<Distributed<A>> = true;

/// Null for an argument that is replicated.
template <class A>
Ranks* ranks_of([[maybe_unused]] const A& argument) {
  if constexpr (is_distributed<A>) return argument.ranks;
  return nullptr;
}

/// The one that is not null.
inline Ranks& common_ranks(std::initializer_list<Ranks*> each) {
  Ranks* common = nullptr;
  for (Ranks* const ranks : each) {
    if (ranks != nullptr && common != nullptr && ranks != common)
      throw Error("weft::distributed: the arguments of one call must have one communicator");
    if (ranks != nullptr) common = ranks;
  }
  return *common;
}

}  // namespace weft::detail
