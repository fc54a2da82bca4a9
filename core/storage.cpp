#include <weft/core/storage.hpp>

#include <weft/backends/copy.hpp>
#include <weft/backends/event.hpp>
#include <weft/core/error.hpp>

#include <cstring>
#include <utility>
#include <vector>

namespace weft::detail {
namespace {

// Page-locking takes far longer than a small copy, but makes a large one several times faster.
constexpr std::size_t smallest_pinned_mirror = std::size_t{1} << 20;

Stream host_stream() { return Kokkos::DefaultHostExecutionSpace(); }

void require_kokkos(const std::string& label) {
  if (Kokkos::is_initialized()) return;
  throw Error("weft: \"" + label + "\" is used before Kokkos::initialize or after Kokkos::finalize");
}

void require_reach(const Stream& stream, MemoryKind kind, const std::string& label) {
  if (reaches(stream, kind)) return;
  throw Error("weft: \"" + label + "\" is in " + name_of(kind) + " memory, which " +
              stream.visit([](const auto& exec) { return exec.name(); }) + " cannot reach");
}

[[noreturn]] void throw_out_of_memory(const std::string& what, std::size_t bytes, MemoryKind kind) {
  throw MemoryError("weft: cannot allocate " + std::to_string(bytes) + " bytes of " + name_of(kind) + " memory for " +
                    what);
}

}  // namespace

Storage::Storage(const Stream& stream, MemoryKind kind, std::string label, std::size_t bytes, Mirror mirror,
                 Start start)
    : label_(std::move(label)),
      size_(bytes),
      kind_(kind),
      separate_(mirror == Mirror::separate || kind == MemoryKind::device) {
  require_kokkos(label_);
  require_reach(stream, kind_, label_);
  device_ = start == Start::pooled ? Block::pooled(stream, kind_, size_)
                                   : Block::dedicated(kind_, "weft::storage::" + label_, size_);
  if (size_ > 0 && data() == nullptr) throw_out_of_memory('"' + label_ + '"', size_, kind_);

  if (start == Start::zeroed) {
    device_.users().enter(stream, {0, size_}, true);
    zero_bytes(stream, data(), size_);
  } else if (separate_) {
    stale_on_host_.insert({0, size_});
  }
}

Storage::~Storage() { mirror_.users().wait_for_closed(); }

Transfers Storage::transfers() const {
  const std::scoped_lock lock(mutex_);
  return transfers_;
}

void Storage::access_on_device(const Stream& stream, Interval bytes, Intent intent) {
  require_kokkos(label_);
  require_reach(stream, kind_, label_);
  const std::scoped_lock lock(mutex_);
  if (intent != Intent::overwrite) upload(stream, bytes);
  device_.users().enter(stream, bytes, intent != Intent::read);
  if (separate_ && intent != Intent::read) {
    stale_on_device_.erase(bytes);
    stale_on_host_.insert(bytes);
  }
}

std::byte* Storage::access_on_host(const Stream& stream, Interval bytes, Intent intent) {
  require_kokkos(label_);
  const std::scoped_lock lock(mutex_);
  if (!separate_) {
    device_.users().enter(host_stream(), bytes, intent != Intent::read);
    return data();
  }

  if (mirror_.data() == nullptr) make_mirror();
  if (intent != Intent::overwrite) {
    for (const Interval piece : stale_on_host_.within(bytes)) download(stream, piece, mirror_.data() + piece.begin);
  }
  if (intent != Intent::read) {
    mirror_.users().enter(host_stream(), bytes, true);
    stale_on_device_.insert(bytes);
  }
  stale_on_host_.erase(bytes);
  return mirror_.data();
}

void Storage::read_element(const Stream& stream, Interval bytes, std::byte* to) {
  require_kokkos(label_);
  const std::scoped_lock lock(mutex_);
  if (!separate_) {
    device_.users().enter(host_stream(), bytes, false);
    std::memcpy(to, data() + bytes.begin, bytes.size());
  } else if (stale_on_host_.contains(bytes)) {
    download(stream, bytes, to);
  } else if (mirror_.data() != nullptr) {
    std::memcpy(to, mirror_.data() + bytes.begin, bytes.size());
  } else {
    std::memset(to, 0, bytes.size());
  }
}

void Storage::make_mirror() {
  const std::string label = "weft::mirror::" + label_;
  if (kind_ == MemoryKind::device && size_ >= smallest_pinned_mirror) {
    mirror_ = Block::dedicated(MemoryKind::pinned, label, size_);
  }
  if (mirror_.data() == nullptr) mirror_ = Block::dedicated(MemoryKind::host, label, size_);
  if (mirror_.data() == nullptr) throw_out_of_memory("the mirror of \"" + label_ + '"', size_, MemoryKind::host);
  if (!stale_on_host_.contains({0, size_})) zero_bytes(host_stream(), mirror_.data(), size_);
}

void Storage::upload(const Stream& stream, Interval bytes) {
  const std::vector<Interval> pieces = stale_on_device_.within(bytes);
  if (pieces.empty()) return;
  const Interval hull = pieces.front().hull(pieces.back());
  for (const Interval piece : pieces) {
    device_.users().enter(stream, piece, true);
    copy_bytes(stream, kind_, data() + piece.begin, mirror_.data() + piece.begin, piece.size());
    transfers_.bytes_to_device += static_cast<Index>(piece.size());
  }
  // Closed at once, so that the host's next write waits for the copies and not for the kernels that follow them.
  mirror_.users().enter(stream, hull, false);
  mirror_.users().close();
  stale_on_device_.erase(hull);
}

void Storage::download(const Stream& stream, Interval bytes, std::byte* to) {
  device_.users().enter(stream, bytes, false);
  copy_bytes(stream, kind_, to, data() + bytes.begin, bytes.size());
  wait_for(stream);
  transfers_.bytes_to_host += static_cast<Index>(bytes.size());
}

}  // namespace weft::detail
