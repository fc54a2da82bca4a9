#include <weft/core/detail/storage/mirror_copy.hpp>

#include <weft/backends/copy.hpp>
#include <weft/backends/event.hpp>
#include <weft/backends/pool.hpp>

#include <algorithm>
#include <cstring>

namespace weft::detail {
namespace {

constexpr std::size_t short_piece_bytes = 2048;
constexpr int short_pieces_sent_alone = 4;
constexpr std::size_t elements_per_parcel = std::size_t{1} << 16;

}  // namespace

void MirrorCopy::add(Interval elements) {
  if (elements.size() * ends_.element_size > short_piece_bytes) return copy(elements);
  if (short_pieces_ < short_pieces_sent_alone) {
    ++short_pieces_;
    return copy(elements);
  }
  for (std::size_t i = elements.begin; i < elements.end; ++i) waiting_.push_back(static_cast<Index>(i));
  if (waiting_.size() >= elements_per_parcel) flush();
}

void MirrorCopy::flush() {
  if (!waiting_.empty() && !copy_packed()) {
    for (const Index i : waiting_) copy({static_cast<std::size_t>(i), static_cast<std::size_t>(i + 1)});
  }
  waiting_.clear();
}

void MirrorCopy::copy(Interval elements) const {
  std::byte* const device = ends_.device + elements.begin * ends_.element_size;
  std::byte* const mirror = ends_.mirror + elements.begin * ends_.element_size;
  const bool up = destination_ == Side::device;
  copy_bytes(stream_, ends_.kind, up ? device : mirror, up ? mirror : device, elements.size() * ends_.element_size);
}

/// False if there is no memory for the parcel, which holds the indices and then the values.
bool MirrorCopy::copy_packed() const {
  const bool on_gpu = ends_.kind == MemoryKind::device;
  const int device = on_gpu ? device_holding(ends_.device) : device_of(stream_);
  const bool in_reach = reaches(stream_, ends_.kind) && device == device_of(stream_);
  if (!in_reach) wait_for(stream_);
  const Stream worker = in_reach ? stream_ : on_gpu ? side_stream(device) : host_stream();
  const std::size_t size = ends_.element_size;
  const Interval bytes{0, waiting_.size() * (sizeof(Index) + size)};
  Block parcel = Block::pooled(host_stream(), memory_shared_with_host(worker), bytes.size());
  if (parcel.data() == nullptr) return false;

  auto* const indices = reinterpret_cast<Index*>(parcel.data());
  auto* const values = reinterpret_cast<std::byte*>(std::copy(waiting_.begin(), waiting_.end(), indices));
  const Listed packed{values, static_cast<Index>(size)};
  const Listed on_device{ends_.device, packed.step, indices};
  const auto in_mirror = [&](std::size_t i) { return ends_.mirror + waiting_[i] * packed.step; };
  parcel.users().enter(worker, bytes, true);
  if (destination_ == Side::device) {
    for (std::size_t i = 0; i < waiting_.size(); ++i) std::memcpy(values + i * size, in_mirror(i), size);
    copy_listed(worker, on_device, packed, std::ssize(waiting_), static_cast<int>(size));
    if (!in_reach) wait_for(worker);
  } else {
    copy_listed(worker, packed, on_device, std::ssize(waiting_), static_cast<int>(size));
    parcel.users().enter(host_stream(), bytes, false);
    for (std::size_t i = 0; i < waiting_.size(); ++i) std::memcpy(in_mirror(i), values + i * size, size);
  }
  return true;
}

}  // namespace weft::detail
