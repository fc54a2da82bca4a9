// Reductions over any one axis, in terms of those along rows. `Program<Op::along>` is such a reduction.
#pragma once

#include <weft/ops/axis.hpp>
#include <weft/ops/call/fused.hpp>
#include <weft/ops/trace/axes.hpp>

#include <cstdlib>
#include <tuple>
#include <type_traits>

namespace weft::detail {

/// The axis as a number from 0. Throws RangeError if the array has none such, and ShapeError if it needs elements and
/// has none.
int checked_axis(const char* operation, const Array& array, Axis axis, bool needs_elements);

/// `array` with that axis last.
Array with_axis_last(Array array, int axis);

/// In a program.
template <template <Op> class Program, Type T, int Rank, unsigned A, Type Real>
constexpr auto over_axis(const Expr<T, Rank, A, Real>& x, Axis axis) {
  const bool exists = axis.number >= -Rank && axis.number < Rank;
  x.graph->has_bad_axis |= !exists;
  const int from = exists ? static_cast<int>(axis.number < 0 ? axis.number + Rank : axis.number) : Rank - 1;
  if constexpr (Rank <= 1) {
    return Program<Op::total>{}(x);
  } else {
    Expr<T, Rank, both_axes, Real> moved{x.graph, x.edge.flip(Rank == 2 && from == 0)};
    if (Rank > 2 && from != Rank - 1) moved = permuted<Rank>(x, Permutation::moving(max_rank - Rank + from, last_axis));
    return without_last_axis(Program<Op::along>{}(moved));
  }
}

template <template <Op> class Program, int Number>
struct OverAxis {
  template <class X>
  constexpr auto operator()(const X& x) const {
    return over_axis<Program>(x, Axis{Number});
  }
};

/// An operand of type `X`, with its axes in another order.
template <Operand X>
struct Reordered {
  Array array;
};

template <Operand X>
struct OperandTraits<Reordered<X>> : OperandTraits<X> {
  static Array describe(const Reordered<X>& x) { return x.array; }
};

/// The axes of a sparse or distributed operand cannot be reordered, so each up to `Last` has a program of its own.
/// Their results must have one type, in which only the mark tells whether the distributed axis is left.
template <template <Op> class Program, int Last, CutAxis Cut, class Operands>
auto over_fixed_axis([[maybe_unused]] int axis, const Operands& operands) {
  if constexpr (Last > 0) {
    if (axis < Last) return over_fixed_axis<Program, Last - 1, Cut>(axis, operands);
  }
  const auto run = [&] { return std::apply(Fused<OverAxis<Program, Last>>{}, operands); };
  if constexpr (Cut == CutAxis::none || std::is_void_v<decltype(run())>) {
    return run();
  } else {
    const auto result = run();
    return marked<Cut>(result, mark_of(result));
  }
}

/// Takes `[exec,] [into,] x, axis`.
template <template <Op> class Program, class... A>
constexpr auto reduce_over_axis(const char* operation, const A&... arguments) {
  const auto& x = std::get<sizeof...(A) - 2>(std::tie(arguments...));
  const Axis axis = std::get<sizeof...(A) - 1>(std::tie(arguments...));
  using X = std::remove_cvref_t<decltype(x)>;
  if constexpr (Traced<X>) {
    return over_axis<Program>(x, axis);
  } else if constexpr (!Operand<X> || Markable<X>) {
    return over_fixed_axis<Program, ArgumentKind<X>::rank - 1, cut_axis_of<X>>(
        checked_axis(operation, ArgumentKind<X>::describe(x).array, axis, false),
        std::tuple_cat(only_if<!std::is_same_v<A, Axis>>(arguments)...));
  } else {
    const auto run = [&]<int Number>(const Array& array) {
      return std::apply(Fused<OverAxis<Program, Number>>{},
                        std::tuple_cat(only_if<CallPrefix<A>>(arguments)..., std::tuple(Reordered<X>{array})));
    };
    const Array given = describe(x),
                moved = with_axis_last(given, checked_axis(operation, given, axis, Program<Op::total>::needs_elements));
    // Kernels want to walk a matrix as it lies in memory.
    if constexpr (OperandTraits<X>::rank == 2) {
      if (std::abs(moved.strides[1]) > std::abs(moved.strides[0]))
        return run.template operator()<0>(with_axis_last(moved, 0));
    }
    return run.template operator()<-1>(moved);
  }
}

/// The arguments of such a call.
template <class... A>
concept TakesAxis =
    sizeof...(A) >= 2 && std::is_same_v<std::tuple_element_t<sizeof...(A) - 1, std::tuple<A...>>, Axis> &&
    (0 + ... +
     (Traced<A> || AnyArray<A>                   ? 1
      : CallPrefix<A> || std::is_same_v<A, Axis> ? 0
                                                 : 2)) == 1;

}  // namespace weft::detail
