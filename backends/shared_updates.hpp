// How a CPU's threads update an array of integers that they share. An atomic update takes long even in the cache, and
// waits for its line before the next can ask for one. So each thread collects its updates, and makes many under one
// lock.
#pragma once

#include <weft/backends/compiler.hpp>
#include <weft/backends/spaces.hpp>

#include <cstdint>

namespace weft::detail {

/// One thread's updates of places that have `Width` integers each. They add, or with `Raises` keep the greater, and
/// none is then negative.
///
/// Of the pages that it keeps coming back to, the thread has copies that start at zero. Other updates wait in a queue
/// for their page's lock.
template <int Width, bool Raises>
class SharedUpdates {
 public:
  /// It stands for a constructor, in scratch memory.
  void start(Index* all, Index places);

  template <class... Numbers>
  WEFT_INLINE void push([[maybe_unused]] Index place, [[maybe_unused]] Numbers... numbers) {
#ifndef WEFT_DEVICE_CODE
    const Index page = place >> page_bits, given[] = {numbers...};
    const int slot = slot_of(page);
    if (slots_[slot].page == page) [[likely]]
      return update(copies_[slot] + (place & (page_size - 1)) * Width, given);
    enqueue(place, given[0], given[Width - 1]);
#endif
  }

  /// Makes all that are left.
  void finish();

  static constexpr int locks = 128;

 private:
  static constexpr int page_bits = 7, page_size = 1 << page_bits, slot_bits = 8, depth = 65;

  struct Slot {
    Index page, candidate;
    Index misses;  // of the candidate, with no other between
  };

  struct Update {
    Index place, numbers[Width];
  };

  /// Neighbours have different slots, and so do most pages that are a power of two apart.
  WEFT_INLINE static int slot_of(Index page) {
    return static_cast<int>((page + (page >> slot_bits) * 37) & ((1 << slot_bits) - 1));
  }

  WEFT_INLINE static void update(Index* to, const Index* given) {
    for (int i = 0; i < Width; ++i)
      to[i] = Raises ? (to[i] < given[i] ? given[i] : to[i])
                     : static_cast<Index>(static_cast<std::uint64_t>(to[i]) + static_cast<std::uint64_t>(given[i]));
  }

  void enqueue(Index place, Index first, Index last);
  void flush_copy(int slot);
  void flush_queue(int lock);

  Index* all_;
  Index places_;
  Slot slots_[1 << slot_bits];
  int counts_[locks];
  Update queues_[locks][depth];
  Index copies_[1 << slot_bits][page_size * Width];
};

extern template class SharedUpdates<1, true>;
extern template class SharedUpdates<1, false>;
extern template class SharedUpdates<2, false>;

}  // namespace weft::detail
