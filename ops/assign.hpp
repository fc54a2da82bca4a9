// The operators that update the elements of a tensor. Its `=` rebinds instead, and weft::assign sets them.
#pragma once

#include <weft/core/assign.hpp>
#include <weft/core/into.hpp>
#include <weft/ops/detail/elementwise.hpp>
#include <weft/ops/fuse.hpp>
#include <weft/ops/operators.hpp>

namespace weft {
namespace detail {

/// F(to, from) in the type of `to`.
template <class F>
struct Update {
  template <class To, class From>
  constexpr auto operator()(const To& to, const From& from) const {
    const auto result = Map<F>{}(to, from);
    constexpr Type wanted = Facts<To>::type, given = Facts<decltype(Map<F>{}(to, from))>::type;
    static_assert(is_floating(wanted) || wanted == given,
                  "weft: as in NumPy, +=, -=, *= and /= do not narrow a result to an integer or a bool; use assign");
    return Cast<wanted>{}(result);
  }
};

}  // namespace detail

/// On a tensor these write its elements. Inside a program they give the variable a new value.
#define WEFT_UPDATE(symbol, Functor)                                                    \
  template <class T, int Rank, detail::MemorySpace Space, detail::ProgramArgument From> \
  void operator symbol(const Tensor<T, Rank, Space>& to, const From& from) {            \
    detail::Fused<detail::Update<detail::Functor>>{}(into(to), to, from);               \
  }                                                                                     \
  template <detail::Traced To, class From>                                              \
  requires detail::Takes<2, To, From>                                                   \
  constexpr To& operator symbol(To& to, const From& from) {                             \
    return to = detail::Fused<detail::Update<detail::Functor>>{}(to, from);             \
  }

WEFT_UPDATE(+=, Add)
WEFT_UPDATE(-=, Subtract)
WEFT_UPDATE(*=, Multiply)
WEFT_UPDATE(/=, Divide)

#undef WEFT_UPDATE

}  // namespace weft
