// The recurrence that tangents and cotangents follow: each carry becomes a term, plus a multiple of every carry.
#pragma once

#include <weft/ops/rewrites/derivatives/algebra.hpp>
#include <weft/ops/trace/recurrence.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace weft::detail {

/// A node needs room for the start of each, and for one operand that makes it.
inline constexpr int most_derived_carries = max_arity / 2;

/// The starts, a term for each carry, and then a row of factors for each.
inline constexpr int most_linear_operands = most_derived_carries * (2 + most_derived_carries);
using LinearOperands = List<Edge, most_linear_operands>;

/// Where those are too many for one node, each carry's term and factors are one LinearRow.
constexpr bool takes_linear_rows(int carries) { return carries * (2 + carries) > max_arity; }

template <class T, int Carries>
struct LinearRow : InnerFunction<0> {
  static constexpr char name[] = {'r', 'o', 'w', '0' + Carries, '0' + sizeof(T), 0};
  static constexpr Purpose purpose = Purpose::several;
  using Result = Several<T, 1 + Carries>;

  template <class... V>
  WEFT_INLINE Result operator()(V... x) const {
    return {{x...}};
  }
};

/// As a LoopBody.
template <int Carries>
struct LinearStep : InnerFunction<8> {
  static constexpr char name[] = {'l', 'i', 'n', 'e', 'a', 'r', '0' + Carries, 0};
  static constexpr int carries = Carries;

  template <int N, class... P>
  WEFT_INLINE static auto step(const P&... given) {
    auto all = numbered(given...);
    return each(all, std::make_integer_sequence<int, Carries>{});
  }

 private:
  template <class All, int... K>
  WEFT_INLINE static auto each(All& all, Ids<K...> carries) {
    return numbered(one<K>(all, carries)...);
  }

  /// The term of carry K, or else its factor of the carry before `Place`.
  template <class T, int K, int Place, class All>
  WEFT_INLINE static auto part(All& all) {
    if constexpr (takes_linear_rows(Carries)) {
      return map_elements<T>([](const auto& row) { return row.at[Place]; }, cell<Carries + K>(all));
    } else {
      return cell<(Place == 0 ? Carries + K : (2 + K) * Carries + Place - 1)>(all);
    }
  }

  template <int K, class All, int... J>
  WEFT_INLINE static auto one(All& all, Ids<J...>) {
    using T = decltype(cell<0>(all)[0]);
    auto sum = part<T, K, 0>(all);
    ((sum = map_vectors<T>(Add{}, sum, map_vectors<T>(MaskedProduct{}, part<T, K, 1 + J>(all), cell<J>(all)))), ...);
    return sum;
  }
};

constexpr void replay_linear_step(Graph& graph, std::span<const Edge> in, std::span<Edge> out) {
  const std::size_t carries = out.size();
  for (std::size_t k = 0; k < carries; ++k) {
    Formula sum(graph, in[carries + k]);
    for (std::size_t j = 0; j < carries; ++j)
      sum = sum + Formula::of<MaskedProduct>(sum.like(in[(2 + k) * carries + j]), in[j]);
    out[k] = sum.edge;
  }
}

struct LinearFunctions {
  FunctionFacts step, row_of_floats, row_of_doubles;
};

template <int... K>
constexpr LinearFunctions linear_functions(int carries, Ids<K...>) {
  constexpr LinearFunctions all[] = {
      {facts_of<LinearStep<K + 1>>, facts_of<LinearRow<float, K + 1>>, facts_of<LinearRow<double, K + 1>>}...};
  return all[carries - 1];
}

/// As add_recurrence(), for LinearOperands of one type. The `direction` is `backwards` or 0.
constexpr void add_linear_recurrence(Graph& graph, int axis, std::uint64_t direction, Edges given, Edge model,
                                     std::span<Edge> carries) {
  const int count = static_cast<int>(carries.size());
  const LinearFunctions functions = linear_functions(count, std::make_integer_sequence<int, most_derived_carries>{});
  const Type type = graph.type(given[0]);
  Operands in;
  for (const Edge operand : given.first(takes_linear_rows(count) ? carries.size() : given.size())) in.push(operand);
  for (int k = 0; k < count && takes_linear_rows(count); ++k) {
    Operands row;
    row.push(given[count + k]);
    for (const Edge factor : given.subspan(std::size_t{2U + k} * count, count)) row.push(factor);
    in.push(graph.map(type == Type::float32 ? functions.row_of_floats : functions.row_of_doubles, type, row));
  }
  const Note note{.rule = Rule::recurrence,
                  .axis = axis,
                  .function = functions.step,
                  .value = direction,
                  .replay = &replay_linear_step};
  add_recurrence(graph, note, in, given, model, carries);
}

}  // namespace weft::detail
