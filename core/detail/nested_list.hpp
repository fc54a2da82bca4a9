// Tensors from nested initialiser lists.
#pragma once

#include <weft/core/detail/storage/handle.hpp>
#include <weft/core/error.hpp>

#include <cstddef>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace weft::detail {

/// NestedList<int, 2> is std::initializer_list<std::initializer_list<int>>. Rank 0 takes a list of one value.
template <class T, int Rank>
struct Nesting : std::type_identity<std::initializer_list<typename Nesting<T, Rank - 1>::type>> {};
template <class T>
struct Nesting<T, 0> : std::type_identity<T> {};

template <class T, int Rank>
using NestedList = typename Nesting<T, (Rank > 0 ? Rank : 1)>::type;

/// Collects the values in row-major order. The first list at each depth sets the extent of its axis.
struct ListFlattener {
  template <class T, int Depth>
  void add(NestedList<T, Depth> list, int axis) {
    const auto length = static_cast<Index>(list.size());
    if (axis == known_axes) extents[known_axes++] = length;
    if (length != extents[axis]) {
      throw ShapeError("weft::Tensor: \"" + label + "\" is given a list of " + std::to_string(length) +
                       " items where axis " + std::to_string(axis) + " needs " + std::to_string(extents[axis]));
    }
    if constexpr (Depth > 1) {
      for (const auto& inner : list) add<T, Depth - 1>(inner, axis + 1);
    } else {
      bytes.insert(bytes.end(), reinterpret_cast<const std::byte*>(list.begin()),
                   reinterpret_cast<const std::byte*>(list.end()));
    }
  }

  const std::string& label;
  int known_axes = 0;
  Dimensions extents{};
  std::vector<std::byte> bytes{};
};

template <class T, int Rank>
Handle handle_from_lists(const Stream& stream, MemoryKind kind, std::string label, NestedList<T, Rank> lists) {
  ListFlattener flat{label, Rank == 0 ? 1 : 0, {1}};
  flat.add<T, Rank>(lists, 0);
  const Blueprint blueprint{kind, sizeof(T), Rank, Rank == 0 ? Dimensions{} : flat.extents};
  return Handle::filled("weft::Tensor", stream, std::move(label), blueprint, flat.bytes.data());
}

}  // namespace weft::detail
