// Printing buffers and tensors as NumPy's print does with its default options.
#pragma once

#include <weft/core/detail/typed_array.hpp>

#include <iosfwd>

namespace weft {
namespace detail {

/// The array has a storage, or is empty.
std::ostream& print_array(std::ostream& out, const Array& array, ElementType type);

}  // namespace detail

/// Beyond 1,000 elements, shows the first and last 3 of each axis. Fetches only what it shows, and makes no mirror.
template <detail::NumericElement T, int Rank, detail::MemorySpace Space>
std::ostream& operator<<(std::ostream& out, const Tensor<T, Rank, Space>& tensor) {
  return detail::print_array(out, detail::describe(tensor), detail::element_type_of<T>());
}

template <detail::NumericElement T, detail::MemorySpace Space>
std::ostream& operator<<(std::ostream& out, const Buffer<T, Space>& buffer) {
  return detail::print_array(out, detail::describe(buffer), detail::element_type_of<T>());
}

}  // namespace weft
