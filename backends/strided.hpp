// A vector as compiled code takes it, whatever type and memory space it came from.
#pragma once

#include <weft/backends/spaces.hpp>

namespace weft::detail {

template <class T>
struct Strided {
  T* data;
  Index size;
  Index stride;  ///< In elements; it may be negative or zero.

  KOKKOS_FUNCTION T& operator[](Index i) const { return data[i * stride]; }

  /// The same elements, last first. There must be at least one.
  Strided reversed() const { return {&(*this)[size - 1], size, -stride}; }
};

}  // namespace weft::detail
