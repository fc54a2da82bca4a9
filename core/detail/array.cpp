#include <weft/core/detail/array.hpp>

#include <weft/core/detail/dual.hpp>
#include <weft/core/detail/storage/storage.hpp>
#include <weft/core/error.hpp>

#include <algorithm>

namespace weft::detail {

std::string Array::label() const {
  const std::string text = storage != nullptr ? storage->label() : view_label.text();
  return text.empty() ? "unlabelled" : text;
}

Span span_of(const Array& array) {
  if (array.size() == 0) return {0, 0};
  Span span{0, array.element_size};
  for (int axis = 0; axis < array.rank; ++axis) {
    const Index reach = (array.extents[axis] - 1) * array.strides[axis] * array.element_size;
    (reach < 0 ? span.begin : span.end) += reach;
  }
  return span;
}

bool is_contiguous(const Array& array, Order order) {
  if (array.size() == 0) return true;
  Index expected = 1;
  for (int i = 0; i < array.rank; ++i) {
    const int axis = order == Order::column_major ? i : array.rank - 1 - i;
    if (array.extents[axis] != 1 && array.strides[axis] != expected) return false;
    expected *= array.extents[axis];
  }
  return true;
}

void set_contiguous_strides(Array& array, Order order) {
  Index stride = 1;
  for (int i = 0; i < array.rank; ++i) {
    const int axis = order == Order::column_major ? i : array.rank - 1 - i;
    array.strides[axis] = stride;
    stride *= std::max<Index>(array.extents[axis], 1);
  }
}

Order order_of_copy(const Array& array) {
  const bool by_columns = is_contiguous(array, Order::column_major) && !is_contiguous(array, Order::row_major);
  return by_columns ? Order::column_major : Order::row_major;
}

bool broadcast_strides(const Array& from, Array& to) {
  to.strides = {};
  for (int axis = 0; axis < from.rank; ++axis) {
    if (from.extents[axis] == 1) continue;
    const int target = axis + to.rank - from.rank;
    if (target < 0 || to.extents[target] != from.extents[axis]) return false;
    to.strides[target] = from.strides[axis];
  }
  return true;
}

Pairing pairing_of(const Array& to, const Array& from) {
  Pairing pairing{to.data, from.data, to.rank, to.extents, {}, {}};
  for (int axis = 0; axis < to.rank; ++axis) {
    if (to.extents[axis] == 1) continue;
    pairing.to_steps[axis] = to.strides[axis] * to.element_size;
    pairing.from_steps[axis] = from.strides[axis] * from.element_size;
  }
  return pairing;
}

std::string label_and_shape(const Array& array) { return '"' + array.label() + "\" of shape " + shape_text(array); }

void require_distinct_elements(const char* operation, const Array& array) {
  if (!overlaps_itself(array)) return;
  throw OverlapError(std::string(operation) + ": " + label_and_shape(array) + " has elements that share memory");
}

std::string shape_text(const Array& array) {
  std::string text = "(";
  for (int axis = 0; axis < array.rank; ++axis) {
    if (axis > 0) text += ", ";
    text += std::to_string(array.extents[axis]);
  }
  return text + (array.rank == 1 ? ",)" : ")");
}

void throw_lost_write(const char* operation, const Array& array) {
  throw Error(std::string(operation) + ": " + label_and_shape(array) +
              " is a temporary with elements of its own, so what is written to it would be lost. To write a part of an "
              "array, take it with slice, as in X.slice(weft::all, weft::Range{0, 1}); to write this one, name it");
}

void acquire(const Array& array, const Stream& stream, Intent intent) {
  if (array.dual && array.size() > 0) acquire_dual(array.dual, stream, intent != Intent::read);
  if (array.storage == nullptr || array.size() == 0) return;
  const bool unseen = intent == Intent::read || !array.storage->is_watched();
  if (unseen && stream.on_host() && array.storage->is_plain_host_memory() && Kokkos::is_initialized()) return;
  array.storage->access_on_device(stream, Footprint(array), intent);
}

std::byte* acquire_on_host(const Array& array, const Stream& stream, Intent intent) {
  if (array.storage == nullptr || array.size() == 0) return nullptr;
  std::byte* const mirror = array.storage->access_on_host(stream, Footprint(array), intent);
  return mirror + (array.data - array.storage->data());
}

}  // namespace weft::detail
