// Calls that name axes. In a program the axes are constants. Outside one they are known only at run time, so there is a
// program for each choice. Those mostly have the same passes, and so share their kernels.
#pragma once

#include <weft/ops/axis.hpp>
#include <weft/ops/call/fused.hpp>
#include <weft/ops/trace/axes.hpp>
#include <weft/ops/trace/reduce.hpp>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <span>
#include <tuple>
#include <type_traits>

namespace weft::detail {

template <class A>
concept ProgramValue = Traced<A> || AnyArray<A> || HostScalar<A>;

template <class Wanted, class... A>
inline constexpr int count_of_type = (0 + ... + int{std::is_same_v<A, Wanted>});

/// The arguments of a function of N operands and one Axis.
template <int N, class... A>
concept TakesAxis =
    ((Traced<A> || AnyArray<A>) || ...) &&
    (0 + ... + int{ProgramValue<A>}) == N&& count_of_type<Axis, A...> == 1 && operand_count<A...> == N + 1;

/// The same with one more option.
template <class Further, int N, class... A>
concept TakesAxisAnd = ((Traced<A> || AnyArray<A>) || ...) &&
                       (0 + ... + int{ProgramValue<A>}) == N&& count_of_type<Axis, A...> == 1 &&
                       count_of_type<Further, A...> == 1 && operand_count<A...> == N + 2;

/// Those of a reduction: one operand, and each option at most once.
template <bool HasDdof, class... A>
concept TakesOptions = (0 + ... + int{Traced<A> || AnyArray<A>}) == 1 &&
                       (0 + ... + int{Option<A>}) + 1 == operand_count<A...> && (0 + ... + int{NamesAxes<A>}) <= 1 &&
                       count_of_type<KeepDims, A...> <= 1 && count_of_type<Ddof, A...> <= int{HasDdof};

template <class A>
concept Functor = is_traced_functor<A> || FunctorArgument<A>;

template <class... A>
concept TakesFunctor = (0 + ... + int{Functor<A>}) == 1 && ((Traced<A> || AnyArray<A>) || ...);

template <class... A>
using FunctorAmong = std::remove_cvref_t<
    std::tuple_element_t<0, decltype(std::tuple_cat(only_if<Functor<A>>(std::declval<const A&>())...))>>;

template <class A>
constexpr int rank_of() {
  if constexpr (AnyArray<A>) {
    return ArgumentKind<A>::rank;
  } else if constexpr (Traced<A>) {
    return Facts<A>::rank;
  } else {
    return 0;
  }
}

/// The first operand of the greatest rank.
template <class... A>
constexpr const auto& model_among(const A&... arguments) {
  constexpr int rank = std::max({rank_of<A>()...});
  return std::get<0>(std::tuple_cat(only_if<(Traced<A> || AnyArray<A>)&&rank_of<A>() == rank>(arguments)...));
}

constexpr std::span<const Index> numbers_in(const Axis& axis) { return {&axis.number, 1}; }
template <std::size_t Count>
constexpr std::span<const Index> numbers_in(const Axes<Count>& axes) {
  return axes.numbers;
}

/// As axes_named, for a `rank` that is about that of `array`. Throws RangeError if one is missing or named twice.
AxisSet checked_axes(const char* operation, const Array& array, std::span<const Index> numbers, int rank);

/// The greatest set below `set` of `count` among the `axes`, or 0.
constexpr AxisSet set_below(AxisSet set, AxisSet axes, int count) {
  for (set = (set - 1) & axes; set != 0 && std::popcount(set) != count;) set = (set - 1) & axes;
  return set;
}

/// Runs the program for the set `wanted`, which is `Set` or below it. The results of all must have one type, in which
/// only the mark tells whether a distributed axis is left.
template <class Operation, AxisSet All, AxisSet Set, class... A>
auto run_on_set([[maybe_unused]] AxisSet wanted, const A&... arguments) {
  if constexpr (constexpr AxisSet next = set_below(Set, All, std::popcount(Set)); next != 0) {
    if (wanted != Set) return run_on_set<Operation, All, next>(wanted, arguments...);
  }
  constexpr CutAxis cut = std::max({cut_axis_of<A>...});
  if constexpr (cut == CutAxis::none || (is_into<A> || ...)) {
    return Fused<OnAxes<Operation, Set>>{}(arguments...);
  } else {
    const auto result = Fused<OnAxes<Operation, Set>>{}(arguments...);
    if constexpr (Operand<decltype(result)>) {
      return marked<cut>(result, mark_of(result));
    } else {
      return result;
    }
  }
}

/// A Ddof reaches a program as a number, and the other options not at all.
template <class A>
constexpr auto as_operand([[maybe_unused]] const A& argument) {
  if constexpr (std::is_same_v<A, Ddof>) {
    return std::tuple(argument.number);
  } else {
    return only_if<!Option<A>>(argument);
  }
}

/// The operand whose axes an `Operation` counts.
template <class Operation, class... A>
constexpr const auto& counted_among(const A&... arguments) {
  if constexpr (requires { Operation::counts_axes_of_first; }) {
    return std::get<0>(std::tuple_cat(only_if<(Traced<A> || AnyArray<A>)>(arguments)...));
  } else {
    return model_among(arguments...);
  }
}

/// Records or runs an `Operation` on the axes that one of the arguments names.
template <class Operation, class... A>
constexpr auto on_axes([[maybe_unused]] const char* operation, const A&... arguments) {
  const auto& model = counted_among<Operation>(arguments...);
  using Model = std::remove_cvref_t<decltype(model)>;
  constexpr int rank = std::max(1, rank_of<Model>()), count = (0 + ... + axis_count<A>);
  const auto numbers = numbers_in(std::get<0>(std::tuple_cat(only_if<NamesAxes<A>>(arguments)...)));
  const auto operands = std::tuple_cat(as_operand(arguments)...);
  if constexpr ((Traced<A> || ...)) {
    if constexpr (are_of_the_program<A...>()) {
      const AxisSet axes = axes_named(*model.graph, numbers, rank);
      return std::apply([axes](const auto&... x) { return Operation{}(axes, x...); }, operands);
    } else {
      return model;
    }
  } else {
    const AxisSet axes = checked_axes(operation, ArgumentKind<Model>::describe(model).array, numbers, rank);
    constexpr AxisSet first = axes_of_rank(std::min(count, rank));
    return std::apply([axes](const auto&... x) { return run_on_set<Operation, axes_of_rank(rank), first>(axes, x...); },
                      operands);
  }
}

/// A matrix of type `X`, transposed or not.
template <Operand X>
struct Reordered {
  Array array;
};

template <Operand X>
struct OperandTraits<Reordered<X>> : OperandTraits<X> {
  static Array describe(const Reordered<X>& x) { return x.array; }
};

/// Takes `[exec,] [into,] x`, and the options of a reduction.
template <class Reducer, class... A>
constexpr auto reduce_axes(const char* operation, const A&... arguments) {
  using X = std::remove_cvref_t<decltype(model_among(arguments...))>;
  constexpr int named = (0 + ... + axis_count<A>);
  constexpr bool keeps = count_of_type<KeepDims, A...> != 0;
  using Operation = std::conditional_t<keeps, Reducer, Dropping<Reducer, (named > 0 ? named : max_rank)>>;
  if constexpr (named == 0) {
    // When the step of a scan is derived, its elements stand for whole arrays.
    constexpr AxisSet own = std::max({rank_of<A>()...}) > 0 ? every_axis : 0;
    return std::apply(Fused<OnAxes<Operation, own>>{}, std::tuple_cat(as_operand(arguments)...));
  } else if constexpr (Operand<X> && !Markable<X> && rank_of<X>() == 2 && named == 1 && !keeps) {
    // Kernels want to walk a matrix as it lies in memory.
    Reordered<X> x{describe(model_among(arguments...))};
    const auto& option = std::get<0>(std::tuple_cat(only_if<NamesAxes<A>>(arguments)...));
    AxisSet axes = checked_axes(operation, x.array, numbers_in(option), 2);
    if (x.array.size() > 0 && std::abs(x.array.strides[1]) > std::abs(x.array.strides[0])) {
      std::swap(x.array.extents[0], x.array.extents[1]);
      std::swap(x.array.strides[0], x.array.strides[1]);
      axes ^= matrix_axes;
    }
    return std::apply(
        [axes](const auto&... all) { return run_on_set<Operation, matrix_axes, the_columns>(axes, all...); },
        std::tuple_cat(only_if<CallPrefix<A>>(arguments)..., std::tie(x),
                       std::apply([](const auto&... lost) { return std::tuple(lost.number...); },
                                  std::tuple_cat(only_if<std::is_same_v<A, Ddof>>(arguments)...))));
  } else {
    return on_axes<Operation>(operation, arguments...);
  }
}

}  // namespace weft::detail
