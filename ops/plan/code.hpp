// A pass as a list of types, which is how it reaches a kernel. nvcc cannot take the plan as a template value, and no
// kernel's type may mention the program's lambda. Equal passes of different programs become one type, and one kernel.
#pragma once

#include <weft/backends/pack.hpp>
#include <weft/ops/functions/addresses.hpp>
#include <weft/ops/functions/operation.hpp>
#include <weft/ops/graph/list.hpp>
#include <weft/ops/plan/plan.hpp>

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace weft::detail {

template <int Id, int... In>
constexpr bool is_among(Ids<In...>) {
  return ((Id == In) || ...);
}

template <int... Number>
struct NotNegative {
  static constexpr auto list = [] {
    List<int, sizeof...(Number)> kept;
    for (const int number : {Number...}) {
      if (number >= 0) kept.push(number);
    }
    return kept;
  }();

  template <int... K>
  static Ids<list.items[K]...> ids(Ids<K...>);
  using Type = decltype(ids(std::make_integer_sequence<int, list.size>{}));
};

/// Those of the numbers that are not negative.
template <int... Number>
using IdsWhere = typename NotNegative<Number...>::Type;

/// A Step as a type. The exponential in softmax is
/// Instruction<3, Action::map, float, Exp, Width::wide, true, true, true, false, 4, -1, 2, -1, 0, Ids<2>, Ids<0, 2>,
/// Ids<>>.
template <int Id, Action A, class T, class F, Width S, bool ByRow, bool Kept, bool Prefetches, bool InLongPass,
          int Reducer, int Pattern, int Slot, int OnlyIf, std::uint64_t Bits, class In, class Swept, class SecondSwept>
struct Instruction {
  using Element = T;
  using Function = F;
  using Inputs = In;
  /// The steps that a sweep loads or computes, in order, to have the columns of the first input, and the second.
  /// The second sweep of the last of joint stores has the inputs of them all.
  using Sweep = Swept;
  using SecondSweep = SecondSwept;
  static constexpr int id = Id, reducer = Reducer, pattern = Pattern, slot = Slot, only_if = OnlyIf, arity = In::size();
  static constexpr Action action = A;
  static constexpr Width width = S;
  static constexpr bool by_row = ByRow, kept = Kept, prefetches = Prefetches, in_long_pass = InLongPass;
  static constexpr bool computes = A == Action::convert || A == Action::map, moves_row = detail::moves_row(A, S, ByRow);
  static constexpr bool sums_wide_across = detail::sums_wide_across(A, S);
  static constexpr bool loads_shared_wide = A == Action::load && !ByRow && S == Width::wide;
  static constexpr bool is_joint = false;
  static constexpr std::uint64_t bits = Bits;
  static constexpr bool has_layers = A == Action::total && Bits != 0;
  // Of a recurrence, as in carry_bits().
  static constexpr int carry = Bits % backwards,
                       leader = A == Action::recurrence ? static_cast<int>(Bits / (2 * backwards)) : -1;
  static constexpr bool runs_backwards = (Bits & backwards) != 0;
};

template <class Sequence, int Position>
inline constexpr int id_at = -1;

template <int First, int... Rest, int Position>
inline constexpr int id_at<Ids<First, Rest...>, Position> = Position == 0 ? First : id_at<Ids<Rest...>, Position - 1>;

/// The number of the instruction that is an operand of I, or -1.
template <class I, int Position>
inline constexpr int input = id_at<typename I::Inputs, Position>;

template <class F, class T>
struct StateIn : std::type_identity<T> {};
template <class F, class T>
requires requires { typename F::template StateFor<T>; }
struct StateIn<F, T> : std::type_identity<typename F::template StateFor<T>> {};

/// What the reduction of instruction I holds of many elements.
template <class I>
using StateOf = typename StateIn<typename I::Function, typename I::Element>::type;

template <class I>
concept IsBinned = requires {
  requires I::Function::bins;
};

/// For Cells: whether a doubt holds in any of the rows that go through the steps together.
template <class>
using HoldsAnywhere = bool;

/// The facts of a Pass that kernels need.
template <int Slots, int FunctorSize, int Outer, int JointStores, bool Foldable, bool Sparse, bool CanBeSplit,
          bool HasLayers, bool HasPartialLines, bool IsLong, bool Scans, bool IsElementWise, bool RunsOn,
          bool MayRepeatLoads>
struct PassFacts {
  static constexpr int slots = Slots, functor_size = FunctorSize, outer_axes = Outer, joint_stores = JointStores;
  static constexpr bool foldable = Foldable, has_outer_axes = Outer > 0, sparse = Sparse, can_be_split = CanBeSplit,
                        has_layers = HasLayers, has_partial_lines = HasPartialLines, is_long = IsLong, scans = Scans,
                        is_element_wise = IsElementWise, runs_on = RunsOn, may_repeat_loads = MayRepeatLoads;
  // The others follow from the instructions.
  static constexpr std::uint64_t hash = hash_of_all(Slots, Outer, Foldable, CanBeSplit, RunsOn);
};

template <class Facts, class... I>
struct Code : Facts {
  /// Whether it has a displacement or a fetch.
  static constexpr bool fetches =
      ((is_displacement<typename I::Function> || std::is_same_v<typename I::Function, Fetch>) || ...);
  static constexpr int fetch_count = (0 + ... + int{std::is_same_v<typename I::Function, Fetch>});
  static constexpr bool sums_entries_across = ((I::pattern >= 0 && I::action >= Action::total) || ...);
  static constexpr bool sums_wide_across = (I::sums_wide_across || ...);
  static constexpr bool loads_shared_wide = (I::loads_shared_wide || ...);
  static constexpr bool stores_rows = ((I::action == Action::store && I::moves_row) || ...);
  /// A scan counts as one.
  static constexpr int last_reduction =
      std::max({(I::action == Action::reduce || I::action == Action::scan ? I::id : -1)...});
  /// A sparse load whose entries are added to a line of partial results, or -1.
  static constexpr int added_pattern =
      std::max({-1, (I::action == Action::across || I::action == Action::outer ? I::pattern : -1)...});
  /// The sweeps of dense rows before step `Id` that prefetch.
  template <int Id>
  static constexpr int prefetchers_before = (0 + ... + int{I::id < Id && I::prefetches && I::pattern < 0});
  static constexpr int prefetchers = prefetchers_before<sizeof...(I)>;
  using Doubts = IdsWhere<I::only_if...>;
  /// Whether other steps are run only if step `Id` is true.
  template <int Id>
  static constexpr bool is_doubt = is_among<Id>(Doubts{});
  /// The first step after `Id` that chooses by that doubt. Nothing needs the result of a rare step before then.
  template <int Id, int Doubt>
  static constexpr int next_choice =
      std::min({(I::id > Id && I::only_if < 0 && input<I, 0> == Doubt ? I::id : int{sizeof...(I)})...});

  static constexpr int last = sizeof...(I) - 1;
  using All = Ids<I::id...>;
  using Literals = IdsWhere<(I::action == Action::literal ? I::id : -1)...>;
  using Accumulations = IdsWhere<(I::action >= Action::total && I::action <= Action::scatter ? I::id : -1)...>;
  /// All but the literals, and those that exist only within the sweeps of others.
  using Standalone = IdsWhere<(
      I::action != Action::literal && (I::width == Width::one || I::kept || I::action > Action::map) ? I::id : -1)...>;
  template <template <class> class Value>
  using Each = Cells<Value, I...>;
  // A compiler remembers a class, and would search for an alias anew at each use.
  template <int Id>
  struct Find {
    using Type = std::remove_reference_t<decltype(cell<Id>(std::declval<Each<std::type_identity_t>&>()))>;
  };
  template <int Id>
  using At = typename Find<Id>::Type;
};

template <class F>
inline constexpr bool is_costly = requires {
  requires F::cost >= 8;
};

template <class I>
using Compute =
    Operation<typename I::Element, typename I::Function, I::in_long_pass && is_costly<typename I::Function>>;

template <class I, int N>
concept GoesTogether = !I::in_long_pass && is_register<typename I::Element, N> &&
                       requires(decltype(Pack<typename I::Element, N>::raw)(&x)[2]) {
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
    const bool is_joint = input == 1 && s == pass.steps - 1 && pass.joint_stores > 0;
    if (!is_joint && (step(s).arity <= input || (input == 0 ? step(s).computes() && !step(s).kept
                                                            : !step(s).moves_columns() || step(s).sweeps_all())))
      return {};
    bool needed[pass.steps]{};
    for (int user = s; user >= 0; --user) {
      const bool computed_here =
          user > s - (is_joint ? pass.joint_stores : 1) || (needed[user] && step(user).computes() && !step(user).kept);
      for (int i = 0; computed_here && i < step(user).arity; ++i) {
        if (step(user).sweeps_all() || i == input || is_joint)
          needed[step(user).in[i]] = step(step(user).in[i]).width != Width::one;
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
    using F = typename FunctionWith<s.function.key>::Type;

    template <int... I, int... J, int... K>
    static auto type(Ids<I...>, Ids<J...>, Ids<K...>)
        -> Instruction<S, s.action, typename GivenBy<s.type, F>::type, F, s.width, s.by_row, s.kept, s.prefetches,
                       pass.is_long, s.reducer, s.pattern, s.slot, s.only_if, s.bits, Ids<s.in[I]...>,
                       Ids<swept.items[J]...>, Ids<second.items[K]...>>;
    using Type =
        decltype(type(std::make_integer_sequence<int, s.arity>{}, std::make_integer_sequence<int, swept.size>{},
                      std::make_integer_sequence<int, second.size>{}));
  };

  template <int... S>
  static auto code(Ids<S...>)
      -> Code<PassFacts<pass.slots, pass.functor_size, pass.outer_axes, pass.joint_stores, pass.foldable, pass.sparse,
                        pass.can_be_split, pass.layers != 0, pass.has_partial_lines, pass.is_long, pass.scans,
                        pass.is_element_wise, pass.runs_on, pass.may_repeat_loads()>,
              typename At<S>::Type...>;

 public:
  using Type = decltype(code(std::make_integer_sequence<int, pass.steps>{}));
};

}  // namespace weft::detail
