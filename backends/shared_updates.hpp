// How a CPU's threads update an array of integers that they share. An atomic update takes long even in the cache, and
// waits for its line before the next can ask for one. So each thread collects its updates, and makes many under one
// lock.
#pragma once

#include <weft/backends/spaces.hpp>

namespace weft::detail {

/// One thread's updates of places that have `Width` integers each. They add, or with `Raises` keep the greater, and
/// none is then negative.
///
/// Of the pages that it keeps coming back to, the thread has copies that start at zero. Other updates wait in a queue
/// for their page's lock. If the pages are few, it has them all from the start, and need not look for any.
template <int Width, bool Raises>
class SharedUpdates {
 public:
  /// It stands for a constructor, in scratch memory.
  void start(Index* all, Index places);

  /// A kernel writes its updates here in whole packs, and has them made once there are `tray_size`. A place of -1 is
  /// none.
  static constexpr int tray_size = 256, tray_room = tray_size + 16;
  struct Tray {
    Index places[tray_room], numbers[Width][tray_room];
    int count;
  } tray;

  void empty_tray();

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
  static int slot_of(Index page) {
    return static_cast<int>((page + (page >> slot_bits) * 37) & ((1 << slot_bits) - 1));
  }

  static void update(Index* to, const Index* given);
  Index* copy_in(int slot) { return &copies_[page_size * Width * (slot + 1)]; }
  bool has_all_pages() const { return places_ <= page_size << slot_bits; }

  void enqueue(Index place, Index first, Index last);
  void flush_copy(int slot);
  void flush_queue(int lock);

  Index* all_;
  Index places_;
  Slot slots_[1 << slot_bits];
  int counts_[locks];
  Update queues_[locks][depth];
  Index copies_[((1 << slot_bits) + 1) * page_size * Width];  // the first is for no place
};

extern template class SharedUpdates<1, true>;
extern template class SharedUpdates<1, false>;
extern template class SharedUpdates<2, false>;

}  // namespace weft::detail
