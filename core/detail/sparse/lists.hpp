// Lists of integers on a stream: searching, selecting and sorting, each in a fixed order and without atomics.
#pragma once

#include <weft/backends/parallel.hpp>
#include <weft/backends/stream.hpp>
#include <weft/core/detail/reduced.hpp>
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

/// Counts the numbers that pass the test, or lists them.
template <class Test>
struct Select {
  using value_type = Index;

  Test test;
  Integers selected;

  WEFT_INLINE void operator()(Index i, Index& count) const { count += test(i) ? 1 : 0; }

  WEFT_INLINE void operator()(Index i, Index& before, bool is_final) const {
    if (!test(i)) return;
    if (is_final) selected.set(before, i);
    ++before;
  }
};

/// The numbers below `count` that pass the test, in order. It waits to learn how many they are.
template <class Test>
Handle select(const Stream& stream, Index count, const Test& test) {
  const Index size = reduced<Kokkos::Sum, Index>("weft::sparse::count", stream, count, Select<Test>{test, {}});
  Handle selected = new_list(stream, size, count);
  if (size > 0) scan_indices("weft::sparse::select", stream, count, Select<Test>{test, integers_of(selected)});
  return selected;
}

template <class Test>
struct FindFirst {
  Test test;

  WEFT_INLINE void operator()(Index i, Index& first) const {
    if (i < first && test(i)) first = i;
  }
};

/// The first number below `count` that passes the test, or -1.
template <class Test>
Index find_first(const Stream& stream, Index count, const Test& test) {
  const Index first = reduced<Kokkos::Min, Index>("weft::sparse::find", stream, count, FindFirst<Test>{test});
  return first < count ? first : -1;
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
