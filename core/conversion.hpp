// Copies of an array as another element type, as a std::vector, and as raw bytes.
#pragma once

#include <weft/core/assign.hpp>
#include <weft/core/detail/host_vector.hpp>
#include <weft/core/detail/typed_array.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace weft {
namespace detail {

/// Writes the elements of `from` to host memory, in row-major order.
void read_into(const char* operation, const Stream& stream, const TypedArray& from, std::byte* to, ElementType type,
               int element_size);

/// The host's own instance if `x` has a storage, whose copies then queue behind nothing. Otherwise the default for `x`.
template <Operand A>
Stream instance_for_reading(const A& x) {
  return describe(x).storage != nullptr ? host_stream() : Stream(DefaultInstanceOf<A>());
}

Handle handle_from_bytes(const Stream& stream, std::string label, std::span<const std::byte> bytes, MemoryKind kind,
                         ElementType type, int element_size);

template <class Wanted, Operand A>
auto vector_of(const Stream& stream, const A& x) {
  using T = std::conditional_t<std::is_void_v<Wanted>, ElementOf<A>, Wanted>;
  static_assert(ConvertsTo<ElementOf<A>, T>, "weft::to_vector: only numbers convert, and complex ones only to complex");
  const TypedArray from = typed(x);
  // A std::vector<bool> has no array to write to.
  auto values =
      host_vector<std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>>("weft::to_vector", from.array.size());
  read_into("weft::to_vector", stream, from, reinterpret_cast<std::byte*>(values.data()), element_type_of<T>(),
            sizeof(T));
  if constexpr (std::is_same_v<T, bool>) {
    auto bits = host_vector<bool>("weft::to_vector", values.size());
    std::copy(values.begin(), values.end(), bits.begin());
    return bits;
  } else {
    return values;
  }
}

std::vector<std::byte> bytes_of(const Stream& stream, const TypedArray& from);

}  // namespace detail

/// A contiguous copy with elements of type T: a Buffer of a buffer, and a Tensor of anything else. Reals round to the
/// nearest. Towards an integer type, integers wrap, while reals drop their fraction and saturate, and NaN gives 0.
template <detail::NumericElement T, detail::Operand A, detail::ExecutionSpaceFor<detail::MemoryOf<A>> Exec>
auto astype(const Exec& exec, const A& x) {
  static_assert(detail::ConvertsTo<detail::ElementOf<A>, T>,
                "weft::astype: only numbers convert, and complex ones only to complex");
  const detail::TypedArray from = detail::typed(x);
  auto result = detail::new_like<T>("weft::astype", exec, x, from.array.extents);
  detail::assign_array("weft::astype", exec, detail::typed(result), from);
  return result;
}
template <detail::NumericElement T, detail::Operand A>
auto astype(const A& x) {
  return astype<T>(detail::DefaultInstanceOf<A>(), x);
}

/// The elements in row-major order, as a std::vector of their own type or, converted as by `astype`, of T.
template <class T = void, detail::Operand A, detail::ExecutionSpaceFor<detail::MemoryOf<A>> Exec>
auto to_vector(const Exec& exec, const A& x) {
  return detail::vector_of<T>(exec, x);
}
template <class T = void, detail::Operand A>
auto to_vector(const A& x) {
  return detail::vector_of<T>(detail::instance_for_reading(x), x);
}

/// The bytes of the elements, in row-major order and the machine's byte order.
template <detail::Operand A, detail::ExecutionSpaceFor<detail::MemoryOf<A>> Exec>
std::vector<std::byte> to_bytes(const Exec& exec, const A& x) {
  return detail::bytes_of(exec, detail::typed(x));
}
template <detail::Operand A>
std::vector<std::byte> to_bytes(const A& x) {
  return detail::bytes_of(detail::instance_for_reading(x), detail::typed(x));
}

/// A buffer of the elements in `bytes`, which need not be aligned.
template <detail::Element T, detail::MemorySpace Space = detail::DefaultMemorySpace,
          detail::ExecutionSpaceFor<Space> Exec>
Buffer<T, Space> from_bytes(const Exec& exec, std::string label, std::span<const std::byte> bytes) {
  return detail::HandleAccess::wrap<Buffer<T, Space>>(detail::handle_from_bytes(
      exec, std::move(label), bytes, detail::memory_kind<Space>(), detail::element_type_of<T>(), sizeof(T)));
}
template <detail::Element T, detail::MemorySpace Space = detail::DefaultMemorySpace>
Buffer<T, Space> from_bytes(std::string label, std::span<const std::byte> bytes) {
  return from_bytes<T, Space>(typename Space::execution_space(), std::move(label), bytes);
}

}  // namespace weft
