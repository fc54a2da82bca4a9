#include <weft/core/detail/storage/handle.hpp>

#include <weft/backends/copy.hpp>
#include <weft/core/detail/dual.hpp>
#include <weft/core/detail/storage/storage.hpp>
#include <weft/core/error.hpp>

#include <algorithm>
#include <cstring>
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

Array lay_out(const char* operation, const std::string& label, const Blueprint& blueprint) {
  Array array{.rank = blueprint.rank, .element_size = blueprint.element_size, .extents = blueprint.extents};
  if (const char* fault = fault_in_extents(array)) throw ShapeError(subject(operation, label, array) + " " + fault);
  set_contiguous_strides(array, blueprint.order);
  return array;
}

Handle Handle::zeroed(const char* operation, const Stream& stream, std::string label, const Blueprint& blueprint) {
  Handle handle = uninitialized(stream, std::move(label), blueprint, operation);
  handle.storage_->start_zeroed(stream);
  return handle;
}

Handle Handle::uninitialized(const Stream& stream, std::string label, const Blueprint& blueprint,
                             const char* operation) {
  Handle handle(blueprint.element_size, blueprint.rank);
  handle.array_ = lay_out(operation, label, blueprint);
  handle.attach(std::make_shared<Storage>(stream, blueprint.kind, std::move(label), handle.array_, blueprint.mirror));
  return handle;
}

Handle Handle::like(const char* operation, const Stream& stream, const Array& model, MemoryKind kind, int element_size,
                    const Dimensions& extents) {
  const Mirror mirror = model.storage != nullptr ? model.storage->mirror() : default_mirror();
  return uninitialized(stream, model.label(), {kind, element_size, model.rank, extents, order_of_copy(model), mirror},
                       operation);
}

Handle Handle::filled(const char* operation, const Stream& stream, std::string label, const Blueprint& blueprint,
                      const std::byte* values) {
  Handle handle = uninitialized(stream, std::move(label), blueprint, operation);
  if (handle.array_.size() == 0) return handle;
  std::memcpy(acquire_on_host(handle.array_, stream, Intent::overwrite), values, handle.array_.byte_count());
  handle.prefetch(stream, Side::device);
  return handle;
}

Handle Handle::around(const char* operation, std::string label, const Array& array, MemoryKind kind, Mirror mirror,
                      std::shared_ptr<const ViewShare> owner) {
  const char* fault = fault_in_extents(array);
  if (fault == nullptr && array.data == nullptr && array.size() > 0) fault = "has a null pointer for its elements";
  if (fault != nullptr) throw ShapeError(subject(operation, label, array) + " " + fault);
  const Span span = span_of(array);
  const Array memory{
      array.data + span.begin, 1, array.element_size, {(span.end - span.begin) / array.element_size}, {1}};
  Handle handle(array.element_size, array.rank);
  handle.attach(std::make_shared<Storage>(kind, std::move(label), memory, mirror, std::move(owner)));
  handle.array_.data = array.data;
  handle.array_.extents = array.extents;
  handle.array_.strides = array.strides;
  return handle;
}

Handle Handle::wrapping(std::string label, const Array& vector, MemoryKind kind, Mirror mirror,
                        std::shared_ptr<const ViewShare> owner) {
  if (vector.size() > 1 && vector.strides[0] != 1) {
    throw ShapeError(subject("weft::Buffer", label, vector) + " has stride " + std::to_string(vector.strides[0]) +
                     ", but only contiguous memory can be wrapped");
  }
  const Array contiguous{vector.data, 1, vector.element_size, vector.extents, {1}};
  return around("weft::Buffer", std::move(label), contiguous, kind, mirror, std::move(owner));
}

void refuse_view_with_gaps(const std::string& label) {
  throw ShapeError("weft::Buffer: the View \"" + label + "\" is strided, but only contiguous memory can be wrapped");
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

void Handle::require_other_owner(const char* operation) const {
  if (storage_.use_count() == 1 && !storage_->has_other_owner()) throw_lost_write(operation, array_);
}

void Handle::require_markable(const char* operation) const {
  if (storage_) detail::require_markable(operation, storage_->dual());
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
      const Index count = count_within(range, extent);
      if (count < 0) refuse(range_text(range));
      part.extents[part.rank] = count;
      part.strides[part.rank++] = array_.strides[axis] * (count > 1 ? range.step : 1);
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

Handle Handle::permute(const Dimensions& axes) const {
  const char* const operation = "weft::Tensor::permute";
  Handle result = *this;
  for (int axis = 0; axis < array_.rank; ++axis) {
    const int source = checked_axis(operation, axes[axis]);
    if (std::count(axes.begin(), axes.begin() + axis, source) > 0) {
      throw RangeError(subject(operation, array_) + " is given axis " + std::to_string(source) + " twice");
    }
    result.array_.extents[axis] = array_.extents[source];
    result.array_.strides[axis] = array_.strides[source];
  }
  return result;
}

Handle Handle::broadcast_to(int rank, const Dimensions& extents) const {
  const char* const operation = "weft::Tensor::broadcast_to";
  require_storage(operation);
  Handle result = *this;
  Array& to = result.array_;
  to.rank = rank;
  to.extents = extents;
  const char* const fault = fault_in_extents(to);
  if (fault == nullptr && broadcast_strides(array_, to)) return result;
  throw ShapeError(subject(operation, array_) + " cannot be broadcast to " + shape_text(to) +
                   (fault != nullptr ? std::string(", which ") + fault : ""));
}

Handle Handle::clone(const Stream& stream, Order order) const {
  if (!storage_) return *this;
  Handle copy = uninitialized(
      stream, label(), {storage_->kind(), array_.element_size, array_.rank, array_.extents, order, storage_->mirror()});
  acquire(array_, stream, Intent::read);
  copy_strided(stream, pairing_of(copy.array_, array_), array_.element_size);
  return copy;
}

Handle Handle::resized(const Stream& stream, MemoryKind kind, Index size) const {
  const char* const operation = "weft::Buffer::resize";
  const Mirror mirror = storage_ ? storage_->mirror() : default_mirror();
  Handle result =
      uninitialized(stream, label(), {kind, array_.element_size, 1, {size}, Order::row_major, mirror}, operation);
  Array kept = array_;
  kept.extents[0] = std::min(size, array_.extents[0]);
  acquire(kept, stream, Intent::read);
  Array start = result.array_;
  start.extents = kept.extents;
  copy_strided(stream, pairing_of(start, kept), array_.element_size);
  zero_bytes(stream, start.data + start.byte_count(), result.array_.byte_count() - start.byte_count());
  return result;
}

void Handle::prefetch(const Stream& stream, Side side) const {
  if (storage_ && array_.size() > 0) storage_->prefetch(stream, Footprint(array_), side);
}

bool Handle::is_current(Side side) const {
  return !storage_ || array_.size() == 0 || storage_->is_current(Footprint(array_), side);
}

void Handle::read_item(const Stream& stream, std::byte* to) const {
  require_storage("weft::Tensor::item");
  storage_->read_element(stream, array_.data, to);
}

}  // namespace weft::detail
