// The operators that update the elements of a tensor. Its `=` rebinds instead, and weft::assign sets them.
// Inside a program they give the variable a new value.
#pragma once

#include <weft/core/assign.hpp>
#include <weft/core/into.hpp>
#include <weft/ops/call/at_once.hpp>
#include <weft/ops/fuse.hpp>
#include <weft/ops/operators.hpp>

#include <type_traits>
#include <utility>

namespace weft {
namespace detail {

/// F(to, from) in the type of `to`.
template <class F>
struct Update {
  template <class To, class From>
  constexpr auto operator()(const To& to, const From& from) const {
    const auto result = Map<F>{}(to, from);
    constexpr Type wanted = Facts<To>::type, given = Facts<decltype(Map<F>{}(to, from))>::type;
    constexpr bool same_kind = kind_of(given) <= kind_of(wanted) && (!is_unsigned(wanted) || is_unsigned(given));
    static_assert(
        same_kind,
        "weft: as in NumPy, +=, -=, *= and /= do not convert a result to a lesser kind of number; use assign");
    if constexpr (same_kind) {
      return Cast<wanted>{}(result);
    } else {
      return to;
    }
  }
};

template <class To, class From>
constexpr To& rebind(To& to, const From& from) {
  static_assert(std::is_same_v<To, From>, "weft: +=, -=, *= and /= cannot change a value's shape; use a new variable");
  if constexpr (std::is_same_v<To, From>) to = from;
  return to;
}

}  // namespace detail

#define WEFT_UPDATE(symbol, Functor)                                                       \
  template <detail::ProgramArray To, detail::ProgramArgument From>                         \
  requires detail::TakesBeyondStd<2, std::remove_cvref_t<To>, From>                        \
  void operator symbol(To&& to, const From& from) {                                        \
    detail::require_lasting("weft::operator" #symbol, std::forward<To>(to));               \
    detail::Fused<detail::Update<detail::Functor>>{}(into(to), to, from);                  \
  }                                                                                        \
  template <detail::Traced To, class From>                                                 \
  requires detail::Takes<2, To, From>                                                      \
  constexpr To& operator symbol(To& to, const From& from) {                                \
    return detail::rebind(to, detail::Fused<detail::Update<detail::Functor>>{}(to, from)); \
  }

/// Adds `from` to each element of `to`.
WEFT_UPDATE(+=, Add)
/// Subtracts `from` from each element of `to`.
WEFT_UPDATE(-=, Subtract)
/// Multiplies each element of `to` by `from`.
WEFT_UPDATE(*=, Multiply)
/// Divides each element of `to` by `from`.
WEFT_UPDATE(/=, Divide)

#undef WEFT_UPDATE

}  // namespace weft
