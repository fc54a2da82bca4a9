// Writing the elements of an array that exists. A Tensor's `=` rebinds instead.
#pragma once

#include <weft/core/into.hpp>
#include <weft/ops/detail/elementwise.hpp>
#include <weft/ops/fuse.hpp>
#include <weft/ops/operators.hpp>

namespace weft {
namespace detail {

WEFT_FUNCTION(Second, "assign", numbers, simd, 0, (V, V b), b);

/// `from` in the type of `to`, broadcast against its shape.
struct Assign {
  template <class To, class From>
  constexpr auto operator()(const To& to, const From& from) const {
    return Map<Second>{}(to, Cast<Facts<To>::type>{}(from));
  }
};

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

/// Sets each element of `to` from a number or an array that broadcasts to its shape, converting as cast<T> does.
/// The two may overlap.
template <detail::ExecutionSpace Exec, detail::Operand To, detail::ProgramArgument From>
void assign(const Exec& exec, const To& to, const From& from) {
  detail::Fused<detail::Assign>{}(exec, into(to), to, from);
}

template <detail::Operand To, detail::ProgramArgument From>
void assign(const To& to, const From& from) {
  detail::Fused<detail::Assign>{}(into(to), to, from);
}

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
