// New tensors, under NumPy's names. A shape is a list in braces: `weft::zeros<float>({m, n})`.
#pragma once

#include <weft/core/assign.hpp>
#include <weft/core/detail/any_extent.hpp>
#include <weft/core/detail/element_type.hpp>
#include <weft/core/tensor.hpp>

#include <concepts>
#include <cstddef>
#include <limits>
#include <type_traits>

namespace weft {
namespace detail {

template <class T, class Space, int Rank>
Blueprint blueprint_of(const AnyExtent (&shape)[Rank], Order order) {
  static_assert(Rank <= max_rank, "weft::Tensor: the rank must be from 0 to 6");
  Blueprint blueprint{memory_kind<Space>(), sizeof(T), Rank, {}, order};
  for (int axis = 0; axis < Rank; ++axis) blueprint.extents[axis] = shape[axis].value;
  return blueprint;
}

/// An uninitialised tensor, labelled with the operation that makes it.
template <class T, class Space, int Rank>
Tensor<T, Rank, Space> new_tensor(const char* operation, const Stream& stream, const AnyExtent (&shape)[Rank],
                                  Order order = Order::row_major) {
  return HandleAccess::wrap<Tensor<T, Rank, Space>>(
      Handle::uninitialized(stream, operation, blueprint_of<T, Space>(shape, order), operation));
}

/// What `arange<T>` counts in.
template <class T>
using Counter = std::conditional_t<std::is_integral_v<T>, Index, double>;

/// The number of values, once they are known to lie within `least` and `most`.
Index arange_size(Index start, Index stop, Index step, Index least, Index most);
Index arange_size(double start, double stop, double step);

void write_arange(const Stream& stream, const TypedArray& to, Index start, Index step);
void write_arange(const Stream& stream, const TypedArray& to, double start, double step);
void write_linspace(const Stream& stream, const TypedArray& to, double start, double stop);

template <class T>
concept CountingElement = IntegerElement<T> || RealElement<T>;

}  // namespace detail

/// Elements with no values yet.
template <detail::Element T, detail::MemorySpace Space = detail::DefaultMemorySpace,
          detail::ExecutionSpaceFor<Space> Exec, int Rank>
Tensor<T, Rank, Space> empty(const Exec& exec, const detail::AnyExtent (&shape)[Rank], Order order = Order::row_major) {
  return detail::new_tensor<T, Space>("weft::empty", exec, shape, order);
}
template <detail::Element T, detail::MemorySpace Space = detail::DefaultMemorySpace, int Rank>
Tensor<T, Rank, Space> empty(const detail::AnyExtent (&shape)[Rank], Order order = Order::row_major) {
  return empty<T, Space>(typename Space::execution_space(), shape, order);
}

/// A tensor of zeros.
template <detail::Element T, detail::MemorySpace Space = detail::DefaultMemorySpace,
          detail::ExecutionSpaceFor<Space> Exec, int Rank>
Tensor<T, Rank, Space> zeros(const Exec& exec, const detail::AnyExtent (&shape)[Rank], Order order = Order::row_major) {
  return detail::HandleAccess::wrap<Tensor<T, Rank, Space>>(
      detail::Handle::zeroed("weft::zeros", exec, "weft::zeros", detail::blueprint_of<T, Space>(shape, order)));
}
template <detail::Element T, detail::MemorySpace Space = detail::DefaultMemorySpace, int Rank>
Tensor<T, Rank, Space> zeros(const detail::AnyExtent (&shape)[Rank], Order order = Order::row_major) {
  return zeros<T, Space>(typename Space::execution_space(), shape, order);
}

/// `value` in every element.
template <detail::NumericElement T, detail::MemorySpace Space = detail::DefaultMemorySpace,
          detail::ExecutionSpaceFor<Space> Exec, int Rank>
Tensor<T, Rank, Space> full(const Exec& exec, const detail::AnyExtent (&shape)[Rank], const T& value,
                            Order order = Order::row_major) {
  auto result = detail::new_tensor<T, Space>("weft::full", exec, shape, order);
  assign(exec, result, value);
  return result;
}
template <detail::NumericElement T, detail::MemorySpace Space = detail::DefaultMemorySpace, int Rank>
Tensor<T, Rank, Space> full(const detail::AnyExtent (&shape)[Rank], const T& value, Order order = Order::row_major) {
  return full<T, Space>(typename Space::execution_space(), shape, value, order);
}

/// From `start`, or 0, up to but not including `stop`, `step` apart.
template <detail::CountingElement T, detail::MemorySpace Space = detail::DefaultMemorySpace,
          detail::ExecutionSpaceFor<Space> Exec>
Tensor<T, 1, Space> arange(const Exec& exec, detail::Counter<T> start, detail::Counter<T> stop,
                           detail::Counter<T> step = 1) {
  Index size = 0;
  if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<std::conditional_t<sizeof(T) == sizeof(Index), Index, T>>;
    size = detail::arange_size(start, stop, step, std::numeric_limits<T>::min(), Limits::max());
  } else {
    size = detail::arange_size(start, stop, step);
  }
  auto result = detail::new_tensor<T, Space>("weft::arange", exec, {size});
  detail::write_arange(exec, detail::typed(result), start, step);
  return result;
}
template <detail::CountingElement T, detail::MemorySpace Space = detail::DefaultMemorySpace,
          detail::ExecutionSpaceFor<Space> Exec>
Tensor<T, 1, Space> arange(const Exec& exec, detail::Counter<T> stop) {
  return arange<T, Space>(exec, 0, stop);
}
template <detail::CountingElement T, detail::MemorySpace Space = detail::DefaultMemorySpace>
Tensor<T, 1, Space> arange(detail::Counter<T> start, detail::Counter<T> stop, detail::Counter<T> step = 1) {
  return arange<T, Space>(typename Space::execution_space(), start, stop, step);
}
template <detail::CountingElement T, detail::MemorySpace Space = detail::DefaultMemorySpace>
Tensor<T, 1, Space> arange(detail::Counter<T> stop) {
  return arange<T, Space>(0, stop);
}

/// `size` evenly spaced values, the first exactly `start` and the last exactly `stop`.
template <detail::RealElement T = double, detail::MemorySpace Space = detail::DefaultMemorySpace,
          detail::ExecutionSpaceFor<Space> Exec>
Tensor<T, 1, Space> linspace(const Exec& exec, double start, double stop, Index size) {
  auto result = detail::new_tensor<T, Space>("weft::linspace", exec, {size});
  detail::write_linspace(exec, detail::typed(result), start, stop);
  return result;
}
template <detail::RealElement T = double, detail::MemorySpace Space = detail::DefaultMemorySpace>
Tensor<T, 1, Space> linspace(double start, double stop, Index size) {
  return linspace<T, Space>(typename Space::execution_space(), start, stop, size);
}

}  // namespace weft
