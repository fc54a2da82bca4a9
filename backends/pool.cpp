#include <weft/backends/pool.hpp>

#include <algorithm>
#include <bit>
#include <exception>
#include <iterator>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace weft::detail {
namespace {

constexpr MemoryKind every_kind[] = {MemoryKind::host, MemoryKind::pinned, MemoryKind::shared, MemoryKind::device};

/// Rounds up a little, so that similar requests can share memory.
Index size_class(std::size_t bytes) {
  const std::size_t step = std::clamp<std::size_t>(std::bit_floor(bytes) / 8, 256, std::size_t{16} << 20);
  return static_cast<Index>((bytes + step - 1) / step * step);
}

/// It holds no instance, so that the application may destroy its streams, and finalize Kokkos, at any time.
struct Idle {
  Allocation memory;
  Ordering users;  // All closed.
  /// The id of a stream that may be using it besides, or 0. Ids come again, but an instance that goes frees memory,
  /// which waits for its device.
  std::uintptr_t busy_on;

  bool can_serve(const Stream& stream) const {
    if (busy_on != 0 && busy_on != id_of(stream)) return false;
    return memory.is_near(stream) && (!stream.on_host() || users.has_finished());
  }

  Index size() const { return static_cast<Index>(memory.size()); }
};

/// What a graph's replays use. It counts as in use, and `idle.busy_on` is the stream that was captured.
struct Held {
  Idle idle;
  std::weak_ptr<const runtime::Graph> graph;
};

/// Memory on its way out. Declare it before a lock, since freeing may wait for the device.
struct Surplus {
  ~Surplus() {
    for (const Idle& idle : blocks) idle.users.wait_for_closed();
  }

  std::vector<Idle> blocks;
};

class Recycler {
 public:
  /// Never destroyed, so that blocks with static storage duration can still reach it. Nor does a finalize hook empty
  /// it: the first call may come from another hook, which Kokkos would then run twice.
  static Recycler& of(MemoryKind kind) {
    static auto* const pools = new Recycler[std::size(every_kind)];
    return pools[static_cast<int>(kind)];
  }

  /// The newest idle memory of that size that `stream` can have.
  std::optional<Idle> take(const Stream& stream, Index bytes) {
    const auto lock = locked();
    return take_idle([&](const Idle& idle) { return idle.size() == bytes && idle.can_serve(stream); });
  }

  /// What the graph has for that stream already, or else what nothing is using, or else new memory.
  Allocation take_for_graph(const Stream& stream, const runtime::Graph* graph, Index bytes) {
    const auto lock = locked();
    const auto own = std::find_if(held_.begin(), held_.end(), [&](const Held& held) {
      return held.graph.lock().get() == graph && held.idle.size() == bytes && held.idle.can_serve(stream);
    });
    if (own != held_.end()) {
      Allocation memory = std::move(own->idle.memory);
      held_.erase(own);
      count_request(counts_.reuses);
      return memory;
    }
    std::optional<Idle> unused = take_idle([&](const Idle& idle) {
      return idle.size() == bytes && idle.busy_on == 0 && idle.memory.is_near(stream) && idle.users.has_finished();
    });
    if (unused) return std::move(unused->memory);
    if (bytes > room() - counts_.bytes_idle) return {};

    const Stream allocator = device_of(stream) == runtime::default_device() ? GpuSpace() : stream;
    Allocation memory;
    runtime::beside_capture(
        [&] { memory = Allocation(own_memory(stream), "weft::pool", static_cast<std::size_t>(bytes), allocator); });
    if (memory.data() != nullptr) count_allocation(bytes);
    return memory;
  }

  void hold(Held held) {
    const std::scoped_lock lock(mutex_);
    held_.push_back(std::move(held));
  }

  /// New memory, or none if the limit or the system refuses it.
  Allocation grow(const Stream& stream, MemoryKind kind, Index bytes) {
    if (!reserve(bytes)) return {};
    Allocation memory(kind, "weft::pool", static_cast<std::size_t>(bytes), stream);
    if (memory.data() == nullptr) {
      for (const MemoryKind other : every_kind) of(other).empty();
      memory = Allocation(kind, "weft::pool", static_cast<std::size_t>(bytes), stream);
    }
    const std::scoped_lock lock(mutex_);
    reserved_ -= bytes;
    if (memory.data() != nullptr) count_allocation(bytes);
    return memory;
  }

  void give_back(Idle idle) {
    Surplus surplus;
    const auto lock = locked();
    add_idle(std::move(idle));
    shed(surplus, room());
  }

  void empty() {
    Surplus surplus;
    const auto lock = locked();
    shed(surplus, 0);
    counts_.peak_bytes_in_use = counts_.bytes_in_use;
  }

  void set_limit(Index bytes) {
    Surplus surplus;
    const auto lock = locked();
    counts_.limit = bytes;
    shed(surplus, room());
  }

  PoolStatistics statistics() {
    const auto lock = locked();
    return counts_;
  }

 private:
  static constexpr Index always_allowed_bytes = Index{256} << 20;
  static constexpr std::size_t allowed_count = 1024;

  /// It also takes back the memory of the graphs that have ended.
  std::unique_lock<std::mutex> locked() {
    std::unique_lock lock(mutex_);
    const auto ended =
        std::partition(held_.begin(), held_.end(), [](const Held& held) { return !held.graph.expired(); });
    std::for_each(ended, held_.end(), [&](Held& held) { add_idle({std::move(held.idle.memory), {}, 0}); });
    held_.erase(ended, held_.end());
    return lock;
  }

  void add_idle(Idle idle) {
    const Index bytes = idle.size();
    idle_.push_back(std::move(idle));
    counts_.bytes_in_use -= bytes;
    counts_.bytes_idle += bytes;
  }

  template <class Suits>
  std::optional<Idle> take_idle(const Suits& suits) {
    const auto found = std::find_if(idle_.rbegin(), idle_.rend(), suits);
    if (found == idle_.rend()) return std::nullopt;
    Idle taken = std::move(*found);
    idle_.erase(std::next(found).base());
    counts_.bytes_idle -= taken.size();
    counts_.bytes_in_use += taken.size();
    count_request(counts_.reuses);
    return taken;
  }

  /// Makes room under the limit. Also frees the oldest idle memory, so that sizes and streams that never come again do
  /// not pile up.
  bool reserve(Index bytes) {
    Surplus surplus;
    const auto lock = locked();
    if (bytes > room()) {
      shed(surplus, 0);
      return false;
    }
    reserved_ += bytes;
    shed(surplus, std::min(room(), std::max(2 * counts_.peak_bytes_in_use, always_allowed_bytes)), allowed_count);
    return true;
  }

  /// What the limit leaves for idle and new memory.
  Index room() const { return counts_.limit - counts_.bytes_in_use - reserved_; }

  void shed(Surplus& surplus, Index kept_bytes, std::size_t kept_count = SIZE_MAX) {
    std::size_t count = 0;
    for (; count < idle_.size() && (counts_.bytes_idle > kept_bytes || idle_.size() - count > kept_count); ++count) {
      counts_.bytes_idle -= idle_[count].size();
      surplus.blocks.push_back(std::move(idle_[count]));
    }
    idle_.erase(idle_.begin(), idle_.begin() + static_cast<std::ptrdiff_t>(count));
  }

  void count_allocation(Index bytes) {
    counts_.bytes_in_use += bytes;
    count_request(counts_.allocations);
  }

  void count_request(Index& counter) {
    ++counter;
    counts_.peak_bytes_in_use = std::max(counts_.peak_bytes_in_use, counts_.bytes_in_use);
  }

  std::mutex mutex_;
  std::vector<Idle> idle_;  // Oldest first.
  std::vector<Held> held_;
  PoolStatistics counts_;
  Index reserved_ = 0;  // For allocations under way.
};

}  // namespace

Block Block::pooled(const Stream& stream, MemoryKind kind, std::size_t bytes) {
  Block block;
  if (bytes == 0 || bytes >= impossible_size) return block;
  Recycler& pool = Recycler::of(kind);
  if (std::optional<Idle> idle = pool.take(stream, size_class(bytes))) {
    block.memory_ = std::move(idle->memory);
    block.users_ = std::move(idle->users);
  } else {
    block.memory_ = pool.grow(stream, kind, size_class(bytes));
    if (block.data() == nullptr) return block;
  }
  block.home_ = id_of(stream);
  block.users_.hand_over(stream, {0, bytes});
  return block;
}

Block Block::for_graph(const Stream& stream, const std::shared_ptr<const runtime::Graph>& graph, std::size_t bytes) {
  Block block;
  if (bytes == 0 || bytes >= impossible_size) return block;
  block.memory_ = Recycler::of(own_memory(stream)).take_for_graph(stream, graph.get(), size_class(bytes));
  block.home_ = id_of(stream);
  block.graph_ = graph;
  return block;
}

Block& Block::operator=(Block&& other) noexcept {
  if (this == &other) return *this;
  release();
  memory_ = std::move(other.memory_);
  users_ = std::move(other.users_);
  home_ = other.home_;
  graph_ = std::move(other.graph_);
  return *this;
}

void Block::release() noexcept {
  if (data() == nullptr || !Kokkos::is_initialized()) return;
  try {
    Recycler& pool = Recycler::of(memory_.kind());
    if (!graph_.expired()) return pool.hold({{std::move(memory_), {}, home_}, graph_});
    // An event would become part of the capture, and never pass.
    if (const Stream* captured = users_.captured_before({0, memory_.size()}, true)) home_ = id_of(*captured);
    const bool busy = users_.forget(home_);
    users_.close();
    pool.give_back({std::move(memory_), std::move(users_), busy ? home_ : 0});
  } catch (const std::exception&) {
    memory_ = {};  // Freeing is always safe, because it waits for the device.
  }
}

PoolStatistics statistics_of_pool(MemoryKind kind) { return Recycler::of(kind).statistics(); }
void limit_pool(MemoryKind kind, Index bytes) { Recycler::of(kind).set_limit(bytes); }
void empty_pool(MemoryKind kind) { Recycler::of(kind).empty(); }

}  // namespace weft::detail
