// Derivatives. Each makes a new program from a program, or from a lambda as weft::fuse takes it. The new one is planned
// and fused like any other, and can be called in another, or derived again. The positions count the arguments from 0,
// and name real arrays or numbers. At kinks and ties the results are those of JAX.
#pragma once

#include <weft/ops/call/derived.hpp>
#include <weft/ops/fuse.hpp>

#include <type_traits>
#include <utility>

namespace weft {
namespace detail {

template <template <class> class Of, class Lambda>
constexpr auto derived(const Lambda& lambda) {
  return derived<Of>(weft::fuse(lambda));
}

}  // namespace detail

/// `grad<1>(loss)(X, W, y)` is the gradient by W of a program that gives one number. Several positions give a
/// std::tuple.
template <int First = 0, int... Others, class Program>
requires std::is_class_v<Program>
constexpr auto grad(const Program& program) {
  return detail::derived<detail::By<First, Others...>::template Grad>(program);
}

/// As `grad`, but gives a std::tuple that begins with the program's value.
template <int First = 0, int... Others, class Program>
requires std::is_class_v<Program>
constexpr auto value_and_grad(const Program& program) {
  return detail::derived<detail::By<First, Others...>::template ValueAndGrad>(program);
}

/// `vjp<0>(f)(x, p, weft::along(dy))` is dy times the Jacobian by x. It takes a cotangent for each result, in its
/// shape.
template <int First = 0, int... Others, class Program>
requires std::is_class_v<Program>
constexpr auto vjp(const Program& program) {
  return detail::derived<detail::By<First, Others...>::template Vjp>(program);
}

/// `jvp<0>(f)(x, p, weft::along(v))` is the Jacobian by x times v. It takes a tangent for each position, in its shape.
template <int First = 0, int... Others, class Program>
requires std::is_class_v<Program>
constexpr auto jvp(const Program& program) {
  return detail::derived<detail::By<First, Others...>::template Jvp>(program);
}

/// The last argument of a `vjp` or a `jvp`. It refers to variables, and keeps temporaries.
template <class... V>
constexpr detail::Along<V...> along(V&&... values) {
  return {{std::forward<V>(values)...}};
}

/// `x`, as a constant for all derivatives. Outside a program it copies.
template <class... A>
requires detail::Takes<1, A...>
constexpr auto stop_gradient(const A&... x) { return detail::Fused<detail::StopGradient>{}(x...); }

}  // namespace weft
