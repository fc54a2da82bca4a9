// The types that operations take as arrays, and how each becomes an Array.
#pragma once

#include <weft/backends/views.hpp>
#include <weft/core/buffer.hpp>
#include <weft/core/detail/array.hpp>
#include <weft/core/detail/storage/handle.hpp>
#include <weft/core/pointer_view.hpp>
#include <weft/core/tensor.hpp>

#include <cstddef>
#include <type_traits>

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

/// Neither copies nor waits. The result is good for as long as the operand's memory.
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

 protected:
  static Array array_at(T* data) {
    return {reinterpret_cast<std::byte*>(const_cast<std::remove_const_t<T>*>(data)), Rank, sizeof(T)};
  }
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
    Array array = OperandTraits::array_at(view.data());
    array.extents[0] = view.size();
    array.strides[0] = view.stride();
    return checked_raw_array("weft::PointerView", array);
  }
};

template <class V>
concept ViewOperand =
    Kokkos::is_view<V>::value && !std::is_const_v<V> && (static_cast<int>(V::traits::rank) <= max_rank);

template <ViewOperand View>
struct OperandTraits<View>
    : TraitsOf<typename View::value_type, static_cast<int>(View::traits::rank), typename View::memory_space> {
  static Array describe(const View& view) {
    Array array = OperandTraits::array_at(view.data());
    if constexpr (OperandTraits::rank > 0) {
      for (int axis = 0; axis < array.rank; ++axis) {
        array.extents[axis] = static_cast<Index>(view.extent(axis));
        array.strides[axis] = static_cast<Index>(view.stride(axis));
      }
    }
    array.view_label = ViewLabel(view);
    return checked_raw_array("Kokkos::View", array);
  }
};

}  // namespace weft::detail
