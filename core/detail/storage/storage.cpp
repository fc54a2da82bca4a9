#include <weft/core/detail/storage/storage.hpp>

#include <weft/backends/copy.hpp>
#include <weft/backends/event.hpp>
#include <weft/core/detail/foreign.hpp>
#include <weft/core/detail/scratch.hpp>
#include <weft/core/detail/storage/mirror_copy.hpp>
#include <weft/core/error.hpp>

#include <algorithm>
#include <cstring>
#include <exception>
#include <limits>
#include <utility>

namespace weft::detail {
namespace {

// Page-locking takes far longer than a small copy, but makes a large one several times faster.
constexpr std::size_t smallest_pinned_mirror = std::size_t{1} << 16;

// Beyond so many runs, copying the short gaps between them is much cheaper than keeping track of each.
constexpr Index most_exact_runs = Index{1} << 16;
constexpr Index short_gap_bytes = 256;

constexpr std::size_t most_settled = 16;

void require_kokkos(const std::string& label) {
  if (Kokkos::is_initialized()) return;
  throw Error("weft: \"" + label + "\" is used before Kokkos::initialize or after Kokkos::finalize");
}

void require_reach(const Stream& stream, MemoryKind kind, const std::string& label) {
  require_kokkos(label);
  if (reaches(stream, kind)) return;
  throw Error("weft: \"" + label + "\" is in " + name_of(kind) + " memory, which " +
              stream.visit([](const auto& exec) { return exec.name(); }) + " cannot reach");
}

[[noreturn]] void throw_out_of_memory(const std::string& what, std::size_t bytes, MemoryKind kind) {
  throw MemoryError("weft: cannot allocate " + std::to_string(bytes) + " bytes of " + name_of(kind) + " memory for " +
                    what);
}

Index& bytes_towards(Side side, Transfers& transfers) {
  return side == Side::host ? transfers.bytes_to_host : transfers.bytes_to_device;
}

}  // namespace

Storage::Storage(const Stream& stream, MemoryKind kind, std::string label, const Array& shape, Mirror mirror)
    : label_(std::move(label)),
      size_(shape.byte_count()),
      element_size_(static_cast<std::size_t>(shape.element_size)),
      kind_(kind),
      separate_(mirror == Mirror::separate || kind == MemoryKind::device) {
  require_reach(stream, kind_, label_);
  if (size_ > 0) refuse_capture(stream, "makes a new array");
  device_ = Block::pooled(stream, kind_, size_);
  data_ = device_.data();
  if (size_ > 0 && data_ == nullptr) throw_out_of_memory('"' + label_ + '"', size_, kind_);
  if (separate_) stale_on_host_.insert(elements_of({0, size_}));
}

Storage::Storage(MemoryKind kind, std::string label, const Array& wrapped, Mirror mirror,
                 std::shared_ptr<const ViewShare> owner)
    : label_(std::move(label)),
      size_(wrapped.byte_count()),
      element_size_(static_cast<std::size_t>(wrapped.element_size)),
      kind_(kind),
      separate_(mirror == Mirror::separate || kind == MemoryKind::device),
      wrapped_(true),
      owner_(std::move(owner)),
      dual_(owner_ ? owner_->dual() : DualLink()),
      data_(wrapped.data) {
  if (separate_) stale_on_host_.insert(elements_of({0, size_}));
}

// The owner of wrapped memory gets it back with everything that was written through the buffer.
Storage::~Storage() {
  if (!wrapped_ || size_ == 0 || !Kokkos::is_initialized()) return;
  try {
    const Footprint whole({data_, 1, 1, {static_cast<Index>(size_)}, {1}, this});
    device_.users().enter(host_stream(), whole.span(), true);
    refresh(host_stream(), whole, Side::device);
  } catch (const std::exception&) {
    return;  // The device has faulted, which the owner's next call to it reports.
  }
}

void Storage::start_zeroed(const Stream& stream) {
  zero_bytes(stream, data_, size_);
  stale_on_host_ = {};
}

bool Storage::has_other_owner() const { return wrapped_ && !(owner_ && owner_->is_last()); }

Transfers Storage::transfers() const {
  const std::scoped_lock lock(mutex_);
  return transfers_;
}

std::optional<std::uint64_t> Storage::version() const {
  const std::scoped_lock lock(mutex_);
  return separate_ && !wrapped_ && replayed_.empty() ? std::optional(writes_) : std::nullopt;
}

void Storage::watch(Interval bytes, std::weak_ptr<std::atomic<bool>> alarm) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(watches_, [](const Watch& watch) { return watch.alarm.expired(); });
  watches_.push_back({bytes, std::move(alarm)});
  watched_ = true;
}

void Storage::note_write(Interval bytes) {
  ++writes_;
  for (const Watch& watch : watches_) {
    if (const auto alarm = watch.alarm.lock(); alarm && watch.bytes.meets(bytes)) *alarm = true;
  }
}

void Storage::note_capture(const Stream& stream, Interval bytes, bool writes) {
  const auto graph = graph_of(stream);
  if (!graph) return;
  device_.users().repeat(stream, graph);
  if (!writes || !separate_) return;
  follow_replays();
  if (replayed_.empty() || replayed_.back().graph.lock() != graph) replayed_.push_back({bytes, graph});
  replayed_.back().bytes = replayed_.back().bytes.hull(bytes);
}

/// A graph may have been replayed since the last look. What the host has written in that time is taken to be newer.
void Storage::follow_replays() {
  std::erase_if(replayed_, [&](const Replayed& replayed) {
    const bool has_ended = replayed.graph.expired();
    const Interval all = elements_of(replayed.bytes);
    ++writes_;
    for (std::size_t from = all.begin; from < all.end;) {
      const Interval newer = stale_on_device_.first_run({from, all.end});
      stale_on_host_.insert({from, newer.empty() ? all.end : newer.begin});
      from = newer.empty() ? all.end : newer.end;
    }
    return has_ended;
  });
}

/// For a use of the device's bytes that the host will wait for.
void Storage::enter_for_host(const Stream& stream, Interval bytes, bool writes) {
  if (const Stream* captured = device_.users().captured_before(bytes, writes))
    refuse_capture(*captured, "waits for a value");
  device_.users().enter(stream, bytes, writes);
}

void Storage::sync_dual(const Stream& stream, bool writes) {
  if (is_stale(dual_)) enter_for_host(host_stream(), {0, size_}, true);
  acquire_dual(dual_, stream, writes);
}

void Storage::count_transfer(Side destination, std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  bytes_towards(destination, transfers_) += static_cast<Index>(bytes);
}

void Storage::access_on_device(const Stream& stream, const Footprint& footprint, Intent intent) {
  require_reach(stream, kind_, label_);
  if (!stream.on_host() && !device_.is_near(stream)) {
    throw Error("weft: \"" + label_ + "\" is on GPU " + std::to_string(device_holding(data_)) +
                ", but the instance is on GPU " + std::to_string(device_of(stream)) +
                "; pass an instance of its own GPU");
  }
  const bool writes = intent != Intent::read;
  const std::scoped_lock lock(mutex_);
  sync_dual(stream, writes);
  if (writes) note_write(footprint.span());
  if (separate_ && !is_settled(footprint, writes)) {
    const Footprint part = tracked(footprint);
    if (intent != Intent::overwrite || part.padded()) refresh(stream, part, Side::device);
    if (writes) claim(part, Side::device);
    if (part.run_count() > 1 && footprint.is_grid()) {
      if (settled_.size() == most_settled) settled_.erase(settled_.begin());
      settled_.push_back({footprint, writes});
    }
  }
  device_.users().enter(stream, footprint.span(), writes);
  note_capture(stream, footprint.span(), writes);
}

std::byte* Storage::access_on_host(const Stream& stream, const Footprint& footprint, Intent intent) {
  require_kokkos(label_);
  const bool writes = intent != Intent::read;
  const std::scoped_lock lock(mutex_);
  sync_dual(stream, writes);
  if (writes) note_write(footprint.span());
  if (!separate_) {
    enter_for_host(host_stream(), footprint.span(), writes);
    return data_;
  }

  make_mirror(false);
  settled_.clear();
  follow_replays();
  const Footprint part = tracked(footprint);
  if (intent != Intent::overwrite || part.padded()) refresh(stream, part, Side::host);
  mirror_.users().enter(host_stream(), part.span(), writes);
  if (writes) claim(part, Side::host);
  return mirror_.data();
}

void Storage::prefetch(const Stream& stream, const Footprint& footprint, Side side) {
  require_reach(stream, kind_, label_);
  const std::scoped_lock lock(mutex_);
  if (side == Side::device) sync_dual(stream, false);
  if (!separate_ || (wrapped_ && side == Side::host)) return;
  if (side == Side::host) {
    make_mirror(true);  // A copy to pageable memory would block.
    settled_.clear();
    follow_replays();
  }
  refresh(stream, tracked(footprint), side);
}

bool Storage::is_current(const Footprint& footprint, Side side) const {
  const std::scoped_lock lock(mutex_);
  if (is_stale(dual_) || (side == Side::host && !replayed_.empty())) return false;
  const ElementSet& stale = side == Side::host ? stale_on_host_ : stale_on_device_;
  if (!stale.meets(elements_of(footprint.span()))) return true;
  bool current = !stale.contains(elements_of(footprint.span()));
  if (current) footprint.for_each_run([&](Interval run) { current = current && !stale.meets(elements_of(run)); });
  return current;
}

void Storage::read_element(const Stream& stream, const std::byte* element, std::byte* to) {
  require_kokkos(label_);
  const auto offset = static_cast<std::size_t>(element - data_);
  const Interval bytes{offset, offset + element_size_};
  const std::scoped_lock lock(mutex_);
  sync_dual(stream, false);
  follow_replays();
  if (!separate_) {
    enter_for_host(host_stream(), bytes, false);
    std::memcpy(to, element, element_size_);
  } else if (stale_on_host_.meets(elements_of(bytes))) {
    refuse_capture(stream, "waits for a value");
    enter_for_host(stream, bytes, false);
    copy_bytes(stream, kind_, to, element, element_size_);
    wait_for(stream);
    transfers_.bytes_to_host += static_cast<Index>(element_size_);
  } else if (mirror_.data() != nullptr) {
    mirror_.users().enter(host_stream(), bytes, false);
    std::memcpy(to, mirror_.data() + offset, element_size_);
  } else {
    std::memset(to, 0, element_size_);
  }
}

Interval Storage::elements_of(Interval bytes) const {
  return {bytes.begin / element_size_, (bytes.end + element_size_ - 1) / element_size_};
}

/// The footprint as the sets record it. The gaps in wrapped memory may be in their owner's use, and are never copied.
Footprint Storage::tracked(const Footprint& footprint) const {
  if (wrapped_) return footprint;
  const bool host_takes_part = mirror_.data() != nullptr;
  return footprint.coarsened(most_exact_runs, host_takes_part ? short_gap_bytes : std::numeric_limits<Index>::max());
}

bool Storage::is_settled(const Footprint& footprint, bool writes) const {
  const Interval span = elements_of(footprint.span());
  if (writes ? stale_on_host_.contains(span) : !stale_on_device_.meets(span)) return true;
  return std::any_of(settled_.begin(), settled_.end(), [&](const Settled& settled) {
    return (settled.written || !writes) && settled.footprint.same_grid(footprint);
  });
}

void Storage::make_mirror(bool always_pinned) {
  if (mirror_.data() != nullptr) return;
  if (kind_ == MemoryKind::device && (always_pinned || size_ >= smallest_pinned_mirror)) {
    mirror_ = Block::pooled(host_stream(), MemoryKind::pinned, size_);
  }
  if (mirror_.data() == nullptr) mirror_ = Block::pooled(host_stream(), MemoryKind::host, size_);
  if (mirror_.data() == nullptr) throw_out_of_memory("the mirror of \"" + label_ + '"', size_, MemoryKind::host);
  if (!stale_on_host_.contains(elements_of({0, size_}))) zero_bytes(host_stream(), mirror_.data(), size_);
}

/// Queues the copies of what is stale on `side`.
void Storage::refresh(const Stream& stream, const Footprint& footprint, Side side) {
  ElementSet& stale = stale_on(side);
  const Interval first = stale.first_run(elements_of(footprint.span()));
  if (first.empty()) return;

  const Interval bytes{std::max(first.begin * element_size_, footprint.span().begin), footprint.span().end};
  bool started = false;
  MirrorCopy copy(stream, {kind_, data_, mirror_.data(), element_size_}, side);
  footprint.for_each_run([&](Interval run) {
    const Interval elements = elements_of(run);
    for (Interval piece = stale.first_run(elements); !piece.empty();
         piece = stale.first_run({piece.end, elements.end})) {
      if (!std::exchange(started, true)) {
        refuse_capture(stream, "copies to or from a mirror");
        if (side == Side::device) sync_dual(stream, true);
        side == Side::host ? enter_for_host(stream, bytes, false) : device_.users().enter_among(stream, bytes);
        mirror_.users().enter(stream, bytes, side == Side::host);
      }
      copy.add(piece);
      bytes_towards(side, transfers_) += static_cast<Index>(piece.size() * element_size_);
      if (wrapped_) stale_on_host_.insert(piece);
      if (!wrapped_ || side == Side::device) stale.erase(piece);
    }
  });
  copy.flush();
  // Closed at once, so that the host waits for the copies and not for the kernels that follow them.
  mirror_.users().close();
}

/// Records that only `side` has the footprint's newest contents.
void Storage::claim(const Footprint& footprint, Side side) {
  ElementSet& stale_here = stale_on(side);
  ElementSet& stale_there = stale_on(side == Side::host ? Side::device : Side::host);
  if (stale_there.contains(elements_of(footprint.span()))) return;
  footprint.for_each_run([&](Interval run) {
    stale_there.insert(elements_of(run));
    stale_here.erase(elements_of(run));
  });
}

}  // namespace weft::detail
