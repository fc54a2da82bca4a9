// The elements of any array where the host can read them, for writing to a file.
#pragma once

#include <weft/backends/memory.hpp>
#include <weft/core/detail/typed_array.hpp>

#include <cstddef>

namespace weft::detail {

/// Contiguous, and copied only if they must be. Waits for `stream`.
class HostElements {
 public:
  /// Row-major, or with `any_order` as order_of_copy() says. BFloat16, which no file format has, becomes float.
  HostElements(const char* operation, const Stream& stream, const TypedArray& from, bool any_order);

  const Array& array() const { return array_; }
  ElementType type() const { return type_; }

 private:
  Array array_;
  ElementType type_;
  Allocation copy_;
};

}  // namespace weft::detail
