#pragma once

#include <cstddef>
#include <span>
#include <stdexcept>

namespace weft::detail {

/// A vector of fixed capacity that can be built in a constant expression and outlive it.
template <class T, int Capacity>
struct List {
  T items[Capacity > 0 ? Capacity : 1]{};
  int size = 0;

  /// Appends `item` and gives its position.
  constexpr int push(const T& item) {
    if (size == Capacity) throw std::length_error("weft::fuse: this program is too long; split it in two");
    items[size] = item;
    return size++;
  }

  /// The position of `item`, which is appended if it is new.
  constexpr int intern(const T& item) {
    for (int i = 0; i < size; ++i) {
      if (items[i] == item) return i;
    }
    return push(item);
  }

  template <class Test>
  constexpr void drop_if(Test test) {
    int kept = 0;
    for (int i = 0; i < size; ++i) {
      if (!test(items[i])) items[kept++] = items[i];
    }
    size = kept;
  }

  constexpr T& operator[](int i) { return items[i]; }
  constexpr const T& operator[](int i) const { return items[i]; }
  constexpr T* begin() { return items; }
  constexpr T* end() { return items + size; }
  constexpr const T* begin() const { return items; }
  constexpr const T* end() const { return items + size; }
  constexpr std::span<const T> span() const { return std::span<const T>(items).first(size); }
};

/// A List for what a user's program may have too many of. It notes that, and goes on with its last item in place of a
/// new one, so that a static_assert can name the limit afterwards.
template <class T, int Capacity>
struct LimitedList : List<T, Capacity> {
  bool overflowed = false;

  constexpr int push(const T& item) {
    overflowed |= this->size == Capacity;
    return overflowed ? Capacity - 1 : List<T, Capacity>::push(item);
  }

  constexpr int intern(const T& item) {
    for (int i = 0; i < this->size && !overflowed; ++i) {
      if (this->items[i] == item) return i;
    }
    return push(item);
  }
};

/// An array of any size for use within one constant expression. Its items start as `T{}`.
template <class T>
class PerItem {
 public:
  constexpr explicit PerItem(int size) : items_(new T[static_cast<std::size_t>(size) + 1]()) {}
  constexpr ~PerItem() { delete[] items_; }
  PerItem(const PerItem&) = delete;
  PerItem& operator=(const PerItem&) = delete;

  constexpr T& operator[](int i) { return items_[i]; }
  constexpr const T& operator[](int i) const { return items_[i]; }

 private:
  T* items_;
};

/// A copy of `list` with no room to spare, which is what reaches the binary.
template <int Size, class T, int Capacity>
constexpr List<T, Size> trimmed(const List<T, Capacity>& list) {
  List<T, Size> copy;
  for (const T& item : list) copy.push(item);
  return copy;
}

}  // namespace weft::detail
