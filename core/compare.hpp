// Whether two arrays are equal.
#pragma once

#include <weft/core/detail/exchange.hpp>
#include <weft/core/detail/typed_array.hpp>

#include <array>

namespace weft {
namespace detail {

bool arrays_equal(const Stream& stream, const TypedArray& a, const TypedArray& b);

}  // namespace detail

/// Whether the shapes and all the elements are equal, as numbers: -0 equals 0, and NaN equals nothing.
/// Compares where the arrays are, and waits for the answer. Of two distributed results it compares the blocks
/// of all ranks, which must hold equally many rows of both. One beside a plain array is a ShapeError.
template <detail::ExecutionSpace Exec, detail::Operand A, detail::Operand B>
bool array_equal(const Exec& exec, const A& a, const B& b) {
  static_assert(detail::NumericElement<detail::ElementOf<A>> &&
                    detail::element_type_of<detail::ElementOf<A>>() == detail::element_type_of<detail::ElementOf<B>>(),
                "weft::array_equal: both arrays must hold numbers of one type; convert one with astype");
  static_assert(detail::can_access<Exec, detail::MemoryOf<A>> && detail::can_access<Exec, detail::MemoryOf<B>>,
                "weft::array_equal: the execution space must reach both arrays");
  const std::array marks{detail::mark_of(a), detail::mark_of(b)};
  const auto differ = [&] {
    detail::require_same_cut("weft::array_equal", marks[0], detail::describe(a), marks[1], detail::describe(b));
    return detail::arrays_equal(exec, detail::typed(a), detail::typed(b)) ? 0 : 1;
  };
  return detail::sum_over_ranks(marks[0] && marks[1] ? detail::common_ranks(marks) : nullptr, differ) == 0;
}

template <detail::Operand A, detail::Operand B>
bool array_equal(const A& a, const B& b) {
  return array_equal(detail::InstanceForBoth<A, B>(), a, b);
}

}  // namespace weft
