// The types that operations take as arrays, and how each becomes an Array.
#pragma once

#include <weft/backends/views.hpp>
#include <weft/core/buffer.hpp>
#include <weft/core/detail/array.hpp>
#include <weft/core/detail/foreign.hpp>
#include <weft/core/detail/storage/handle.hpp>
#include <weft/core/pointer_view.hpp>
#include <weft/core/tensor.hpp>

#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

namespace weft::detail {

/// Gives `value_type`, which may be const, `rank` and `memory_space`. One specialisation makes a type an Operand.
template <class A>
struct OperandTraits {};

/// So that a forwarding reference can be constrained: `template <Operand A> void write(A&& target)`.
template <class A>
struct OperandTraits<A&> : OperandTraits<A> {};
template <class A>
struct OperandTraits<const A> : OperandTraits<A> {};

template <class A>
concept Operand = requires {
  typename OperandTraits<A>::value_type;
};

/// A Tensor or a Buffer.
template <class A>
concept HasHandle = Operand<A> && requires(const A& owner) {
  owner.transfers();
};

/// Neither copies nor waits. The result is good for as long as the operand's memory, and a DualView itself.
template <Operand A>
Array describe(const A& operand) {
  return OperandTraits<A>::describe(operand);
}

/// Returns `array`, which a user put together, unless an extent is negative or it has elements but no address.
const Array& checked_raw_array(const char* type, const Array& array);

template <class T, int Rank, class Space>
struct TraitsOf {
  using value_type = T;
  using memory_space = Space;
  static constexpr int rank = Rank;
};

template <class T, int Rank, class Space>
struct OperandTraits<Tensor<T, Rank, Space>> : TraitsOf<T, Rank, Space> {
  static Array describe(const Tensor<T, Rank, Space>& tensor) {
    const Handle& handle = HandleAccess::of(tensor);
    if constexpr (Rank == 0) handle.require_storage("weft::Tensor");
    return handle.array();
  }
};

template <class T, class Space>
struct OperandTraits<Buffer<T, Space>> : TraitsOf<T, 1, Space> {
  static Array describe(const Buffer<T, Space>& buffer) { return HandleAccess::of(buffer).array(); }
};

template <class T, class Space>
struct OperandTraits<OwningView<T, Space>> : OperandTraits<PointerView<T, Space>> {};

template <class T, class Space>
struct OperandTraits<PointerView<T, Space>> : TraitsOf<T, 1, Space> {
  static Array describe(const PointerView<T, Space>& view) {
    Array array = array_at(view.data(), 1);
    array.extents[0] = view.size();
    array.strides[0] = view.stride();
    return checked_raw_array("weft::PointerView", array);
  }
};

template <class A>
concept ViewOperand = ViewLike<A> && std::is_same_v<A, std::remove_cvref_t<A>> &&(view_rank<A> <= max_rank);

template <ViewOperand A>
struct OperandTraits<A> : TraitsOf<typename ViewFor<A>::value_type, view_rank<A>, typename ViewFor<A>::memory_space> {
  static Array describe(const A& array) {
    return checked_raw_array(StdArray<A> ? "std::span" : "Kokkos::View", array_of(array));
  }
};

template <class T, class Allocator>
requires StdVector<std::vector<T, Allocator>>
struct OperandTraits<const std::vector<T, Allocator>> : OperandTraits<std::span<const T>> {
};

}  // namespace weft::detail
