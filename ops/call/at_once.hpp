// What it takes to define an element-wise function.
#pragma once

#include <weft/ops/call/fused.hpp>
#include <weft/ops/trace/map.hpp>

/// Defines a Function whose call operator is one expression of parameters of type V.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_FUNCTION(Functor, text, accepts, gives, evaluation, cost, parameters, expression) \
  struct Functor : Function<Accepts::accepts, Gives::gives, Evaluation::evaluation, cost> {    \
    static constexpr const char* name = text;                                                  \
    template <class V>                                                                         \
    WEFT_INLINE auto operator() parameters const {                                             \
      return expression;                                                                       \
    }                                                                                          \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace weft::detail {

/// Records F in a program, or runs it on arrays.
template <class F, class... A>
constexpr auto elementwise(const A&... arguments) {
  return Fused<Map<F>>{}(arguments...);
}

}  // namespace weft::detail
