#include <weft/core/detail/sparse/arrangement.hpp>

#include <weft/core/detail/sparse/lists.hpp>
#include <weft/core/detail/widening.hpp>

#include <algorithm>

namespace weft::detail {

/// to[i] = from[order[i]], where a list without data is 0, 1, 2 and so on.
struct GatherIntegers {
  Integers to, from, order;

  WEFT_INLINE void operator()(Index i) const {
    const Index source = order.data == nullptr ? i : order[i];
    to.set(i, from.data == nullptr ? source : from[source]);
  }
};

/// Whether an entry belongs before the one that it follows.
struct IsOutOfOrder {
  Coordinates entries;

  WEFT_INLINE bool operator()(Index e) const {
    if (e == 0) return false;
    const Index step = entries.rows[e] - entries.rows[e - 1];
    return step < 0 || (step == 0 && entries.columns[e] < entries.columns[e - 1]);
  }
};

struct StartsPlace {
  Coordinates entries;
  Integers order;

  WEFT_INLINE bool operator()(Index i) const {
    return i == 0 || i == entries.count || entries.columns[order[i]] != entries.columns[order[i - 1]] ||
           entries.rows[order[i]] != entries.rows[order[i - 1]];
  }
};

/// An Arrangement, for kernels.
struct PlaceEntries {
  Integers order, starts;

  WEFT_INLINE Index begin(Index place) const { return starts.data == nullptr ? place : starts[place]; }
  WEFT_INLINE Index first(Index place) const { return order[begin(place)]; }
};

/// Writes offset i and column i, of those that there are.
struct WritePattern {
  Coordinates entries;
  PlaceEntries places;
  Index size;
  Pattern to;

  WEFT_INLINE void operator()(Index i) const {
    if (i < size) to.columns.set(i, entries.columns[places.first(i)]);
    if (i > entries.row_extent) return;
    to.offsets.set(i, first_reached(0, size, [&](Index place) { return entries.rows[places.first(place)] >= i; }));
  }
};

struct WriteValues {
  PlaceEntries places;
  ElementType type;
  const std::byte* from;
  std::byte* to;
  Index count;
  Change only_after;

  template <class Wide>
  WEFT_INLINE static Wide add(Wide a, Wide b) {
    if constexpr (has_parts<Wide>) {
      return {a.real + b.real, a.imag + b.imag};
    } else if constexpr (std::is_integral_v<Wide>) {
      return static_cast<Wide>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
    } else {
      return a + b;
    }
  }

  WEFT_INLINE void operator()(Index batch) const {
    if (!only_after.has_happened()) return;
    const Index first = first_of_batch(batch);
    for (Index i = 0; i < batch_length && first + i * batch_spacing < count; ++i) write(first + i * batch_spacing);
  }

  WEFT_INLINE void write(Index place) const {
    with_element_type(type, [&](auto zero) {
      using T = decltype(zero);
      const auto value = [&](Index i) {
        return converted<Widened<T>>(reinterpret_cast<const T*>(from)[places.order[i]]);
      };
      auto sum = value(places.begin(place));
      for (Index i = places.begin(place) + 1; i < places.begin(place + 1); ++i) sum = add(sum, value(i));
      reinterpret_cast<T*>(to)[place] = converted<T>(sum);
    });
  }
};

Arrangement::Arrangement(const Stream& stream, const Coordinates& entries, bool columns_rise)
    : order_(new_list(stream, entries.count, entries.count)), starts_(4, 1) {
  for_each_index("weft::sparse::number", stream, entries.count, GatherIntegers{integers_of(order_), {}, {}});
  const auto sort_by = [&](Integers key_of, Index bound) {
    Handle keys = new_list(stream, entries.count, bound);
    for_each_index("weft::sparse::keys", stream, entries.count,
                   GatherIntegers{integers_of(keys), key_of, integers_of(order_)});
    sort_by_key(stream, keys, order_, bound);
  };
  if (columns_rise || find_first(stream, entries.count, IsOutOfOrder{entries}) >= 0) {
    if (!columns_rise) sort_by(entries.columns, entries.column_extent);
    sort_by(entries.rows, entries.row_extent);
  }
  starts_ = select(stream, entries.count + 1, StartsPlace{entries, integers_of(order_)});
  size_ = size_of_list(starts_) - 1;
  if (size_ == entries.count) starts_ = Handle(4, 1);
}

void Arrangement::write_pattern(const Stream& stream, const Coordinates& entries, Pattern to) const {
  for_each_index("weft::sparse::pattern", stream, std::max(size_, entries.row_extent + 1),
                 WritePattern{entries, {integers_of(order_), integers_of(starts_)}, size_, to});
}

void Arrangement::write_values(const Stream& stream, ElementType type, const std::byte* from, std::byte* to,
                               Change only_after) const {
  acquire(order_.array(), stream, Intent::read);
  acquire(starts_.array(), stream, Intent::read);
  for_each_index("weft::sparse::values", stream, batches_for(size_),
                 WriteValues{{integers_of(order_), integers_of(starts_)}, type, from, to, size_, only_after});
}

}  // namespace weft::detail
