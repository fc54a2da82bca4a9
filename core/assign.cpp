#include <weft/core/assign.hpp>

#include <weft/backends/copy.hpp>
#include <weft/backends/event.hpp>
#include <weft/backends/walk.hpp>
#include <weft/core/detail/pack_conversions.hpp>
#include <weft/core/detail/scratch.hpp>
#include <weft/core/detail/storage/storage.hpp>
#include <weft/core/detail/widening.hpp>
#include <weft/core/error.hpp>

#include <cmath>
#include <cstring>
#include <limits>
#include <string>
#include <utility>

namespace weft::detail {

template <class Wide>
struct ConvertElements {
  ElementType to;
  ElementType from;

  template <int Longest>
  KOKKOS_FUNCTION void run(const Stretch s) const {
    Wide values[Longest];
    load_wide(from, s.from, s.from_step, s.count, values);
    store_wide(to, s.to, s.to_step, s.count, values);
  }
};

namespace {

/// `from` repeated over the shape of `to`.
Array spread(const char* operation, const Array& from, const Array& to) {
  Array result = from;
  result.rank = to.rank;
  result.extents = to.extents;
  if (broadcast_strides(from, result)) return result;
  throw ShapeError(std::string(operation) + ": cannot broadcast " + label_and_shape(from) + " to " +
                   label_and_shape(to));
}

/// Whether both step through their elements alike.
bool same_strides(const Array& a, const Array& b) {
  for (int axis = 0; axis < a.rank; ++axis) {
    if (a.extents[axis] > 1 && a.strides[axis] != b.strides[axis]) return false;
  }
  return true;
}

void write_elements(const Stream& stream, const TypedArray& to, const Array& from, ElementType from_type) {
  const Pairing pairing = pairing_of(to.array, from);
  if (to.type == from_type) return copy_strided(stream, pairing, from.element_size);
  const Walk walk(pairing);
  if (convert_in_packs(stream, walk, to.type, from_type)) return;
  with_wide_type(from_type, [&]<class Wide>(Wide) {
    for_each_stretch("weft::convert", stream, walk, ConvertElements<Wide>{to.type, from_type});
  });
}

void move_to_mirror(TypedArray& operand, const Stream& stream, Intent intent) {
  operand.array.data = acquire_on_host(operand.array, stream, intent);
  operand.array.storage = nullptr;
  operand.kind = MemoryKind::host;
}

void count_crossing(const TypedArray& to, const TypedArray& from) {
  const bool upwards = to.kind == MemoryKind::device;
  Storage* const storage = (upwards ? to : from).array.storage;
  if (storage == nullptr || upwards == (from.kind == MemoryKind::device)) return;
  storage->count_transfer(upwards ? Side::device : Side::host, from.array.byte_count());
}

/// Whether an integer type, if `type` is one, holds `value` once its fraction is dropped.
template <class Wide>
bool is_representable(Wide value, ElementType type, int bytes) {
  if (!holds_integers(type)) return true;
  const bool has_sign = type < ElementType::uint8;
  const int bits = 8 * bytes - (has_sign ? 1 : 0);
  if constexpr (std::is_integral_v<Wide>) {
    const std::uint64_t most = std::numeric_limits<std::uint64_t>::max() >> (64 - bits);
    return std::cmp_less_equal(value, most) &&
           std::cmp_greater_equal(value, has_sign ? static_cast<std::int64_t>(~most) : 0);
  } else {
    return std::isfinite(value) && value < std::ldexp(1.0, bits) &&
           std::trunc(value) >= (has_sign ? -std::ldexp(1.0, bits) : 0);
  }
}

}  // namespace

void assign_array(const char* operation, const Stream& stream, TypedArray to, TypedArray from) {
  const Array source = spread(operation, from.array, to.array);
  require_distinct_elements(operation, to.array);
  if (to.array.size() == 0) return;

  // The owner of wrapped memory would not find the values in a mirror.
  if (from.borrowed && to.array.storage != nullptr && !to.array.storage->is_wrapped()) {
    move_to_mirror(to, stream, Intent::overwrite);
    return assign_array(operation, host_stream(), to, from);
  }
  if (to.borrowed && from.array.storage != nullptr) {
    move_to_mirror(from, stream, Intent::read);
    return assign_array(operation, host_stream(), to, from);
  }

  // What the stream cannot reach is in host memory, and the host takes that side.
  const Stream reader = reaches(stream, from.kind) ? stream : host_stream();
  const Stream writer = reaches(stream, to.kind) ? stream : host_stream();
  const bool crosses = reader.on_host() != writer.on_host();
  const bool alike = to.type == from.type && same_strides(to.array, source);
  if (alike && to.array.data == source.data) return;
  if (crosses) refuse_capture(stream, "copies between the host and a GPU");
  // Borrowed values are staged even then, so that the caller need not wait for the stream to get to them.
  const bool one_block = alike && is_contiguous(to.array, order_of_copy(to.array)) && !from.borrowed;

  if (overlap(to.array, from.array) || (crosses && !one_block)) {
    Array staged = from.array;
    Block block = scratch_block(reader, crosses ? MemoryKind::pinned : own_memory(reader), staged.byte_count());
    staged.data = block.data();
    set_contiguous_strides(staged, order_of_copy(from.array));
    acquire(from.array, reader, Intent::read);
    copy_strided(reader, pairing_of(staged, from.array), staged.element_size);
    block.users().enter(writer, {0, staged.byte_count()}, false);
    acquire(to.array, writer, Intent::overwrite);
    write_elements(writer, to, spread(operation, staged, to.array), from.type);
  } else {
    acquire(from.array, reader, Intent::read);
    acquire(to.array, writer, Intent::overwrite);
    if (crosses) {
      copy_bytes(stream, MemoryKind::device, to.array.data, source.data, to.array.byte_count());
      if (writer.on_host() || from.array.storage != nullptr) wait_for(stream);
    } else {
      write_elements(writer, to, source, from.type);
    }
  }
  count_crossing(to, from);
}

void assign_number(const char* operation, const Stream& stream, const TypedArray& to, const TypedArray& number) {
  require_distinct_elements(operation, to.array);
  alignas(WideComplex) std::byte given[sizeof(WideComplex)] = {};
  alignas(WideComplex) std::byte element[sizeof(WideComplex)] = {};
  std::memcpy(given, number.array.data, number.array.byte_count());
  with_wide_type(number.type, [&]<class Wide>(Wide value) {
    load_wide(number.type, given, 0, 1, &value);
    if constexpr (!has_parts<Wide>) {
      if (!is_representable(value, to.type, to.array.element_size)) {
        throw RangeError(std::string(operation) + ": " + std::to_string(value) + " does not fit the integers of " +
                         label_and_shape(to.array));
      }
    }
    store_wide(to.type, element, 0, 1, &value);
  });
  if (to.array.size() == 0) return;
  acquire(to.array, stream, Intent::overwrite);
  fill_strided(stream, pairing_of(to.array, to.array), element, to.array.element_size);
}

}  // namespace weft::detail
