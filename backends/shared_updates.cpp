#include <weft/backends/shared_updates.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <thread>
#include <utility>

namespace weft::detail {
namespace {

/// It is held for less time than a thread would take to fall asleep.
class alignas(128) PageLock {
 public:
  void lock() {
    while (is_held_.exchange(true, std::memory_order_acquire)) {
      for (unsigned spins = 1; is_held_.load(std::memory_order_relaxed); ++spins) {
        if (spins % 65536 == 0) std::this_thread::yield();
      }
    }
  }
  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> is_held_ = false;
};

PageLock page_locks[SharedUpdates<1, true>::locks];

/// Threads whose pages are evenly spaced do not meet.
int lock_of(Index page) {
  return static_cast<int>((static_cast<std::uint64_t>(page) * 0x9e3779b97f4a7c15 >> 48) % std::size(page_locks));
}

/// Fewer happen by chance.
constexpr int misses_for_a_copy = 4;

}  // namespace

template <int Width, bool Raises>
void SharedUpdates<Width, Raises>::start(Index* all, Index places) {
  all_ = all;
  places_ = places;
  std::ranges::fill(slots_, Slot{-1, -1, 0});
  std::ranges::fill(counts_, 0);
  tray.count = 0;
  if (!has_all_pages()) return;
  const auto pages = static_cast<int>((places + page_size - 1) / page_size);
  for (int page = 0; page < pages; ++page) slots_[page].page = page;
  std::fill_n(copy_in(0) - Width, (pages * page_size + 1) * Width, 0);
}

template <int Width, bool Raises>
void SharedUpdates<Width, Raises>::update(Index* to, const Index* given) {
  for (int i = 0; i < Width; ++i) {
    if (!Raises) to[i] = static_cast<Index>(static_cast<std::uint64_t>(to[i]) + static_cast<std::uint64_t>(given[i]));
    if (Raises && to[i] < given[i]) to[i] = given[i];
  }
}

template <int Width, bool Raises>
void SharedUpdates<Width, Raises>::empty_tray() {
  const auto for_each_update = [this](auto body) {
    for (int i = 0, count = std::exchange(tray.count, 0); i < count; ++i) {
      const Index given[] = {tray.numbers[0][i], tray.numbers[Width - 1][i]};
      body(tray.places[i], given);
    }
  };
  if (has_all_pages())
    return for_each_update([this](Index place, const Index* given) { update(copy_in(0) + place * Width, given); });
  for_each_update([this](Index place, const Index* given) {
    if (place < 0) return;
    const int slot = slot_of(place >> page_bits);
    if (slots_[slot].page != place >> page_bits) return enqueue(place, given[0], given[1]);
    update(copy_in(slot) + (place & (page_size - 1)) * Width, given);
  });
}

template <int Width, bool Raises>
void SharedUpdates<Width, Raises>::enqueue(Index place, Index first, Index last) {
  const Index page = place >> page_bits;
  const int lock = lock_of(page), number = slot_of(page);
  Update& queued = queues_[lock][counts_[lock]++];
  queued.place = place, queued.numbers[0] = first, queued.numbers[Width - 1] = last;
  if (counts_[lock] == depth) flush_queue(lock);

  Slot& slot = slots_[number];
  slot.misses = (slot.misses & -Index{std::exchange(slot.candidate, page) == page}) + 1;
  if (slot.misses < misses_for_a_copy) return;
  flush_copy(number);
  slot = {page, -1, 0};
  std::fill(copy_in(number), copy_in(number) + page_size * Width, 0);
}

template <int Width, bool Raises>
void SharedUpdates<Width, Raises>::flush_copy(int slot) {
  const Index page = slots_[slot].page, first = page * page_size, count = std::min<Index>(places_ - first, page_size);
  if (page < 0) return;
  Index* const to = all_ + first * Width;
  for (Index i = 0; i < count * Width; i += 8) __builtin_prefetch(to + i, 1);
  const std::scoped_lock held(page_locks[lock_of(page)]);
  for (Index i = 0; i < count * Width; i += Width) update(to + i, copy_in(slot) + i);
}

template <int Width, bool Raises>
void SharedUpdates<Width, Raises>::flush_queue(int lock) {
  const auto queue = std::span(queues_[lock]).first(std::exchange(counts_[lock], 0));
  // Most raise nothing, and can leave the line to all who read it.
  for (const Update& one : queue) __builtin_prefetch(all_ + one.place * Width, Raises ? 0 : 1);
  const std::scoped_lock held(page_locks[lock]);
  for (const Update& one : queue) update(all_ + one.place * Width, one.numbers);
}

template <int Width, bool Raises>
void SharedUpdates<Width, Raises>::finish() {
  empty_tray();
  for (int slot = 0; slot < std::ssize(slots_); ++slot) flush_copy(slot);
  for (int lock = 0; lock < locks; ++lock) {
    if (counts_[lock] > 0) flush_queue(lock);
  }
}

template class SharedUpdates<1, true>;
template class SharedUpdates<1, false>;
template class SharedUpdates<2, false>;

}  // namespace weft::detail
