#include <weft/core/conversion.hpp>

#include <weft/core/error.hpp>

namespace weft::detail {

void read_into(const char* operation, const Stream& stream, const TypedArray& from, std::byte* to, ElementType type,
               int element_size) {
  Array array{to, from.array.rank, element_size, from.array.extents};
  set_contiguous_strides(array, Order::row_major);
  assign_array(operation, stream, {array, type, MemoryKind::host, true}, from);
}

std::vector<std::byte> bytes_of(const Stream& stream, const TypedArray& from) {
  auto bytes = host_vector<std::byte>("weft::to_bytes", from.array.byte_count());
  read_into("weft::to_bytes", stream, from, bytes.data(), from.type, from.array.element_size);
  return bytes;
}

Handle handle_from_bytes(const Stream& stream, std::string label, std::span<const std::byte> bytes, MemoryKind kind,
                         ElementType type, int element_size) {
  const std::string start = "weft::from_bytes: \"" + label + "\" is given ";
  if (std::ssize(bytes) % element_size != 0) {
    throw ShapeError(start + std::to_string(bytes.size()) + " bytes for elements of " + std::to_string(element_size));
  }
  for (std::size_t i = 0; type == ElementType::boolean && i < bytes.size(); ++i) {
    const int value = std::to_integer<int>(bytes[i]);
    if (value > 1) throw RangeError(start + std::to_string(value) + " for the bool at index " + std::to_string(i));
  }
  return Handle::filled("weft::from_bytes", stream, std::move(label),
                        {kind, element_size, 1, {std::ssize(bytes) / element_size}}, bytes.data());
}

}  // namespace weft::detail
