// The step of a recurrence, as one function of the carries and the operands. It is traced like a program, and its nodes
// become a list of types, which does not mention the lambda.
#pragma once

#include <weft/ops/functions/operation.hpp>

#include <cstdint>
#include <tuple>
#include <type_traits>

namespace weft::detail {

enum class BodyAction { parameter, literal, compute };

/// `Bits` are a literal's, or a parameter's position.
template <int Id, BodyAction A, Type T, class F, std::uint64_t Bits, int... In>
struct BodyStep {
  using Element = typename GivenBy<T, F>::type;
  static constexpr int id = Id;
  static constexpr Type type = T;
  static constexpr bool foreign = is_foreign<F>;

  static constexpr std::uint64_t hash() {
    if constexpr (std::is_void_v<F>) {
      return hash_of_all(A, T, Bits, In...);
    } else {
      return hash_of_all(hash_of<F>, T, In...);
    }
  }

  template <int N, class Values, class Parameters>
  WEFT_INLINE static void run(Values& values, [[maybe_unused]] Parameters& parameters) {
    if constexpr (A == BodyAction::parameter) {
      cell<Id>(values) = cell<static_cast<int>(Bits)>(parameters);
    } else if constexpr (A == BodyAction::literal) {
      cell<Id>(values) = broadcast<N>(number_with_bits<Element>(Bits));
    } else {
      cell<Id>(values) = Operation<Element, F>::of(nullptr, cell<In>(values)...);
    }
  }
};

/// Packs that are found by their position: cell<1>(packs).
template <class Positions, class... P>
struct NumberedPacks;
template <int... K, class... P>
struct NumberedPacks<Ids<K...>, P...> : Cell<K, P>... {};

template <class... P>
WEFT_INLINE auto numbered(const P&... packs) {
  return NumberedPacks<std::make_integer_sequence<int, sizeof...(P)>, P...>{{packs}...};
}

struct Native {};

/// `Next` has the step that gives each carry's next value. The carries are the first parameters.
template <class Next, class... Steps>
struct LoopBody;

template <int... Next, class... Steps>
struct LoopBody<Ids<Next...>, Steps...> : InnerFunction<8>,
                                          std::conditional_t<(Steps::foreign || ...), Foreign, Native> {
  static constexpr int carries = sizeof...(Next);

  template <int N>
  struct Packs {
    template <class Step>
    using Of = Pack<typename Step::Element, N>;
  };

  /// Gives the next carries, numbered.
  template <int N, class... P>
  WEFT_INLINE static auto step(const P&... given) {
    auto parameters = numbered(given...);
    Cells<Packs<N>::template Of, Steps...> values;
    (Steps::template run<N>(values, parameters), ...);
    return numbered(cell<Next>(values)...);
  }
};

template <int... Next, class... Steps>
inline constexpr std::uint64_t hash_of<LoopBody<Ids<Next...>, Steps...>> = hash_of_all(Next..., Steps::hash()...);

}  // namespace weft::detail
