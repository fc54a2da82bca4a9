// Programs whose results depend on the values alone.
#pragma once

#include <weft/ops/derivatives.hpp>
#include <weft/ops/reproducible/reproduced.hpp>

#include <type_traits>

namespace weft {
namespace detail {

template <class F>
struct Reproducing {
  template <class... A>
  constexpr auto operator()(const A&... given) const -> decltype(F{}(given...)) {
    graph_among(given...).is_reproducible = true;
    return F{}(given...);
  }
};

}  // namespace detail

/// The same program, or lambda, with results whose bits do not depend on threads, ranks, layouts or the back end. A
/// function that cannot keep that promise is a compile error. A program that calls this one becomes reproducible too.
template <class Program>
requires std::is_class_v<Program>
constexpr auto reproducible(const Program& program) { return detail::derived<detail::Reproducing>(program); }

}  // namespace weft
