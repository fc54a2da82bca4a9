#include <weft/backends/pool.hpp>

#include <algorithm>
#include <bit>
#include <exception>
#include <iterator>
#include <mutex>
#include <utility>
#include <vector>

namespace weft::detail {
namespace {

/// Rounds up by at most an eighth, so that similar requests can share memory.
std::size_t size_class(std::size_t bytes) {
  const std::size_t step = std::max<std::size_t>(std::bit_floor(bytes) / 8, 256);
  return std::max(bytes, (bytes + step - 1) / step * step);  // The sum wraps for the very largest sizes.
}

struct Idle {
  Allocation memory;
  Ordering users;
};

class Pool {
 public:
  /// Never destroyed, so that blocks with static storage duration can still reach it.
  static Pool& instance() {
    static Pool& pool = *new Pool;
    return pool;
  }

  /// The newest idle memory of that size that no other stream has a claim on.
  std::optional<Idle> take(const Stream& stream, MemoryKind kind, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::find_if(idle_.rbegin(), idle_.rend(), [&](const Idle& idle) {
      return idle.memory.size() == bytes && idle.memory.kind() == kind && !idle.users.open_elsewhere(stream);
    });
    if (found == idle_.rend()) return std::nullopt;
    Idle taken = std::move(*found);
    idle_.erase(std::next(found).base());
    idle_bytes_ -= bytes;
    lend(bytes);
    return taken;
  }

  /// Counts a new allocation as lent.
  void adopt(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    lend(bytes);
  }

  void give_back(Idle idle) {
    const std::scoped_lock lock(mutex_);
    const std::size_t bytes = idle.memory.size();
    lent_bytes_ -= bytes;
    if (closed_) return;
    idle_.push_back(std::move(idle));
    idle_bytes_ += bytes;
  }

  /// Frees the oldest idle memory, so that sizes and streams that never come again do not pile up.
  void trim() {
    std::vector<Idle> surplus;  // Freed after the lock is released, since that may wait for the device.
    const std::scoped_lock lock(mutex_);
    const std::size_t allowed_bytes = std::max(2 * peak_lent_bytes_, always_allowed_bytes);
    while (idle_bytes_ > allowed_bytes || idle_.size() > allowed_count) {
      idle_bytes_ -= idle_.front().memory.size();
      surplus.push_back(std::move(idle_.front()));
      idle_.erase(idle_.begin());
    }
  }

  void empty() {
    std::vector<Idle> surplus;
    const std::scoped_lock lock(mutex_);
    surplus.swap(idle_);
    idle_bytes_ = 0;
    peak_lent_bytes_ = lent_bytes_;
  }

 private:
  static constexpr std::size_t always_allowed_bytes = std::size_t{256} << 20;
  static constexpr std::size_t allowed_count = 1024;

  Pool() {
    Kokkos::push_finalize_hook([this] {
      {
        const std::scoped_lock lock(mutex_);
        closed_ = true;
      }
      empty();
    });
  }

  void lend(std::size_t bytes) {
    lent_bytes_ += bytes;
    peak_lent_bytes_ = std::max(peak_lent_bytes_, lent_bytes_);
  }

  std::mutex mutex_;
  std::vector<Idle> idle_;  // Oldest first.
  std::size_t idle_bytes_ = 0;
  std::size_t lent_bytes_ = 0;
  std::size_t peak_lent_bytes_ = 0;
  bool closed_ = false;
};

Allocation allocate_with_retry(MemoryKind kind, const std::string& label, std::size_t bytes) {
  Allocation memory(kind, label, bytes);
  if (memory.size() == bytes) return memory;
  empty_pool();
  return {kind, label, bytes};
}

}  // namespace

Block Block::dedicated(MemoryKind kind, const std::string& label, std::size_t bytes) {
  Block block;
  block.memory_ = allocate_with_retry(kind, label, bytes);
  return block;
}

Block Block::pooled(const Stream& stream, MemoryKind kind, std::size_t bytes) {
  Block block;
  if (bytes == 0) return block;
  Pool& pool = Pool::instance();
  if (std::optional<Idle> idle = pool.take(stream, kind, size_class(bytes))) {
    block.memory_ = std::move(idle->memory);
    block.users_ = std::move(idle->users);
  } else {
    pool.trim();
    block.memory_ = allocate_with_retry(kind, "weft::pool", size_class(bytes));
    if (block.data() == nullptr) return block;
    pool.adopt(block.memory_.size());
  }
  block.home_ = id_of(stream);
  block.users_.hand_over(stream, {0, bytes});
  return block;
}

Block& Block::operator=(Block&& other) noexcept {
  if (this == &other) return *this;
  release();
  memory_ = std::move(other.memory_);
  users_ = std::move(other.users_);
  home_ = other.home_;
  return *this;
}

void Block::release() noexcept {
  if (!home_ || data() == nullptr || !Kokkos::is_initialized()) return;
  try {
    users_.close(*home_);
    Pool::instance().give_back({std::move(memory_), std::move(users_)});
  } catch (const std::exception&) {
    memory_ = {};  // Freeing is always safe, because it waits for the device.
  }
}

void empty_pool() { Pool::instance().empty(); }

}  // namespace weft::detail
