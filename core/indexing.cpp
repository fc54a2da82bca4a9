#include <weft/core/indexing.hpp>

#include <weft/backends/copy.hpp>
#include <weft/backends/parallel.hpp>
#include <weft/core/detail/host_vector.hpp>
#include <weft/core/detail/reduced.hpp>
#include <weft/core/detail/scratch.hpp>
#include <weft/core/detail/storage/storage.hpp>
#include <weft/core/error.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

namespace weft::detail {

using IndexBounds = Kokkos::MinMaxScalar<Index>;

struct WidenBounds {
  const Index* indices;

  KOKKOS_FUNCTION void operator()(Index i, IndexBounds& bounds) const {
    if (indices[i] < bounds.min_val) bounds.min_val = indices[i];
    if (indices[i] > bounds.max_val) bounds.max_val = indices[i];
  }
};

/// Of the positions in a list that hold one index, marks all but the last, so that the order of writes cannot matter.
/// They meet in a hash table, each slot of which keeps 1 more than the last position seen with its index.
struct MarkRepeats {
  const Index* indices;
  Index* targets;  // Starts as a copy of the indices.
  Index* slots;    // Starts zeroed.
  int slot_bits;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const std::uint64_t hash = static_cast<std::uint64_t>(indices[i]) * 0x9E3779B97F4A7C15U;
    for (std::uint64_t slot = hash >> (64 - slot_bits);; slot = (slot + 1) & ((std::uint64_t{1} << slot_bits) - 1)) {
      const Index holder = Kokkos::atomic_compare_exchange(slots + slot, Index{0}, i + 1) - 1;
      if (holder < 0) return;
      if (indices[holder] != indices[i]) continue;
      const Index rival = Kokkos::atomic_fetch_max(slots + slot, i + 1) - 1;
      targets[rival < i ? rival : i] = -1;
      return;
    }
  }
};

namespace {

TypedArray vector_at(std::byte* data, Index size, int element_size, ElementType type, MemoryKind kind) {
  return {{data, 1, element_size, {size}, {1}}, type, kind};
}

/// A list of indices into `x`, checked and copied to where kernels on the stream can read it.
class CheckedIndices {
 public:
  CheckedIndices(const char* operation, const Stream& stream, const Array& x, const TypedArray& list)
      : stream_(stream), x_(x), size_(list.array.size()), memory_(stream, bytes()) {
    if (size_ == 0) return;
    refuse_capture(stream, "waits to check its indices");
    const TypedArray copy = vector_at(memory_.data(), size_, sizeof(Index), ElementType::int64, own_memory(stream));
    if (list.kind == MemoryKind::host) {
      acquire(list.array, host_stream(), Intent::read);
      TypedArray unowned = list;
      unowned.array.storage = nullptr;
      on_host_ = host_vector<Index>(operation, size_);
      assign_array(operation, host_stream(), typed(on_host_), unowned);
      const auto [least, most] = std::minmax_element(on_host_.begin(), on_host_.end());
      bounds_.min_val = *least;
      bounds_.max_val = *most;
      assign_array(operation, stream, copy, typed(on_host_));
    } else {
      assign_array(operation, stream, copy, list);
      bounds_ = reduced<Kokkos::MinMax, Index>("weft::check_indices", stream, size_, WidenBounds{data()});
    }
    if (bounds_.min_val >= 0 && bounds_.max_val < x.extents[0]) return;
    const Index bad = bounds_.min_val < 0 ? bounds_.min_val : bounds_.max_val;
    throw RangeError(
        std::string(operation) + ": " + label_and_shape(x) + " has no index " +
        (list.type == ElementType::uint64 ? std::to_string(static_cast<std::uint64_t>(bad)) : std::to_string(bad)));
  }

  Index size() const { return size_; }
  std::size_t bytes() const { return static_cast<std::size_t>(size_) * sizeof(Index); }
  const Index* data() const { return reinterpret_cast<const Index*>(memory_.data()); }

  /// Readies the listed elements if the host knows them, and otherwise all from the least to the most.
  void acquire_elements(bool writes) const {
    if (x_.storage == nullptr) return acquire(x_, stream_, writes ? Intent::write : Intent::read);
    if (!on_host_.empty()) {
      return x_.storage->access_on_device(stream_, Footprint(x_, on_host_), writes ? Intent::overwrite : Intent::read);
    }
    Array part = x_;
    part.data += bounds_.min_val * x_.strides[0] * x_.element_size;
    part.extents[0] = bounds_.max_val - bounds_.min_val + 1;
    acquire(part, stream_, writes ? Intent::write : Intent::read);
  }

 private:
  const Stream& stream_;
  const Array& x_;
  Index size_;
  Scratch memory_;
  std::vector<Index> on_host_;
  IndexBounds bounds_{};
};

}  // namespace

void take_elements(const Stream& stream, const Array& result, const Array& x, const TypedArray& indices) {
  const CheckedIndices list("weft::take", stream, x, indices);
  if (list.size() == 0) return;
  list.acquire_elements(false);
  copy_listed(stream, {result.data, x.element_size}, {x.data, x.strides[0] * x.element_size, list.data()}, list.size(),
              x.element_size);
}

void put_elements(const Stream& stream, const TypedArray& x, const TypedArray& indices, const TypedArray& values,
                  bool is_number) {
  const char* const operation = "weft::put";
  const int element_size = x.array.element_size;
  require_distinct_elements(operation, x.array);
  const CheckedIndices list(operation, stream, x.array, indices);
  Array shape = indices.array;
  if (!broadcast_strides(values.array, shape)) {
    throw ShapeError(std::string(operation) + ": cannot broadcast the values " + label_and_shape(values.array) +
                     " to the indices " + label_and_shape(indices.array));
  }
  if (list.size() == 0) return;

  const Scratch packed(stream, static_cast<std::size_t>(list.size() * element_size));
  const TypedArray copy = vector_at(packed.data(), list.size(), element_size, x.type, own_memory(stream));
  is_number ? assign_number(operation, stream, copy, values) : assign_array(operation, stream, copy, values);

  const int slot_bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(list.size()))) + 1;
  const Scratch slots(stream, sizeof(Index) << slot_bits);
  const Scratch memory(stream, list.bytes());
  auto* const targets = reinterpret_cast<Index*>(memory.data());
  zero_bytes(stream, slots.data(), sizeof(Index) << slot_bits);
  copy_bytes(stream, own_memory(stream), memory.data(), reinterpret_cast<const std::byte*>(list.data()), list.bytes());
  for_each_index("weft::mark_repeats", stream, list.size(),
                 MarkRepeats{list.data(), targets, reinterpret_cast<Index*>(slots.data()), slot_bits});

  list.acquire_elements(true);
  copy_listed(stream, {x.array.data, x.array.strides[0] * element_size, targets}, {packed.data(), element_size},
              list.size(), element_size);
}

}  // namespace weft::detail
