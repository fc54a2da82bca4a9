#include <weft/core/array.hpp>

#include <weft/core/storage.hpp>

namespace weft::detail {
namespace {

/// The bytes of the storage from the array's first element to its last.
Interval bytes_of(const Array& array) {
  const Span span = span_of(array);
  const Index origin = array.data - array.storage->data();
  return {static_cast<std::size_t>(origin + span.begin), static_cast<std::size_t>(origin + span.end)};
}

/// Overwriting an array with gaps must keep what lies in them.
Intent intent_for_span(const Array& array, Intent intent) {
  if (intent != Intent::overwrite) return intent;
  const bool fills_span =
      static_cast<Index>(bytes_of(array).size()) == array.size() * array.element_size && !overlaps_itself(array);
  return fills_span ? Intent::overwrite : Intent::write;
}

}  // namespace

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

std::string shape_text(const Array& array) {
  std::string text = "(";
  for (int axis = 0; axis < array.rank; ++axis) {
    if (axis > 0) text += ", ";
    text += std::to_string(array.extents[axis]);
  }
  return text + (array.rank == 1 ? ",)" : ")");
}

void acquire(const Array& array, const Stream& stream, Intent intent) {
  if (array.storage == nullptr || array.size() == 0) return;
  array.storage->access_on_device(stream, bytes_of(array), intent_for_span(array, intent));
}

std::byte* acquire_on_host(const Array& array, const Stream& stream, Intent intent) {
  if (array.storage == nullptr || array.size() == 0) return nullptr;
  std::byte* const mirror = array.storage->access_on_host(stream, bytes_of(array), intent_for_span(array, intent));
  return mirror + (array.data - array.storage->data());
}

}  // namespace weft::detail
