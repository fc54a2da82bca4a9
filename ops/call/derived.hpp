// A derivative as an object that runs on arrays. It is a Fused or a Named program that also takes weft::along(...).
#pragma once

#include <weft/ops/call/derivative_programs.hpp>

#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

namespace weft::detail {

/// A program takes the values of an Along as arguments of their own. This puts them together again for F, whose
/// arguments have those sizes: Regrouped<F, -1, 2> calls F(x, along(u, v)) on x, u and v.
template <class F, int... Size>
struct Regrouped {
  template <class... X>
  constexpr auto operator()(const X&... x) const {
    return call(std::tie(x...), std::make_integer_sequence<int, sizeof...(Size)>{});
  }

 private:
  static constexpr int size_at(int position) { return List<int, sizeof...(Size)>{{Size...}}[position]; }

  static constexpr int start_of(int position) {
    int start = 0;
    for (int before = 0; before < position; ++before) start += size_at(before) < 0 ? 1 : size_at(before);
    return start;
  }

  template <int Start, class All, int... I>
  static constexpr auto along([[maybe_unused]] const All& all, Ids<I...>) {
    return Along<std::remove_cvref_t<std::tuple_element_t<Start + I, All>>...>{{std::get<Start + I>(all)...}};
  }

  template <int Position, class All>
  static constexpr auto argument(const All& all) {
    if constexpr (size_at(Position) < 0) {
      return std::get<start_of(Position)>(all);
    } else {
      return along<start_of(Position)>(all, std::make_integer_sequence<int, size_at(Position)>{});
    }
  }

  template <class All, int... Position>
  static constexpr auto call(const All& all, Ids<Position...>) {
    return F{}(argument<Position>(all)...);
  }
};

/// The Regrouped for a call with arguments `A...`, after those that have the sizes so far.
template <class Sizes, class... A>
struct Regrouping : std::type_identity<Sizes> {};
template <class F, int... Size, class First, class... Rest>
struct Regrouping<Regrouped<F, Size...>, First, Rest...>
    : Regrouping<std::conditional_t<CallPrefix<First>, Regrouped<F, Size...>, Regrouped<F, Size..., along_size<First>>>,
                 Rest...> {};

struct NoName {};

/// What grad() and the others return. `Name` is a ProgramName or NoName.
template <class F, class Name>
class Derived : Name {
 public:
  constexpr Derived() = default;
  constexpr explicit Derived(const Name& name) : Name(name) {}

  constexpr const Name& name() const { return *this; }

  /// As for any program.
  template <class... A>
  constexpr auto operator()(const A&... arguments) const {
    return std::apply(program<A...>(), std::tuple_cat(values_in(arguments)...));
  }

  template <class... A>
  std::string explain(const A&... arguments) const {
    return std::apply([&](const auto&... all) { return program<A...>().explain(all...); },
                      std::tuple_cat(values_in(arguments)...));
  }

 private:
  template <class... A>
  constexpr auto program() const {
    using Flat = typename Regrouping<Regrouped<F>, A...>::type;
    if constexpr (std::is_same_v<Name, NoName>) {
      return Fused<Flat>{};
    } else {
      return Named<Flat>(name());
    }
  }
};

/// The derivative of a program keeps its name. `Of<F>` is that of its body.
template <template <class> class Of, class F>
constexpr auto derived(const Fused<F>&) {
  return Derived<Of<F>, NoName>();
}

template <template <class> class Of, class F>
constexpr auto derived(const Named<F>& program) {
  return Derived<Of<F>, ProgramName>(program.name());
}

template <template <class> class Of, class F, class Name>
constexpr auto derived(const Derived<F, Name>& program) {
  return Derived<Of<F>, Name>(program.name());
}

/// The derivatives by the arguments at some positions.
template <int... Position>
struct By {
  template <class F>
  using Grad = Gradient<F, false, Position...>;
  template <class F>
  using ValueAndGrad = Gradient<F, true, Position...>;
  template <class F>
  using Vjp = Directional<F, false, Position...>;
  template <class F>
  using Jvp = Directional<F, true, Position...>;
};

}  // namespace weft::detail
