// Lists of integers on a stream: selecting, summing and sorting, each in a fixed order and without atomics.
#pragma once

#include <weft/backends/parallel.hpp>
#include <weft/backends/stream.hpp>
#include <weft/core/detail/sparse/pattern.hpp>
#include <weft/core/detail/storage/handle.hpp>

namespace weft::detail {

/// Uninitialised, in the stream's own memory, and as wide as it takes to hold `greatest`.
Handle new_list(const Stream& stream, Index size, Index greatest);

/// A list that nobody has to order.
inline Integers integers_of(const Handle& list) { return {list.array().data, list.array().element_size == 8}; }
inline Index size_of_list(const Handle& list) { return list.array().extents[0]; }

/// One element, after a wait.
Index read_integer(const Stream& stream, Integers list, Index i);

/// Replaces each element by the sum of those before it.
void sum_earlier(const Stream& stream, Integers list, Index size);

/// [0, count), cut into pieces that one thread takes each.
struct Pieces {
  Index count, length;

  /// A GPU needs many, of length `on_gpu`. A CPU's are longer.
  Pieces(const Stream& stream, Index elements, Index on_gpu)
      : count(elements), length(stream.on_host() ? 65536 : on_gpu) {}

  WEFT_INLINE Index size() const { return (count + length - 1) / length; }
  WEFT_INLINE Index begin(Index piece) const { return piece * length; }
  WEFT_INLINE Index end(Index piece) const { return count - begin(piece) < length ? count : begin(piece) + length; }
};

/// Counts into `before` the elements of each piece that pass the test, or with `selected`, lists them from there.
template <class Test>
struct SelectInPiece {
  Test test;
  Pieces pieces;
  Integers before, selected;

  WEFT_INLINE void operator()(Index piece) const {
    Index next = selected.data == nullptr ? 0 : before[piece];
    for (Index i = pieces.begin(piece); i < pieces.end(piece); ++i) {
      if (!test(i)) continue;
      if (selected.data != nullptr) selected.set(next, i);
      ++next;
    }
    if (selected.data == nullptr) before.set(piece, next);
  }
};

/// The numbers below `count` that pass the test, in order. It waits to learn how many they are.
template <class Test>
Handle select(const Stream& stream, Index count, const Test& test) {
  const Pieces pieces(stream, count, 32);
  const Handle before = new_list(stream, pieces.size() + 1, count);
  SelectInPiece<Test> each{test, pieces, integers_of(before), {}};
  for_each_index("weft::sparse::count", stream, pieces.size() + 1, each);
  sum_earlier(stream, each.before, pieces.size() + 1);
  Handle selected = new_list(stream, read_integer(stream, each.before, pieces.size()), count);
  each.selected = integers_of(selected);
  if (size_of_list(selected) > 0) for_each_index("weft::sparse::select", stream, pieces.size(), each);
  return selected;
}

/// The first number below `count` that passes the test, or -1.
template <class Test>
Index find_first(const Stream& stream, Index count, const Test& test) {
  const Handle found = select(stream, count, test);
  return size_of_list(found) > 0 ? read_integer(stream, integers_of(found), 0) : -1;
}

/// A test for elements that do not lie in [0, extent).
struct IsOutside {
  Integers list;
  Index extent;

  WEFT_INLINE bool operator()(Index i) const { return list[i] < 0 || list[i] >= extent; }
};

/// Sorts `keys`, which lie in [0, bound), and moves `items` with them. Equal keys keep their order.
void sort_by_key(const Stream& stream, Handle& keys, Handle& items, Index bound);

}  // namespace weft::detail
