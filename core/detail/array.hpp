// The untyped description of an array, so that checks, ordering and planning need not be templates.
#pragma once

#include <weft/backends/copy.hpp>
#include <weft/backends/spaces.hpp>
#include <weft/backends/stream.hpp>
#include <weft/backends/views.hpp>

#include <cstddef>
#include <string>

namespace weft {

/// Which axis is contiguous: the last or the first.
enum class Order { row_major, column_major };

namespace detail {

class Exchange;
class Storage;
struct DualCalls;

/// Refers to a Kokkos::DualView of any type, or to none. See dual.hpp.
struct DualLink {
  const std::byte* object = nullptr;
  const DualCalls* calls = nullptr;

  explicit operator bool() const { return object != nullptr; }
};

/// What an access will do. `write` may also read; `overwrite` sets every element and reads none of the old ones.
enum class Intent { read, write, overwrite };

/// The device side of an operand. It owns nothing.
struct Array {
  std::byte* data = nullptr;  // Element (0, 0, ...).
  int rank = 0;
  int element_size = 0;
  Dimensions extents{};
  Dimensions strides{};        // In elements. They may be 0 or negative.
  Storage* storage = nullptr;  // Null for raw Views and pointers, which the caller orders.
  ViewLabel view_label{};
  Exchange* exchange = nullptr;  // Set if this is one rank's block of the vector of a Level-1 reduction.
  DualLink dual{};               // The DualView that this is the device side of, unless a storage looks after that.

  Index size() const {
    Index product = 1;
    for (int axis = 0; axis < rank; ++axis) product *= extents[axis];
    return product;
  }

  std::size_t byte_count() const { return static_cast<std::size_t>(size() * element_size); }

  /// The name for messages: "unlabelled" if it has none.
  std::string label() const;
};

/// The offsets from `data` of the array's first byte and of the byte after its last. Equal if it is empty.
struct Span {
  Index begin;
  Index end;
};
Span span_of(const Array& array);

/// Whether the elements lie in that order with no gaps. Axes of extent 1 do not matter.
bool is_contiguous(const Array& array, Order order);

void set_contiguous_strides(Array& array, Order order);

/// Column-major if the array is contiguous that way only, and otherwise row-major.
Order order_of_copy(const Array& array);

/// Gives `to` the strides that repeat `from` over its shape, if NumPy's broadcasting in an assignment allows that.
bool broadcast_strides(const Array& from, Array& to);

/// The two have one shape.
Pairing pairing_of(const Array& to, const Array& from);

/// Whether the two share a byte. Interleaved views do not. True also if a long search cannot tell.
bool overlap(const Array& a, const Array& b);

/// Whether two indices reach one element. True also if a long search cannot tell.
bool overlaps_itself(const Array& array);

/// As NumPy prints it: "(3, 4)", "(3,)", "()".
std::string shape_text(const Array& array);

/// For messages: `"X" of shape (3, 4)`.
std::string label_and_shape(const Array& array);

/// Throws OverlapError for a target that overlaps itself.
void require_distinct_elements(const char* operation, const Array& array);

/// The Error for a write to a temporary that alone owns its elements.
[[noreturn]] void throw_lost_write(const char* operation, const Array& array);

/// The device_ access call, on that stream. Without a storage, only a DualView needs it.
/// Acquire inputs before outputs: overwriting discards what only the mirror holds.
void acquire(const Array& array, const Stream& stream, Intent intent);

/// The host_ access call. Copies run on `stream`. Returns where element (0, 0, ...) is in the mirror.
std::byte* acquire_on_host(const Array& array, const Stream& stream, Intent intent);

}  // namespace detail
}  // namespace weft
