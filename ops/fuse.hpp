// weft::fuse: programs written as in NumPy that run in the fewest passes over memory.
#pragma once

#include <weft/ops/call/fused.hpp>

#include <string_view>
#include <type_traits>

namespace weft {
namespace detail {

/// Stands for a lambda that fuse() has refused, so that no further errors follow.
struct FirstArgument {
  constexpr auto operator()(auto first, auto...) const { return first; }
};

}  // namespace detail

/// Makes a program of a generic lambda that captures nothing. The lambda runs once, at compile time, on placeholders,
/// and returns one value or a std::tuple of them.
///
/// Call the program as `program([exec,] [into(outputs...),] arguments...)`. Without `into`, it returns new tensors.
/// `program.explain(...)` takes the same arguments, runs nothing, and describes the passes in a std::string.
///
///     inline constexpr auto softmax = weft::fuse([](auto x) {
///       auto e = exp(x - row_max(x));
///       return e / row_sum(e);
///     });
template <class F>
requires std::is_class_v<F>
constexpr auto fuse(const F&) {
  constexpr bool stateless = std::is_empty_v<F> && std::is_default_constructible_v<F>;
  static_assert(stateless, "weft::fuse: the lambda must capture nothing; pass run-time values as arguments");
  return detail::Fused<std::conditional_t<stateless, F, detail::FirstArgument>>();
}

/// The same with a name of up to 127 characters, which labels the program's kernels in Kokkos Tools and starts the
/// messages of its errors: `weft::fuse("shoc::tke", [](auto u, auto v) { return u * u + v * v; })`.
template <class F>
requires std::is_class_v<F>
constexpr auto fuse(std::string_view name, const F& lambda) { return detail::Named(name, weft::fuse(lambda)); }

}  // namespace weft
