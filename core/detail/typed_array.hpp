// An operand with its element type and memory as run-time values, for the operations that are compiled once.
#pragma once

#include <weft/backends/memory.hpp>
#include <weft/core/detail/array.hpp>
#include <weft/core/detail/distributed.hpp>
#include <weft/core/detail/element_type.hpp>
#include <weft/core/detail/operand.hpp>

#include <cstddef>
#include <iterator>
#include <type_traits>

namespace weft::detail {

struct TypedArray {
  Array array;
  ElementType type;
  MemoryKind kind;
  /// Host values such as a std::vector's, which meet a storage in its mirror and may be gone once the call returns.
  bool borrowed = false;
};

/// What an operation can read: an operand, or values on the host.
template <class A>
concept ArraySource = HostValues<A> || Operand<A>;

template <class A>
struct SourceTraits : OperandTraits<A> {};
template <HostValues A>
struct SourceTraits<A> : TraitsOf<const HostValue<A>, 1, Kokkos::HostSpace> {};

template <ArraySource A>
using ElementOf = std::remove_const_t<typename SourceTraits<A>::value_type>;
template <ArraySource A>
using MemoryOf = typename SourceTraits<A>::memory_space;
template <ArraySource A>
using DefaultInstanceOf = typename MemoryOf<A>::execution_space;

/// The default instance of `A`, unless `B` is on a GPU.
template <ArraySource A, ArraySource B>
using InstanceForBoth = DefaultInstanceOf<std::conditional_t<kind_like<MemoryOf<B>>() == MemoryKind::device, B, A>>;

template <class A>
concept WritableOperand = Operand<A> && !std::is_const_v<typename OperandTraits<A>::value_type>;

template <class A>
concept NumericOperand = Operand<A> && NumericElement<ElementOf<A>>;

/// A matrix, or a vector that stands for one column.
template <class A>
concept Table = NumericOperand<A> &&(OperandTraits<A>::rank == 1 || OperandTraits<A>::rank == 2);

template <class T>
TypedArray borrow(const T* values, Index size) {
  return {describe(PointerView<const T, Kokkos::HostSpace>(values, size)), element_type_of<T>(), MemoryKind::host,
          true};
}

template <ArraySource A>
TypedArray typed(const A& source) {
  if constexpr (HostValues<A>) {
    return borrow(std::data(source), static_cast<Index>(std::size(source)));
  } else {
    return {describe(source), element_type_of<ElementOf<A>>(), kind_like<MemoryOf<A>>()};
  }
}

/// The Buffer that a buffer gives rise to, or else the Tensor, with elements of type T.
template <class A, class T>
struct OwnerLike : std::type_identity<Tensor<T, OperandTraits<A>::rank, MemoryOf<A>>> {};
template <class U, class Space, class T>
struct OwnerLike<Buffer<U, Space>, T> : std::type_identity<Buffer<T, Space>> {};

/// An uninitialised array like `x`, and distributed if that is, with these elements and extents.
template <class T, Operand A>
auto new_like(const char* operation, const Stream& stream, const A& x, const Dimensions& extents) {
  return marked_like(x, HandleAccess::wrap<typename OwnerLike<A, T>::type>(Handle::like(
                            operation, stream, describe(x), memory_kind<MemoryOf<A>>(), sizeof(T), extents)));
}

}  // namespace weft::detail
