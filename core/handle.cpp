#include <weft/core/handle.hpp>

#include <weft/backends/copy.hpp>
#include <weft/core/error.hpp>
#include <weft/core/storage.hpp>

#include <algorithm>
#include <limits>

namespace weft::detail {
namespace {

/// The start of a message, such as `weft::Tensor::slice: "X" of shape (3, 4)`.
std::string subject(const char* operation, const std::string& label, const Array& array) {
  return std::string(operation) + ": \"" + label + "\" of shape " + shape_text(array);
}
std::string subject(const char* operation, const Array& array) { return subject(operation, array.label(), array); }

/// Why no array can have these extents, or null. An extent of 0 excuses no overflow, as the strides must fit too.
const char* fault_in_extents(const Array& array) {
  Index room = std::numeric_limits<Index>::max() / array.element_size;
  for (int axis = 0; axis < array.rank; ++axis) {
    if (array.extents[axis] < 0) return "has a negative extent";
    room /= std::max<Index>(array.extents[axis], 1);
  }
  return room == 0 ? "has more bytes than 64 bits can count" : nullptr;
}

void set_contiguous_strides(Array& array, Order order) {
  Index stride = 1;
  for (int i = 0; i < array.rank; ++i) {
    const int axis = order == Order::column_major ? i : array.rank - 1 - i;
    array.strides[axis] = stride;
    stride *= std::max<Index>(array.extents[axis], 1);
  }
}

Array lay_out(const char* operation, const std::string& label, const Blueprint& blueprint) {
  Array array{.rank = blueprint.rank, .element_size = blueprint.element_size, .extents = blueprint.extents};
  if (const char* fault = fault_in_extents(array)) throw ShapeError(subject(operation, label, array) + " " + fault);
  set_contiguous_strides(array, blueprint.order);
  return array;
}

std::size_t byte_count(const Array& array) { return static_cast<std::size_t>(array.size() * array.element_size); }

/// Gives `to` strides that visit the elements of `from` in the same row-major order, if there are any such.
/// Both have the same size, which is not 0.
bool find_strides(const Array& from, Array& to) {
  int source = from.rank - 1;
  Index run = 1;  // The elements left in the present run of evenly spaced ones.
  Index stride = 1;
  for (int axis = to.rank - 1; axis >= 0; --axis) {
    for (; run % to.extents[axis] != 0; --source) {
      if (from.extents[source] == 1) continue;
      if (run == 1) stride = from.strides[source];
      if (from.strides[source] != stride * run) return false;
      run *= from.extents[source];
    }
    to.strides[axis] = stride;
    stride *= to.extents[axis];
    run /= to.extents[axis];
  }
  return true;
}

}  // namespace

Handle Handle::zeroed(const char* operation, const Stream& stream, std::string label, const Blueprint& blueprint) {
  Handle handle(blueprint.element_size, blueprint.rank);
  handle.array_ = lay_out(operation, label, blueprint);
  handle.attach(std::make_shared<Storage>(stream, blueprint.kind, std::move(label), byte_count(handle.array_),
                                          blueprint.mirror, Storage::Start::zeroed));
  return handle;
}

Handle Handle::uninitialized(const Stream& stream, std::string label, const Blueprint& blueprint) {
  Handle handle(blueprint.element_size, blueprint.rank);
  handle.array_ = lay_out("weft::Tensor", label, blueprint);
  handle.attach(std::make_shared<Storage>(stream, blueprint.kind, std::move(label), byte_count(handle.array_),
                                          blueprint.mirror, Storage::Start::pooled));
  return handle;
}

void Handle::attach(std::shared_ptr<Storage> storage) {
  storage_ = std::move(storage);
  array_.storage = storage_.get();
  array_.data = storage_->data();
}

std::string Handle::label() const { return storage_ ? storage_->label() : std::string(); }

Transfers Handle::transfers() const { return storage_ ? storage_->transfers() : Transfers{}; }

int Handle::checked_axis(const char* operation, Index axis) const {
  if (axis >= 0 && axis < array_.rank) return static_cast<int>(axis);
  throw RangeError(subject(operation, array_) + " has no axis " + std::to_string(axis));
}

void Handle::require_contiguous(const char* operation, Order order) const {
  if (is_contiguous(array_, order)) return;
  throw ShapeError(subject(operation, array_) + " has strides " +
                   shape_text({.rank = array_.rank, .extents = array_.strides}) + ", which are not those of " +
                   (order == Order::row_major ? "LayoutRight" : "LayoutLeft"));
}

void Handle::require_storage(const char* operation) const {
  if (storage_ || array_.size() == 0) return;
  throw Error(std::string(operation) + ": the tensor of rank 0 has no storage: construct it with a label");
}

Handle Handle::transposed() const {
  Handle result = *this;
  for (int axis = 0; axis < array_.rank; ++axis) {
    result.array_.extents[axis] = array_.extents[array_.rank - 1 - axis];
    result.array_.strides[axis] = array_.strides[array_.rank - 1 - axis];
  }
  return result;
}

Handle Handle::slice(const char* operation, std::initializer_list<Selection> selections) const {
  Handle result = *this;
  Array& part = result.array_;
  part.rank = 0;
  part.extents = part.strides = {};
  Index offset = 0;
  int axis = 0;
  for (const Selection& selection : selections) {
    const Index extent = array_.extents[axis];
    const Range range = selection.kind == Selection::Kind::whole ? Range{0, extent} : selection.range;
    const auto refuse = [&](const std::string& what) {
      throw RangeError(subject(operation, array_) + " has no " + what + " on axis " + std::to_string(axis));
    };
    if (selection.kind == Selection::Kind::index) {
      if (range.begin < 0 || range.begin >= extent) refuse("index " + std::to_string(range.begin));
    } else {
      if (range.begin < 0 || range.begin > range.end || range.end > extent) {
        refuse("range [" + std::to_string(range.begin) + ", " + std::to_string(range.end) + ")");
      }
      part.extents[part.rank] = range.end - range.begin;
      part.strides[part.rank++] = array_.strides[axis];
    }
    offset += range.begin * array_.strides[axis++];
  }
  if (part.size() > 0) part.data += offset * part.element_size;
  return result;
}

Handle Handle::reshape(int rank, const Dimensions& extents) const {
  const char* const operation = "weft::Tensor::reshape";
  require_storage(operation);
  Handle result = *this;
  Array& to = result.array_;
  to.rank = rank;
  to.extents = extents;
  to.strides = {};
  const auto refuse = [&](const std::string& reason) {
    throw ShapeError(subject(operation, array_) + " cannot become " + shape_text(to) + reason);
  };
  if (const char* fault = fault_in_extents(to)) refuse(std::string(", which ") + fault);
  if (to.size() != array_.size()) refuse(", which has another number of elements");
  if (to.size() == 0) {
    set_contiguous_strides(to, Order::row_major);
  } else if (!find_strides(array_, to)) {
    refuse(" without a copy");
  }
  return result;
}

Handle Handle::clone(const Stream& stream) const {
  if (!storage_) return *this;
  const bool by_columns = is_contiguous(array_, Order::column_major) && !is_contiguous(array_, Order::row_major);
  const Order order = by_columns ? Order::column_major : Order::row_major;
  Handle copy = uninitialized(
      stream, label(), {storage_->kind(), array_.element_size, array_.rank, array_.extents, order, storage_->mirror()});
  acquire(array_, stream, Intent::read);
  if (is_contiguous(array_, order)) {
    copy_bytes(stream, storage_->kind(), copy.array_.data, array_.data, byte_count(array_));
  } else {
    pack_elements(stream, copy.array_.data, array_.data, array_.element_size, array_.rank, array_.extents,
                  array_.strides);
  }
  return copy;
}

void Handle::read_item(const Stream& stream, std::byte* to) const {
  require_storage("weft::Tensor::item");
  const auto begin = static_cast<std::size_t>(array_.data - storage_->data());
  storage_->read_element(stream, {begin, begin + static_cast<std::size_t>(array_.element_size)}, to);
}

}  // namespace weft::detail
