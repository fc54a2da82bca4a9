#include <weft/io/detail/files/host_elements.hpp>

#include <weft/backends/event.hpp>
#include <weft/core/conversion.hpp>
#include <weft/core/error.hpp>

#include <algorithm>

namespace weft::detail {

HostElements::HostElements(const char* operation, const Stream& stream, const TypedArray& from, bool any_order)
    : array_(from.array), type_(from.type == ElementType::bfloat16 ? ElementType::float32 : from.type) {
  const Order order = any_order ? order_of_copy(array_) : Order::row_major;
  const bool in_place = type_ == from.type && is_contiguous(array_, order);
  if (in_place && array_.storage != nullptr) {
    array_.data = acquire_on_host(from.array, stream, Intent::read);
  } else if (in_place && from.kind != MemoryKind::device) {
    acquire(from.array, stream, Intent::read);
    wait_for(stream);
  } else {
    TypedArray source = from;
    for (Dimensions* axes : {&source.array.extents, &source.array.strides}) {
      if (order == Order::column_major) std::reverse(axes->begin(), axes->begin() + array_.rank);
    }
    if (type_ != from.type) array_.element_size = sizeof(float);
    copy_ = Allocation(MemoryKind::host, operation, array_.byte_count());
    if (copy_.size() < array_.byte_count())
      throw MemoryError(std::string(operation) + ": a copy of " + label_and_shape(from.array) +
                        " does not fit in the host's memory");
    array_.data = copy_.data();
    read_into(operation, stream, source, array_.data, type_, array_.element_size);
  }
  array_.storage = nullptr;
  array_.dual = {};
  set_contiguous_strides(array_, order);
}

}  // namespace weft::detail
