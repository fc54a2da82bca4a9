// A pass as a list of types, which is how it reaches a kernel. nvcc cannot take the plan as a template value, and no
// kernel's type may mention the program's lambda. Equal passes of different programs become one type, and one kernel.
#pragma once

#include <weft/backends/pack.hpp>
#include <weft/ops/functions/function.hpp>
#include <weft/ops/graph/list.hpp>
#include <weft/ops/plan/plan.hpp>

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace weft::detail {

template <int... I>
using Ids = std::integer_sequence<int, I...>;

/// A Step as a type. The exponential in softmax is
/// Instruction<3, Action::map, float, Exp, Width::wide, true, true, true, 4, -1, 2, -1, 0, Ids<2>, Ids<0, 2>, Ids<>>.
template <int Id, Action A, class T, class F, Width S, bool ByRow, bool Kept, bool Prefetches, int Reducer, int Pattern,
          int Slot, int OnlyIf, std::uint64_t Bits, class In, class Swept, class SecondSwept>
struct Instruction {
  using Element = T;
  using Function = F;
  using Inputs = In;
  /// The steps that a sweep loads or computes, in order, to have the columns of the first input, and the second.
  using Sweep = Swept;
  using SecondSweep = SecondSwept;
  static constexpr int id = Id, reducer = Reducer, pattern = Pattern, slot = Slot, only_if = OnlyIf;
  static constexpr Action action = A;
  static constexpr Width width = S;
  static constexpr bool by_row = ByRow, kept = Kept, prefetches = Prefetches;
  static constexpr bool computes = A == Action::convert || A == Action::map, moves_row = detail::moves_row(A, S, ByRow);
  static constexpr bool sums_wide_across = detail::sums_wide_across(A, S);
  static constexpr bool loads_shared_wide = A == Action::load && !ByRow && S == Width::wide;
  static constexpr std::uint64_t bits = Bits;
};

template <class Sequence, int Position>
inline constexpr int id_at = -1;

template <int First, int... Rest, int Position>
inline constexpr int id_at<Ids<First, Rest...>, Position> = Position == 0 ? First : id_at<Ids<Rest...>, Position - 1>;

/// The number of the instruction that is an operand of I, or -1.
template <class I, int Position>
inline constexpr int input = id_at<typename I::Inputs, Position>;

/// One `Value<I>` for each instruction, found by the instruction's number: cell<3>(cells).
template <int Id, class T>
struct Cell {
  T value;
};

template <template <class> class Value, class... I>
struct Cells : Cell<I::id, Value<I>>... {};

template <int Id, class T>
WEFT_INLINE T& cell(Cell<Id, T>& cells) {
  return cells.value;
}

/// For Cells: whether a doubt holds in any of the rows that go through the steps together.
template <class>
using HoldsAnywhere = bool;

template <int Slots, bool Foldable, bool HasOuterAxes, class... I>
struct Code {
  static constexpr int slots = Slots;
  static constexpr bool foldable = Foldable, has_outer_axes = HasOuterAxes, sparse = ((I::pattern >= 0) || ...);
  static constexpr bool can_be_split = !sparse && (detail::can_be_split(I::action) && ...);
  static constexpr bool scans = ((I::action == Action::scan) || ...);
  static constexpr bool sums_entries_across = ((I::pattern >= 0 && I::action >= Action::total) || ...);
  static constexpr bool sums_wide_across = (I::sums_wide_across || ...);
  static constexpr bool loads_shared_wide = (I::loads_shared_wide || ...);
  static constexpr bool stores_rows = ((I::action == Action::store && I::moves_row) || ...);
  static constexpr int last_reduction = std::max({(I::action == Action::reduce ? I::id : -1)...});
  /// A sparse load whose entries are added to a line of partial results, or -1.
  static constexpr int added_pattern =
      std::max({-1, (I::action == Action::across || I::action == Action::outer ? I::pattern : -1)...});
  /// The sweeps of dense rows before step `Id` that prefetch.
  template <int Id>
  static constexpr int prefetchers_before = (0 + ... + int{I::id < Id && I::prefetches && I::pattern < 0});
  static constexpr int prefetchers = prefetchers_before<sizeof...(I)>;
  /// Whether other steps are run only if step `Id` is true.
  template <int Id>
  static constexpr bool is_doubt = ((I::only_if == Id) || ...);
  /// The first step after `Id` that chooses by that doubt. Nothing needs the result of a rare step before then.
  template <int Id, int Doubt>
  static constexpr int next_choice =
      std::min({(I::id > Id && I::only_if < 0 && input<I, 0> == Doubt ? I::id : int{sizeof...(I)})...});

  using All = Ids<I::id...>;
  template <template <class> class Value>
  using Each = Cells<Value, I...>;
  template <int Id>
  using At = std::remove_reference_t<decltype(cell<Id>(std::declval<Each<std::type_identity_t>&>()))>;
};

/// The inverse of bits_of.
template <class T>
WEFT_INLINE T number_with_bits(std::uint64_t bits) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(math::real_with_bits(bits));
  } else {
    return static_cast<T>(static_cast<std::int64_t>(bits));
  }
}

/// What a convert or map instruction gives for these operands.
template <class I, class... Packs>
WEFT_INLINE auto compute(const Packs&... operands) {
  using T = typename I::Element;
  if constexpr (I::action == Action::convert) {
    return convert<T>(operands...);
  } else if constexpr (I::Function::vectorises) {
    return map_vectors<T>(typename I::Function{}, operands...);
  } else {
    return map_elements<T>([](auto... x) { return math::as_written(typename I::Function{}(x...)); }, operands...);
  }
}

template <class I, int N>
concept GoesTogether = is_register<typename I::Element, N> &&
    requires(decltype(Pack<typename I::Element, N>::raw) (&x)[2]) {
  Together<typename I::Function>::each(x);
};

/// Replaces each operand by what such an instruction gives for it.
template <class I, class P, int Count>
WEFT_INLINE void compute_together(P (&operands)[Count]) {
  decltype(P::raw) vectors[Count];
  WEFT_UNROLL
  for (int i = 0; i < Count; ++i) vectors[i] = operands[i].raw;
  Together<typename I::Function>::each(vectors);
  WEFT_UNROLL
  for (int i = 0; i < Count; ++i) operands[i].raw = vectors[i];
}

/// Turns pass `P` of `Planned::program` into a Code.
template <class Planned, int P>
class Encode {
  static constexpr Pass pass = Planned::program.passes[P];
  static constexpr const Step& step(int s) { return Planned::steps[pass.first_step + s]; }

  static constexpr List<int, pass.steps> swept_by(int s, int input) {
    bool needed[pass.steps]{};
    const bool sweeps =
        step(s).arity > input && (input == 0 ? !step(s).computes() || step(s).kept : step(s).moves_columns());
    for (int user = s; sweeps && user >= 0; --user) {
      const bool computed_here = user == s || (needed[user] && step(user).computes() && !step(user).kept);
      for (int i = 0; computed_here && i < step(user).arity; ++i) {
        if (step(user).computes() || i == input) needed[step(user).in[i]] = step(step(user).in[i]).width != Width::one;
      }
    }
    List<int, pass.steps> ids;
    for (int i = 0; i < s; ++i) {
      if (needed[i]) ids.push(i);
    }
    return ids;
  }

  template <int S>
  struct At {
    static constexpr Step s = step(S);
    static constexpr auto swept = swept_by(S, 0), second = swept_by(S, 1);

    template <int... I, int... J, int... K>
    static auto type(Ids<I...>, Ids<J...>, Ids<K...>)
        -> Instruction<S, s.action, ValueOf<s.type>, typename FunctionWith<s.function.key>::Type, s.width, s.by_row,
                       s.kept, s.prefetches, s.reducer, s.pattern, s.slot, s.only_if, s.bits, Ids<s.in[I]...>,
                       Ids<swept.items[J]...>, Ids<second.items[K]...>>;
    using Type =
        decltype(type(std::make_integer_sequence<int, s.arity>{}, std::make_integer_sequence<int, swept.size>{},
                      std::make_integer_sequence<int, second.size>{}));
  };

  template <int... S>
  static auto code(Ids<S...>) -> Code<pass.slots, pass.foldable, pass.has_outer_axes, typename At<S>::Type...>;

 public:
  using Type = decltype(code(std::make_integer_sequence<int, pass.steps>{}));
};

}  // namespace weft::detail
