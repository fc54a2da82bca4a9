// Names the existing arrays that an operation writes its results to.
#pragma once

#include <weft/core/detail/operand.hpp>

#include <tuple>
#include <type_traits>

namespace weft {
namespace detail {

template <class... A>
struct Into {
  std::tuple<A...> targets;
};

}  // namespace detail

/// One target for each result, in order: `softmax(weft::into(Y), X)`. A temporary such as a slice will do.
template <detail::Operand... A>
detail::Into<A...> into(const A&... targets) {
  static_assert((!std::is_const_v<typename detail::OperandTraits<A>::value_type> && ...),
                "weft::into: const elements cannot be written");
  return {std::tuple<A...>(targets...)};
}

}  // namespace weft
