// Gathering and scattering the elements of a vector by a list of indices.
#pragma once

#include <weft/core/assign.hpp>
#include <weft/core/detail/exchange.hpp>
#include <weft/core/detail/typed_array.hpp>

#include <initializer_list>
#include <utility>

namespace weft {
namespace detail {

void take_elements(const Stream& stream, const Array& result, const Array& x, const TypedArray& indices);
void put_elements(const Stream& stream, const TypedArray& x, const TypedArray& indices, const TypedArray& values,
                  bool is_number);

template <class A>
concept RankOneOperand = Operand<A> &&(OperandTraits<A>::rank == 1);

/// Integers of any type, in a vector or in host values.
template <class A>
concept IndexList = ArraySource<A> &&(SourceTraits<A>::rank == 1) && IntegerElement<ElementOf<A>>;

}  // namespace detail

/// The elements `x[indices[i]]`: a Buffer of a buffer, and a Tensor of anything else.
/// An index outside `x` is a RangeError. Checking indices that are on a GPU waits for it. Distributed
/// indices give a distributed result.
template <detail::RankOneOperand A, detail::IndexList Indices = std::initializer_list<Index>,
          detail::ExecutionSpaceFor<detail::MemoryOf<A>> Exec>
auto take(const Exec& exec, const A& x, const Indices& indices) {
  static_assert(detail::can_copy_with<Exec, Indices>, "weft::take: the execution space cannot reach the indices");
  detail::require_unmarked("weft::take", detail::mark_of(x));
  const detail::TypedArray list = detail::typed(indices);
  auto result = detail::new_like<detail::ElementOf<A>>("weft::take", exec, x, list.array.extents);
  const auto fill = [&] {
    detail::take_elements(exec, detail::describe(result), detail::describe(x), list);
    return 0;
  };
  detail::sum_over_ranks(detail::mark_of(indices).ranks(), fill);
  if constexpr (detail::Markable<Indices>) {
    return detail::marked_like(indices, Tensor<detail::ElementOf<A>, 1, detail::MemoryOf<A>>(std::move(result)));
  } else {
    return result;
  }
}
template <detail::RankOneOperand A, detail::IndexList Indices = std::initializer_list<Index>>
auto take(const A& x, const Indices& indices) {
  return take(detail::DefaultInstanceOf<A>(), x, indices);
}

/// Sets `x[indices[i]]` to `values[i]`, or to one value for all, converting as `assign` does. Where an index repeats,
/// its last value stays. An index outside `x` is a RangeError, and nothing is written. The three may overlap.
template <detail::RankOneOperand A, detail::IndexList Indices = std::initializer_list<Index>,
          detail::AssignSource Values = detail::ListFor<A>, detail::ExecutionSpaceFor<detail::MemoryOf<A>> Exec>
void put(const Exec& exec, A&& x, const Indices& indices, const Values& values) {
  static_assert(detail::WritableOperand<A>, "weft::put: const elements cannot be written");
  static_assert(detail::can_copy_with<Exec, Indices>, "weft::put: the execution space cannot reach the indices");
  for (const detail::Mark& mark : {detail::mark_of(x), detail::mark_of(indices), detail::mark_of(values)})
    detail::require_unmarked("weft::put", mark);
  detail::require_lasting("weft::put", std::forward<A>(x));
  if constexpr (detail::ArraySource<Values>) {
    static_assert(detail::can_copy_with<Exec, Values>, "weft::put: the execution space cannot reach the values");
    static_assert(detail::ConvertsTo<detail::ElementOf<Values>, detail::ElementOf<A>>,
                  "weft::put: only numbers convert, and complex ones only to complex");
    detail::put_elements(exec, detail::typed(x), detail::typed(indices), detail::typed(values), false);
  } else {
    static_assert(detail::ConvertsTo<Values, detail::ElementOf<A>>,
                  "weft::put: only numbers convert, and complex ones only to complex");
    detail::put_elements(exec, detail::typed(x), detail::typed(indices), detail::borrow(&values, 1), true);
  }
}
template <detail::RankOneOperand A, detail::IndexList Indices = std::initializer_list<Index>,
          detail::AssignSource Values = detail::ListFor<A>>
void put(A&& x, const Indices& indices, const Values& values) {
  put(detail::DefaultInstanceOf<A>(), std::forward<A>(x), indices, values);
}

}  // namespace weft
